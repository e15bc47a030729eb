package playbook

import (
	"maps"
	"slices"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestEveryKindOfStepHasItsFunction(t *testing.T) {
	played := slices.Sorted(maps.Keys(stepFunctions))
	if known := slices.Sorted(slices.Values(route.Kinds())); !slices.Equal(played, known) {
		t.Errorf("the worker plays %v, and routes may hold %v", played, known)
	}
}
