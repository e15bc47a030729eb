package browser

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAmbitIsRefusedUnderItsLoopbackNames(t *testing.T) {
	names := []string{"http://localhost:8080", "http://127.0.0.1:8080", "http://0x7f.1:8080", "http://[::1]:8080"}
	within := newBounds(append(names, "http://localhost:9090"), []string{"http://0.0.0.0:8080"})
	for _, name := range names {
		if refusal := within.check(name + "/inbox"); refusal == nil || !refusal.Ambit {
			t.Errorf("%s: got %v", name, refusal)
		}
	}
	if refusal := within.check("http://localhost:9090/"); refusal != nil {
		t.Errorf("another port was refused: %v", refusal)
	}
}

func TestOnlyTheHostDecidesAnAddress(t *testing.T) {
	within := newBounds([]string{"https://erp.example.com"}, nil)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"/", `\`, "@", "?", "#", ":443", "..", "%2f", "erp.example.com", "other.example.org"}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		rest := rapid.SampledFrom([]string{"/", `\`, "?", "#"}).Draw(t, "end of host") + strings.Join(pieces.Draw(t, "rest"), "")
		if refusal := within.check("https://ERP.example.com" + rest); refusal != nil {
			t.Fatalf("the allowed host was refused: %v", refusal)
		}
		for _, other := range []string{"https://other.example.org", "https://erp.example.com@other.example.org", "https://erp.example.com.example.org", "http://erp.example.com"} {
			if within.check(other+rest) == nil {
				t.Fatalf("%s was allowed", other+rest)
			}
		}
	})
}
