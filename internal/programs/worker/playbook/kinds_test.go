package playbook

import (
	"maps"
	"slices"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestEveryKindOfStepHasItsFunction(t *testing.T) {
	// The other two shape the run, and never have a turn.
	played := append(slices.Collect(maps.Keys(stepFunctions)), api.StepEach, api.StepStop)
	slices.Sort(played)
	if known := slices.Sorted(slices.Values(route.Kinds())); !slices.Equal(played, known) {
		t.Errorf("the worker plays %v, and routes may hold %v", played, known)
	}
}
