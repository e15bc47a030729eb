package mcp

import (
	"testing"

	"github.com/ambitworks/ambit/api"
)

func TestNoWaitOutlastsAClient(t *testing.T) {
	for given, want := range map[string]string{"20": "20", "46": "45", "60": "45", `"60"`: "45", "61": "61"} {
		input, err := inputOf(api.GetChannelTask.Spec, []byte(`{"id": "1", "wait_seconds": `+given+`}`))
		if got := input.Params.Get("wait_seconds"); err != nil || got != want {
			t.Errorf("a wait of %s became %q (%v), want %s", given, got, err, want)
		}
	}
	if input, _ := inputOf(api.ClaimTodos.Spec, []byte(`{"wait_seconds": 60}`)); string(input.Body) != `{"wait_seconds":45}` {
		t.Errorf("a claim was sent as %s", input.Body)
	}
}
