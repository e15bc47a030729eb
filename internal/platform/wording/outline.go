package wording

import (
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

const indent = "  "

// Outline lists steps in English for a terminal: numbered from 1, with the writes
// marked, and with both branches of an if indented under it.
func Outline(steps []api.Step) []string {
	var lines []string
	for _, step := range route.Flatten(steps) {
		if step.StartsElse {
			lines = append(lines, fmt.Sprintf("%12s %s%s", "", strings.Repeat(indent, step.Depth-1), English.Say("Otherwise")))
		}
		mark := ""
		switch {
		case step.Skipped:
			mark = "[skip]"
		case route.IsWrite(step.Step):
			mark = "[write]"
		}
		lines = append(lines, OutlineLine(step, mark))
	}
	return lines
}

// OutlineLine is one step of an outline, with a mark of up to seven characters.
func OutlineLine(step route.Numbered, mark string) string {
	return fmt.Sprintf("%3d. %-7s %s%s", step.Number(), mark, strings.Repeat(indent, step.Depth), StepWithID(step.Step))
}

// StepWithID says what a step does in English, after the id that its route gave it, if any.
func StepWithID(s api.Step) string {
	if id := route.OwnID(s); id != "" {
		return "[" + id + "] " + English.Step(s).String()
	}
	return English.Step(s).String()
}
