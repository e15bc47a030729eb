package route

import (
	"strconv"

	"github.com/ambitworks/ambit/api"
)

// Numbered is a step with its place in the playbook.
type Numbered struct {
	api.Step
	// Index is the step's position in the list that it came in: see Flatten and Unroll.
	Index int
	// Place is how a task names the step, as in failed_step and writes.
	Place api.StepPlace
	// Path names the step in a message about the route: steps[2].then[0].
	Path string
	// Depth is how many steps it stands inside.
	Depth int
	// StartsElse marks the first step under an else.
	StartsElse bool
	// Skipped marks a step of a task that its parameters have already ruled out.
	Skipped bool
}

// Number is the step's number as people see it, counted from 1.
func (n Numbered) Number() int { return n.Place.Step + 1 }

// Flatten lists all steps, nested ones too, in the order of their numbers: a step, those under its
// then, its else or its steps, and then the next. A playbook with no nesting is numbered as it is listed.
func Flatten(steps []api.Step) []Numbered {
	all := make([]Numbered, 0, len(steps))
	var add func(steps []api.Step, list Numbered)
	add = func(steps []api.Step, list Numbered) {
		for i, step := range steps {
			path := list.Path + "[" + strconv.Itoa(i) + "]"
			all = append(all, Numbered{
				Step: step, Index: len(all), Place: api.StepPlace{Step: len(all)}, Path: path,
				Depth: list.Depth, StartsElse: list.StartsElse && i == 0, Skipped: list.Skipped,
			})
			if len(step.Then)+len(step.Else)+len(step.Steps) == 0 {
				continue
			}
			add(step.Then, Numbered{Path: path + ".then", Depth: list.Depth + 1, Skipped: list.Skipped || skipsThen(step)})
			add(step.Else, Numbered{Path: path + ".else", Depth: list.Depth + 1, Skipped: list.Skipped || skipsElse(step), StartsElse: true})
			add(step.Steps, Numbered{Path: path + ".steps", Depth: list.Depth + 1, Skipped: list.Skipped || skipsThen(step)})
		}
	}
	add(steps, Numbered{Path: "steps"})
	return all
}

// skipsThen also reports an each whose list is empty.
func skipsThen(s api.Step) bool { return s.Given != nil && !*s.Given }
func skipsElse(s api.Step) bool { return s.Given != nil && *s.Given }

// Count returns how many steps there are, nested ones included.
func Count(steps []api.Step) int {
	count := len(steps)
	for _, step := range steps {
		count += Count(step.Then) + Count(step.Else) + Count(step.Steps)
	}
	return count
}

// AssignIDs gives each step that has no id its number, counted from 1. An id in a
// route starts with a letter, so the two cannot clash.
func AssignIDs(steps []api.Step) {
	number := 0
	var assign func([]api.Step)
	assign = func(steps []api.Step) {
		for i := range steps {
			number++
			if steps[i].ID == "" {
				steps[i].ID = strconv.Itoa(number)
			}
			assign(steps[i].Then)
			assign(steps[i].Else)
			assign(steps[i].Steps)
		}
	}
	assign(steps)
}

// OwnID returns the id that the route gave the step, or "" if it has only its number.
func OwnID(s api.Step) string {
	if idPattern.MatchString(s.ID) {
		return s.ID
	}
	return ""
}
