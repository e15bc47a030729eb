package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// unknownSteps holds a task of which the worker would pass over a part. A field
// counts as much as a kind: a worker that ignored "absent" would check the opposite.
func (p Profile) unknownSteps(steps []api.Step) *api.TaskHold {
	knownKinds := p.Steps
	if knownKinds == nil {
		knownKinds = route.BaseKinds()
	}
	var unknown []string
	kinds, fields := route.Needs(steps)
	for _, kind := range kinds {
		if !slices.Contains(knownKinds, kind) {
			unknown = append(unknown, string(kind))
		}
	}
	for _, field := range fields {
		if !slices.Contains(p.StepFields, field) {
			unknown = append(unknown, field)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	needs := strings.Join(unknown, ", ")
	return &api.TaskHold{
		Reason: api.HoldOldWorker,
		Needs:  needs,
		Detail: fmt.Sprintf("its steps use what the worker does not know (%s); update the worker", needs),
	}
}
