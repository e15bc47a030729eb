package route

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// Planned is a step of a run.
type Planned struct {
	Numbered
	// ElseAt and End are an if's: the Index of the first step after its then, and after its else.
	ElseAt int
	End    int
	// Late marks a step that may not be known when the write before it is made: an item's, or one that needs a read value.
	Late bool
}

// Unroll lists a task's steps in the order in which they may run, so a run only ever moves forward in it.
//
// The steps of an each come once for every item, filled in, and what they read is named as in code.3.
// The each itself is left out. So is an if that the values have decided, with the branch that it
// does not take. Depth therefore counts only the ifs that are still open. Its errors are *FieldError.
func Unroll(steps []api.Step) ([]Planned, error) {
	u := unroller{room: api.MaxRunBytes}
	err := u.add(steps, position{path: "steps"})
	return u.run, err
}

type unroller struct {
	run  []Planned
	room room
	// resumeHere is the mark of a step that was left out. It goes to the next one.
	resumeHere bool
}

// position is where a list of steps stands.
type position struct {
	api.StepPlace
	path  string
	depth int
	// each is the step around them, or nil, and reads the names that are read inside it.
	each  *api.Step
	reads []string
}

func (at position) into(field string, firstStep int) position {
	at.path += field
	at.Step = firstStep
	return at
}

func (u *unroller) add(steps []api.Step, list position) error {
	number := list.Step
	for i, step := range steps {
		if err := u.addStep(step, list.into(fmt.Sprintf("[%d]", i), number)); err != nil {
			return err
		}
		number += Count(steps[i : i+1])
	}
	return nil
}

func (u *unroller) addStep(step api.Step, at position) error {
	if at.each != nil {
		if err := u.fillItem(&step, at); err != nil {
			return err
		}
	}
	u.resumeHere = u.resumeHere || step.ResumeHere
	then := at.into(".then", at.Step+1)
	otherwise := at.into(".else", at.Step+1+Count(step.Then))
	switch {
	case step.Do == api.StepEach:
		return u.addItems(step, at)
	case skipsElse(step):
		return u.add(step.Then, then)
	case skipsThen(step):
		return u.add(step.Else, otherwise)
	case len(u.run) == api.MaxRunSteps:
		return fieldError("params", "would make the task longer than %d steps", api.MaxRunSteps)
	}
	index := len(u.run)
	step.ResumeHere = u.resumeHere
	u.resumeHere = false
	u.run = append(u.run, Planned{
		Numbered: Numbered{Step: step, Index: index, Place: at.StepPlace, Path: at.path, Depth: at.depth},
		Late:     at.each != nil || len(step.Parts) > 0,
	})
	then.depth++
	otherwise.depth++
	if err := u.add(step.Then, then); err != nil {
		return err
	}
	u.run[index].ElseAt = len(u.run)
	err := u.add(step.Else, otherwise)
	u.run[index].End = len(u.run)
	return err
}

func (u *unroller) addItems(each api.Step, at position) error {
	inside := at.into(".steps", at.Step+1)
	inside.each = &each
	for _, step := range Flatten(each.Steps) {
		inside.reads = append(inside.reads, step.As)
	}
	for i := range each.Items {
		inside.Item = i + 1
		if err := u.add(each.Steps, inside); err != nil {
			return err
		}
	}
	return nil
}

func (u *unroller) fillItem(step *api.Step, at position) error {
	item := at.each.Items[at.Item-1]
	valueOf := func(name string) (string, bool) {
		value, isField := item[name]
		return value, isField
	}
	if err := resolve(step, &u.room, valueOf); err != nil {
		return explain(err, fmt.Sprintf("params.%s[%d].", at.each.In, at.Item-1), at.path)
	}
	if value, isField := valueOf(step.Param); isField {
		step.Given = new(!isBlank(value))
	}
	ofItem := func(name *string) {
		if *name != "" && slices.Contains(at.reads, *name) {
			*name = fmt.Sprintf("%s.%d", *name, at.Item)
		}
	}
	ofItem(&step.As)
	ofItem(&step.Param)
	for parts := range maps.Values(step.Parts) {
		for i := range parts {
			ofItem(&parts[i].Name)
		}
	}
	return nil
}

// IndexOf returns where a place is in a run, or -1.
func IndexOf(run []Planned, place api.StepPlace) int {
	return slices.IndexFunc(run, func(step Planned) bool { return step.Place == place })
}
