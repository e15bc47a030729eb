package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Fill returns the steps that a task runs, each with an id, and with Write set on
// every write. Values are filled in once and never read as templates themselves.
//
// sites holds the apps by origin, and may be nil. A number or a date is written as the
// site that the steps last opened wants it, but stays plain in an address or a selector.
func (r *Route) Fill(values Values, sites map[string]*api.App) ([]api.Step, error) {
	f := filler{declared: r.params, values: values, sites: sites, style: styleOf(sites[r.Origins[0]])}
	steps, err := f.fillSteps("steps", r.Steps, false)
	if err != nil {
		return nil, err
	}
	AssignIDs(steps)
	return steps, nil
}

type filler struct {
	declared params
	values   Values
	sites    map[string]*api.App
	style    style
	// size is how many bytes have been filled in so far.
	size int
}

// fillSteps returns a filled copy. Steps that the parameters have ruled out stay in
// it, so that the task is numbered as its route is. They are not filled in, because
// the blank value that ruled them out would be refused there.
func (f *filler) fillSteps(list string, templateSteps []api.Step, skipped bool) ([]api.Step, error) {
	if len(templateSteps) == 0 {
		return nil, nil
	}
	steps := slices.Clone(templateSteps)
	for i := range steps {
		step := &steps[i]
		path := fmt.Sprintf("%s[%d]", list, i)
		step.Write = IsWrite(*step)
		if !skipped {
			if err := f.fillFields(path, step); err != nil {
				return nil, err
			}
		}
		if step.URL != "" && !skipped {
			origin, _ := weburl.Origin(step.URL)
			f.style = styleOf(f.sites[origin])
		}
		if step.Param != "" {
			step.Given = new(!isBlank(f.values.Params[step.Param]) || len(f.values.Lists[step.Param]) > 0)
		}
		var err error
		if step.Then, err = f.fillSteps(path+".then", step.Then, skipped || skipsThen(*step)); err != nil {
			return nil, err
		}
		if step.Else, err = f.fillSteps(path+".else", step.Else, skipped || skipsElse(*step)); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func (f *filler) fillFields(path string, step *api.Step) error {
	for _, field := range templates(step) {
		source := *field.value
		var lastParam string
		*field.value = placeholder.ReplaceAllStringFunc(source, func(found string) string {
			if f.size > api.MaxFilledStepsBytes {
				return ""
			}
			lastParam = strings.Trim(found, "{} ")
			value := f.values.Params[lastParam]
			if field.name != "url" && field.name != "selector" {
				value = f.style.of(f.declared.named(lastParam)).write(value)
			}
			value = field.escape(value)
			f.size += len(value)
			return value
		})
		mayBeBlank := field.name == kindOf(*step).mayBeBlank
		switch {
		case f.size > api.MaxFilledStepsBytes:
			return fieldError("params", "must fill at most %d bytes into the steps", api.MaxFilledStepsBytes)
		case lastParam == "":
			// The field has no parameter, and was checked with the route.
		case field.name == "url" && reshapesPath(source, step.URL):
			return fieldError("params", "a value in the address of %s must not be empty, . or ..", path)
		case isBlank(*field.value) && !mayBeBlank:
			// An empty name or expectation would match anything.
			return fieldError("params."+lastParam, "must not be empty, because %s.%s needs it", path, field.name)
		}
	}
	return nil
}
