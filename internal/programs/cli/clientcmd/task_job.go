package clientcmd

import (
	"strconv"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// printJob prints a task's values and lists. They are indented, so that no label can pass for one of the task's own.
func (a *app) printJob(task *api.Task) {
	job := wording.English.Job(*task)
	var values [][]string
	for _, value := range job.Values {
		values = append(values, []string{"", value.Label, value.Text})
	}
	if len(values) > 0 {
		a.Say("")
		a.Align(values)
	}
	for _, list := range job.Lists {
		a.Say("")
		a.Say("  %s: %d", list.Label, len(list.Items))
		if len(list.Items) > 0 {
			a.Align(itemRows(list))
		}
	}
}

func itemRows(list wording.List) [][]string {
	heading := []string{"", "#"}
	for _, column := range list.Columns {
		heading = append(heading, column.Label)
	}
	rows := [][]string{heading}
	for _, item := range list.Items {
		row := []string{"", strconv.Itoa(item.Number)}
		for _, cell := range item.Cells {
			row = append(row, cell.Text)
		}
		if list.HasProgress {
			row = append(row, wording.English.Progress(item.Progress))
		}
		rows = append(rows, row)
	}
	return rows
}

// describeWrites lists the writes of a task that has not succeeded. Those made for an item are in its list's table.
func describeWrites(task *api.Task) (pairs []string) {
	known := wording.Writes(*task)
	for _, write := range task.Writes {
		switch progress := known[write.Place()]; {
		case progress == wording.InDoubt:
			pairs = append(pairs, "May have done", when(write.At)+"  "+describeStep(task, write.Place()))
		case write.Made && progress == wording.Made && write.Item == 0:
			pairs = append(pairs, "Has done", when(write.At)+"  "+describeStep(task, write.Place()))
		}
	}
	if task.ResumeFrom != nil && !task.Status.Finished() && task.Status != api.TaskOutcomeUnknown {
		pairs = append(pairs, "Goes on from", describeStep(task, *task.ResumeFrom))
	}
	return pairs
}
