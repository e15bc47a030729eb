package route

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

var (
	rolePattern = regexp.MustCompile(`^[A-Za-z-]{1,40}$`)
	idPattern   = regexp.MustCompile(`^\pL[\pL\pN_.-]{0,63}$`)
)

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (r *Route) checkSteps() error {
	switch count := Count(r.Steps); {
	case r.Kind == api.RouteAgent && count > 0:
		return fieldError("steps", "an agent route has no steps")
	case r.Kind == api.RoutePlaybook && (count == 0 || count > api.MaxRouteSteps):
		return fieldError("steps", "a playbook needs 1 to %d steps, counting those inside others", api.MaxRouteSteps)
	}
	if err := refuseNulls(r.Steps); err != nil {
		return err
	}
	ids := map[string]bool{}
	for _, step := range Flatten(r.Steps) {
		if step.Depth > api.MaxStepDepth {
			return fieldError(step.Path, "may stand inside at most %d other steps", api.MaxStepDepth)
		}
		if err := checkStep(step.Path, step.Step); err != nil {
			return err
		}
		if step.ResumeHere && strings.Contains(strings.ReplaceAll(step.Path, ".else", ".then"), ".then") {
			return fieldError(step.Path+".resume_here", "cannot stand inside an if, whose question must be asked again; mark the if")
		}
		if step.ID != "" && ids[step.ID] {
			return fieldError(step.Path+".id", "an earlier step has the id %s too", step.ID)
		}
		ids[step.ID] = true
	}
	if _, err := r.checkUses("steps", r.Steps, names{params: r.params}); err != nil {
		return err
	}
	_, err := checkOutputs("steps", r.Steps, nil)
	return err
}

// checkStep checks what can be told from the step alone.
func checkStep(path string, s api.Step) error {
	if err := checkKnown(path, s); err != nil {
		return err
	}
	k := kindOf(s)
	set := fieldsSet(s)
	for _, name := range k.required {
		if !slices.Contains(set, name) {
			return fieldError(path+"."+name, "is required in %s", k.noun())
		}
	}
	_, _, isKey := api.SplitKey(s.Key)
	switch {
	case s.Selector != "" && (s.Role != "" || !isBlank(s.Name)):
		return fieldError(path+".selector", "give either a selector, or a role and name")
	case k.element == requiredElement && !HasElement(s):
		return fieldError(path, "%s needs a role and name, or a selector", k.noun())
	case s.ID != "" && !idPattern.MatchString(s.ID):
		return fieldError(path+".id", "must be a letter and up to 63 more letters, digits, dots, dashes or underscores, such as save-order")
	case s.Role != "" && !rolePattern.MatchString(s.Role):
		return fieldError(path+".role", "must be an ARIA role, such as button or textbox")
	case s.Key != "" && !isKey:
		return fieldError(path+".key", "must be one of %s, or have modifiers, as in Shift+Tab or Control+s; pasting is not allowed",
			strings.Join(api.StepKeys, ", "))
	case s.As != "" && !namePattern.MatchString(s.As):
		return fieldError(path+".as", "must be letters, digits and underscores, such as order_number")
	case s.Repeatable && s.Write:
		return fieldError(path+".write", "a step cannot be both a write and repeatable")
	}
	for _, name := range []string{"given", "items", "parts", "plain"} {
		if slices.Contains(set, name) {
			return fieldError(path+"."+name, "is set by Ambit in a task, and has no place in a route")
		}
	}
	if err := checkWithin(path+".within", s); err != nil {
		return err
	}
	if k.check != nil {
		if err := k.check(path, s); err != nil {
			return err
		}
	}
	return checkSeconds(path+".timeout_seconds", s.TimeoutSeconds, api.MaxStepTimeout)
}

func checkWithin(path string, s api.Step) error {
	switch scope := s.Within; {
	case scope == api.StepScope{}:
		return nil
	case isBlank(scope.Role + scope.Name + scope.Selector + scope.Text):
		return fieldError(path, "needs a role, a name, a selector or a text")
	case scope.Selector != "" && scope.Role+scope.Name != "":
		return fieldError(path+".selector", "give either a selector, or a role and name")
	case scope.Role != "" && !rolePattern.MatchString(scope.Role):
		return fieldError(path+".role", "must be an ARIA role, such as dialog or row")
	case !HasElement(s) && isBlank(s.Text):
		return fieldError(path, "says where to look for the step's element or text, and the step has neither")
	}
	return nil
}

func checkStop(path string, s api.Step) error {
	if s.Outcome != "" && s.Outcome != api.TaskSucceeded && s.Outcome != api.TaskFailed {
		return fieldError(path+".outcome", "must be succeeded or failed")
	}
	return nil
}

// checkPageCondition checks a step that asks what the page shows.
func checkPageCondition(path string, s api.Step) error {
	switch {
	case !isBlank(s.Text):
		return nil
	case !HasElement(s):
		return fieldError(path+".text", "the step needs a text, an element or both")
	case s.Exact:
		return fieldError(path+".exact", "needs a text to compare")
	}
	return nil
}

// checkIf checks that the step asks one thing: what the page shows, or whether a parameter has a value.
func checkIf(path string, s api.Step) error {
	asksPage := s.Text != "" || HasElement(s)
	switch {
	case s.Param == "" && !asksPage:
		return fieldError(path, "an if step needs a param, or else a text, an element or both")
	case s.Param == "":
		return checkPageCondition(path, s)
	case asksPage || s.Exact || s.Absent:
		return fieldError(path+".param", "cannot be combined with a text, an element, exact or absent; put one if inside another")
	}
	return nil
}

func (r *Route) checkAddress(path, address string) error {
	if address == "" {
		return nil
	}
	origin, err := weburl.Origin(placeholder.ReplaceAllString(address, "x"))
	if err != nil {
		return fieldError(path, "must be a whole address, such as %s/orders", r.Origins[0])
	}
	if !slices.Contains(r.Origins, origin) {
		return fieldError(path, "%s is not among the route's origins", origin)
	}
	return nil
}

// checkOutputs refuses a name that one run could read twice, and returns the names
// that may have been read after these steps. The two branches of an if may share one.
func checkOutputs(list string, steps []api.Step, earlier []string) ([]string, error) {
	names := slices.Clip(earlier)
	for i, step := range steps {
		path := fmt.Sprintf("%s[%d]", list, i)
		if step.As != "" {
			if slices.Contains(names, step.As) {
				return nil, fieldError(path+".as", "%s is read twice", step.As)
			}
			names = append(names, step.As)
		}
		inside, err := checkOutputs(path+".steps", step.Steps, names)
		if err != nil {
			return nil, err
		}
		names = slices.Clip(inside)
		afterThen, err := checkOutputs(path+".then", step.Then, names)
		if err != nil {
			return nil, err
		}
		afterElse, err := checkOutputs(path+".else", step.Else, names)
		if err != nil {
			return nil, err
		}
		names = append(afterThen, afterElse[len(names):]...) //nolint:gocritic // afterThen starts with names.
	}
	return names, nil
}
