package wording

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Job is what a task is about, in business words: its values, and a table for each list.
type Job struct {
	Values []Value
	Lists  []List
}

// Value is one parameter. Its Text has been through Reveal, and may be empty.
type Value struct {
	Label    string
	Text     string
	IsNumber bool
}

// List is a list parameter as a table. The Text of its Columns is empty.
type List struct {
	Label   string
	Columns []Value
	Items   []Item
	// HasProgress says that a task that stopped had begun to write some of the items.
	HasProgress bool
}

// Item is one row of a List.
type Item struct {
	Number   int
	Cells    []Value
	Progress Progress
}

// Progress is what is known of some writes of a task that stopped.
type Progress int

// The later ones outweigh the earlier.
const (
	NotMade Progress = iota
	Made
	// PartlyMade is an item of which some writes were made, and which has more.
	PartlyMade
	InDoubt
)

// Job describes a task's values in the order of its route.
func (l Language) Job(task api.Task) (job Job) {
	declared := task.Parameters
	if declared == nil {
		// Format 1 stored only the values.
		for _, name := range slices.Sorted(maps.Keys(task.Params)) {
			declared = append(declared, api.Param{Name: name})
		}
	}
	for _, p := range declared {
		if p.Type == api.ParamList {
			job.Lists = append(job.Lists, l.list(task, p))
		} else {
			job.Values = append(job.Values, l.value(p, task.Params[p.Name]))
		}
	}
	return job
}

func (l Language) list(task api.Task, p api.Param) List {
	list := List{Label: Label(p)}
	for _, field := range p.Fields {
		list.Columns = append(list.Columns, l.value(field, ""))
	}
	inLoop := map[int]bool{}
	for _, step := range route.Flatten(task.Steps) {
		for i := range route.Count(step.Steps) {
			inLoop[step.Index+1+i] = step.In == p.Name
		}
	}
	progress := map[int]Progress{}
	for place, known := range Writes(task) {
		if inLoop[place.Step] {
			progress[place.Item] = max(progress[place.Item], known)
			list.HasProgress = true
		}
	}
	if progress[task.FailedItem] == Made && stoppedBeforeWrite(task, inLoop) {
		progress[task.FailedItem] = PartlyMade
	}
	for i, values := range task.Lists[p.Name] {
		item := Item{Number: i + 1, Progress: progress[i+1]}
		for _, field := range p.Fields {
			item.Cells = append(item.Cells, l.value(field, values[field.Name]))
		}
		list.Items = append(list.Items, item)
	}
	return list
}

// stoppedBeforeWrite reports whether the item at which a task failed had a write still to come.
func stoppedBeforeWrite(task api.Task, inLoop map[int]bool) bool {
	if task.FailedStep == nil || !inLoop[*task.FailedStep] {
		return false
	}
	known := Writes(task)
	run, _ := route.Unroll(task.Steps)
	return slices.ContainsFunc(run, func(step route.Planned) bool {
		isLeft := step.Place.Item == task.FailedItem && step.Place.Step >= *task.FailedStep && known[step.Place] != Made
		return isLeft && inLoop[step.Place.Step] && route.IsWrite(step.Step)
	})
}

// Label is what people call a parameter: its label, or else its name as words.
func Label(p api.Param) string {
	words := strings.ReplaceAll(p.Name, "_", " ")
	if words != "" {
		words = strings.ToUpper(words[:1]) + words[1:]
	}
	return Reveal(cmp.Or(p.Label, words))
}

// likeThousands is a fraction that half the world would read as a thousand times more.
var likeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

// value writes numbers and dates so that nobody can misread them.
func (l Language) value(p api.Param, text string) Value {
	if p.Type == api.ParamNumber && likeThousands.MatchString(text) {
		text += "0"
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil && p.Type == api.ParamDate {
		text = day.Format("2 January 2006")
		if l == Chinese {
			text = day.Format("2006年1月2日")
		}
	}
	return Value{Label: Label(p), Text: Reveal(text), IsNumber: p.Type == api.ParamNumber}
}

// Writes says what is known of each write that a task has announced. Of one that has succeeded there is nothing to say.
func Writes(task api.Task) map[api.StepPlace]Progress {
	known := map[api.StepPlace]Progress{}
	for _, write := range task.Writes {
		switch {
		case task.Status == api.TaskSucceeded:
		case write.Made:
			known[write.Place()] = Made
		case known[write.Place()] != Made:
			known[write.Place()] = InDoubt
		}
	}
	return known
}

// IsMade reports whether nothing is in doubt or left to do.
func (p Progress) IsMade() bool { return p == Made }

// Progress names a state for a table or a list of steps.
func (l Language) Progress(p Progress) string {
	switch p {
	case Made:
		return l.Say("Written")
	case PartlyMade:
		return l.Say("Partly written")
	case InDoubt:
		return l.Say("May already be done")
	default:
		return l.Say("Not written")
	}
}

// Place names a step by its number, with its item if it has one.
func (l Language) Place(place api.StepPlace) string {
	if place.Item > 0 {
		return l.Say("step {1} for item {2}", place.Step+1, place.Item)
	}
	return l.Say("step {1}", place.Step+1)
}

// IsHalfway reports whether a task has writes left, and a route that lets it go on. The
// employee is then asked about its last write, and not only about the task as a whole.
func IsHalfway(task api.Task) bool {
	if len(task.Writes) == 0 || !route.MarksResume(task.Steps) {
		return false
	}
	last := task.Writes[len(task.Writes)-1]
	last.Made = true
	_, err := route.ResumeFrom(task.Steps, []api.TaskWriteRecord{last}, nil)
	return !errors.Is(err, route.ErrAllWritten)
}
