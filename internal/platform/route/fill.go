package route

import (
	"fmt"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Fill returns the steps that a task runs, each with an id, and with Write set on every write.
// Values are filled in once and never read as templates themselves. A field that needs an
// item's value, or one that is read from the page, keeps its Parts: see Unroll and Resolve.
//
// sites holds the apps by origin, and may be nil. A number or a date is written as the
// site that the steps last opened wants it, but stays plain in an address or a selector.
func (r *Route) Fill(values Values, sites map[string]*api.App) ([]api.Step, error) {
	f := filler{values: values, sites: sites, style: styleOf(sites[r.Origins[0]]), room: api.MaxFilledStepsBytes}
	steps, err := f.fillSteps("steps", r.Steps, names{params: r.params}, false)
	if err != nil {
		return nil, err
	}
	AssignIDs(steps)
	if len(values.Lists) > 0 {
		// An item that cannot be filled in is refused now, and not halfway through the run.
		if _, err := Unroll(steps); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// TimeoutFor is how long one run of these filled steps may take: the route's time, and more for each item.
func (r *Route) TimeoutFor(steps []api.Step) time.Duration {
	timeout := r.Timeout()
	for _, step := range Flatten(steps) {
		timeout += time.Duration(len(step.Items)*Count(step.Steps)) * api.TimePerItemStep
	}
	return min(timeout, api.MaxTaskTimeout)
}

type filler struct {
	values Values
	sites  map[string]*api.App
	style  style
	room   room
}

// fillSteps returns a filled copy. Steps that the parameters have ruled out stay in
// it, so that the task is numbered as its route is. They are not filled in, because
// the blank value that ruled them out would be refused there.
func (f *filler) fillSteps(list string, templateSteps []api.Step, known names, skipped bool) ([]api.Step, error) {
	if len(templateSteps) == 0 {
		return nil, nil
	}
	steps := slices.Clone(templateSteps)
	for i := range steps {
		step := &steps[i]
		path := fmt.Sprintf("%s[%d]", list, i)
		step.Write = IsWrite(*step)
		f.decide(step, known)
		if !skipped {
			if err := f.fillFields(path, step, known); err != nil {
				return nil, err
			}
		}
		var err error
		if step.Then, err = f.fillSteps(path+".then", step.Then, known, skipped || skipsThen(*step)); err != nil {
			return nil, err
		}
		if step.Else, err = f.fillSteps(path+".else", step.Else, known, skipped || skipsElse(*step)); err != nil {
			return nil, err
		}
		if step.Steps, err = f.fillSteps(path+".steps", step.Steps, known.inside(*step), skipped || skipsThen(*step)); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// decide notes whether the request gives the parameter that an if or an each names.
func (f *filler) decide(step *api.Step, known names) {
	if name := step.Param + step.In; known.params.named(name) != nil {
		step.Given = new(!isBlank(f.values.Params[name]) || len(f.values.Lists[name]) > 0)
	}
}

func (f *filler) fillFields(path string, step *api.Step, known names) error {
	step.Items = f.values.Lists[step.In]
	for _, item := range step.Items {
		for name, value := range item {
			if err := f.room.take(name + value); err != nil {
				return err
			}
		}
	}
	for _, field := range templates(step) {
		parts := split(*field.value, func(name string) style {
			if p := known.declared(name); p != nil && field.isWords {
				return f.style.of(p)
			}
			return style{}
		})
		if parts == nil {
			continue
		}
		if step.Parts == nil {
			step.Parts = map[string][]api.Part{}
		}
		step.Parts[field.name] = parts
	}
	err := resolve(step, &f.room, func(name string) (string, bool) { return f.values.Params[name], known.params.named(name) != nil })
	if err != nil {
		return explain(err, "params.", path)
	}
	if origin, err := weburl.Origin(placeholder.ReplaceAllString(step.URL, "x")); err == nil {
		f.style = styleOf(f.sites[origin])
	}
	return nil
}
