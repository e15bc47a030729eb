package playbook

import (
	"slices"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestEveryKindOfStepHasItsPurposeAndItsFunction(t *testing.T) {
	for _, kind := range route.Kinds() {
		purpose := route.PurposeOf(api.Step{Do: kind})
		if purpose == 0 {
			t.Errorf("%s has no purpose, so the worker would not know how to read its values back", kind)
		}
		if _, played := stepFunctions[kind]; played == (purpose == route.Steers) {
			t.Errorf("%s must have a function unless it only steers the run", kind)
		}
	}
	for kind := range stepFunctions {
		if !slices.Contains(route.Kinds(), kind) {
			t.Errorf("the worker plays %s, which no route may hold", kind)
		}
	}
}
