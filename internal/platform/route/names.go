package route

import (
	"fmt"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// names are those that a step may use, where it stands.
type names struct {
	params params
	// fields are those of the list whose each the step is inside.
	fields params
	// read are the names under which earlier steps have read a text.
	read []string
	// tested are those that an if around the step has found not to be blank.
	tested []string
}

// declared returns the parameter or field of that name, or nil. It wins over a text that was read under the same name.
func (n names) declared(name string) *param {
	if p := n.params.named(name); p != nil {
		return p
	}
	return n.fields.named(name)
}

func (n names) has(name string) bool { return n.declared(name) != nil || slices.Contains(n.read, name) }

// inside returns the names for the steps of an each.
func (n names) inside(each api.Step) names {
	if list := n.params.named(each.In); list != nil {
		n.fields = list.fields
	}
	return n
}

// checkUses checks the steps against the names and the route's origins. It returns what may have been read after them.
func (r *Route) checkUses(list string, steps []api.Step, known names) ([]string, error) {
	for i, step := range steps {
		path := fmt.Sprintf("%s[%d]", list, i)
		if err := r.checkOwnUses(path, step, known); err != nil {
			return nil, err
		}
		// What is read for one item is of no use after the last.
		if _, err := r.checkUses(path+".steps", step.Steps, known.inside(step)); err != nil {
			return nil, err
		}
		holds := known
		holds.tested = append(slices.Clip(known.tested), step.Param)
		afterThen, err := r.checkUses(path+".then", step.Then, holds)
		if err != nil {
			return nil, err
		}
		afterElse, err := r.checkUses(path+".else", step.Else, known)
		if err != nil {
			return nil, err
		}
		known.read = slices.Concat(afterThen, afterElse[len(known.read):])
		if step.Do == api.StepRead && !step.Table {
			known.read = append(known.read, step.As)
		}
	}
	return known.read, nil
}

func (r *Route) checkOwnUses(path string, step api.Step, known names) error {
	list := known.params.named(step.In)
	switch {
	case step.Param != "" && !known.has(step.Param):
		return fieldError(path+".param", "must be the name of one of the route's params, of a field or of what was read, with no braces")
	case step.In != "" && (list == nil || list.Type != api.ParamList):
		return fieldError(path+".in", "must be the name of a parameter of type list, with no braces")
	case step.In != "" && known.fields != nil:
		return fieldError(path, "an each cannot stand inside another")
	}
	for _, field := range templates(&step) {
		if err := known.checkTemplate(path+"."+field.name, field); err != nil {
			return err
		}
	}
	return r.checkAddress(path+".url", step.URL)
}
