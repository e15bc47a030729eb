package clientcmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func describeCounts(b *api.TaskBatch) string {
	var parts []string
	for _, status := range api.RowStatuses {
		if count := b.Counts[status]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *app) printProgress(b *api.TaskBatch) {
	a.Say("The batch is %s: %s.", b.Status, describeCounts(b))
}

// printBatch leaves out the later rows that need no attention, unless every row is asked for.
func (a *app) printBatch(b *api.TaskBatch, everyRow bool) {
	pairs := []string{"Batch", b.ID.String(), "Status", string(b.Status)}
	if b.Reason != "" {
		pairs = append(pairs, "Why", wording.English.Term("batch", b.Reason))
	}
	if b.SentBefore {
		pairs = append(pairs, "Note", "This file was already waiting as this batch.")
	}
	pairs = append(pairs, "Route", b.RouteTitle+" ("+b.Route+")", "File", b.Name, "Rows", describeCounts(b),
		"Not read", command.Commas(b.IgnoredColumns), "No column for", command.Commas(b.AbsentColumns))
	if b.Repeated > 0 {
		pairs = append(pairs, "Repeated", fmt.Sprintf("%d of the rows are in an earlier batch too.", b.Repeated))
	}
	a.Fields(append(pairs, "Next", nextBatchMove(b))...)

	const firstRows, valueWidth = 20, 40
	headings := []string{"ROW", "STATUS"}
	for _, p := range b.Parameters {
		headings = append(headings, strings.ToUpper(p.Name))
	}
	table := [][]string{append(headings, "RESULT")}
	for i, row := range b.Rows {
		if !everyRow && i >= firstRows && row.Error == "" {
			continue
		}
		cells := []string{strconv.Itoa(row.Row), string(row.Status)}
		for _, p := range b.Parameters {
			value := wording.Reveal(row.Params.Text(p.Name))
			if !everyRow {
				value = clip(value, valueWidth)
			}
			cells = append(cells, value)
		}
		table = append(table, append(cells, describeResult(row)))
	}
	a.Say("")
	a.Align(table)
	if hidden := len(b.Rows) - (len(table) - 1); hidden > 0 {
		a.Say("… and %d more. `ambit batch show %s --all` shows them.", hidden, b.ID)
	}
}

func describeResult(row api.BatchRow) string {
	var parts []string
	if row.TaskNumber != 0 {
		parts = append(parts, fmt.Sprintf("task %d", row.TaskNumber))
	}
	if row.Repeats {
		parts = append(parts, "(repeated)")
	}
	parts = append(parts, command.Labelled("", row.Output)...)
	parts = append(parts, row.Note, row.Error)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func nextBatchMove(b *api.TaskBatch) string {
	switch b.Status {
	case api.BatchAwaitingConfirmation:
		return fmt.Sprintf("`ambit batch confirm %s` shows its steps and starts it.", b.ID)
	case api.BatchPaused:
		return fmt.Sprintf("`ambit batch confirm %s` goes on; --retry-failed runs the failed rows again.", b.ID)
	case api.BatchRunning:
		return fmt.Sprintf("`ambit batch wait %s` follows it.", b.ID)
	default:
		return fmt.Sprintf("`ambit batch results %s FILE.xlsx` saves the results.", b.ID)
	}
}
