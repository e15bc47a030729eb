package clientcmd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) printStatus(task *api.Task) {
	switch {
	case task.Deleted:
		a.Say("Task %d is erased.", task.Number)
	case task.Archived:
		a.Say("Task %d is archived.", task.Number)
	default:
		a.Say("%s", statusLine(task))
	}
}

func statusLine(task *api.Task) string {
	return strings.TrimSpace(fmt.Sprintf("Task %d is %s. %s", task.Number, task.Status, nextMove(task)))
}

// nextMove tells the employee what a task needs from them, if anything.
func nextMove(task *api.Task) string {
	switch task.Status {
	case api.TaskAwaitingConfirmation:
		return fmt.Sprintf("`ambit task confirm %d` runs it.", task.Number)
	case api.TaskQueued:
		if task.Hold != nil {
			return wording.English.Hold(task.Hold)
		}
		return "Your worker runs it in its turn; `ambit worker list` shows whether one is ready."
	case api.TaskOutcomeUnknown:
		if wording.IsHalfway(*task) {
			return fmt.Sprintf("Look in the ERP for its last write, run `ambit task reconcile %[1]d failed --last-write-made=true` or `=false`, "+
				"and then `ambit task resume %[1]d` for the rest.", task.Number)
		}
		return fmt.Sprintf("Compare the ERP with what `ambit task show %[1]d` says was sent, then run `ambit task reconcile %[1]d succeeded` or `failed`.", task.Number)
	case api.TaskBlocked:
		return fmt.Sprintf("Once its route is granted again, run `ambit task resume %d`.", task.Number)
	case api.TaskFailed:
		return fmt.Sprintf("`ambit task resume %d` tries again.", task.Number)
	default:
		return ""
	}
}

func (a *app) printTask(task *api.Task) {
	task = new(wording.WithFileNames(*task))
	pairs := slices.Concat([]string{
		"Task", strconv.FormatInt(task.Number, 10), "ID", task.ID.String(), "Status", string(task.Status),
		"Route", task.RouteTitle + " (" + task.Route + ")", "Request", task.Text, "Channel", task.ChannelName, "Sender", task.Sender,
	}, command.Labelled("Output ", task.Output), describeFiles(task), []string{"Error", task.Error, "Note", task.Note})
	if task.Kind == api.RouteAgent {
		pairs = append(pairs, "Runs as", "an agent that drives your browser on "+command.Commas(task.Origins))
	}
	if task.FailedStep != nil {
		pairs = append(pairs, "Failed at", describeStep(task, api.StepPlace{Step: *task.FailedStep, Item: task.FailedItem}))
	}
	if task.HasScreenshot {
		pairs = append(pairs, "Screenshot", fmt.Sprintf("`ambit task screenshot %d FILE` saves it.", task.Number))
	}
	pairs = append(pairs, describeWrites(task)...)
	if task.MayHaveRunSinceBackup() {
		pairs = append(pairs, "May have done", "all of it, after the backup from which Ambit was restored. Look in the ERP first.")
	}
	for _, late := range task.LateResults {
		pairs = append(pairs, "Late result", fmt.Sprintf("%s  %s %s %s", when(late.At), late.Outcome, strings.Join(command.Labelled("", late.Output), " "), late.Error))
	}
	a.Fields(append(pairs, "Next", nextMove(task))...)
	a.printJob(task)
	a.printSteps(task.Steps)
	a.printReceipts(task)
}

func (a *app) printReceipts(task *api.Task) {
	for _, receipt := range wording.English.Receipts(*task) {
		a.Say("")
		a.Say("%s:", receipt.Heading)
		for _, request := range receipt.Requests {
			a.printSentRequest(task, request)
		}
	}
	// A channel is never shown a receipt, so its absence means nothing there.
	if task.Status == api.TaskOutcomeUnknown && !a.asChannel() {
		a.Say("")
		a.Say("%s", wording.English.ReceiptCaveat(*task))
	}
}

// printSentRequest indents and quotes the site's text, so that none of it can pass for a line of Ambit's.
func (a *app) printSentRequest(task *api.Task, request api.SentRequest) {
	a.Say("  %s %s", wording.Reveal(request.Method), wording.Address(request.URL))
	a.Say("    %s, at %s", wording.English.Answer(request), describeStep(task, api.StepPlace{Step: request.Step, Item: request.Item}))
	if request.Error != "" {
		a.Say("    Error: %q", request.Error)
	}
	for _, field := range request.Fields {
		if field.Secret {
			a.Say("      %s: (secret, not kept)", wording.Reveal(field.Name))
		} else {
			a.Say("      %s: %q", wording.Reveal(field.Name), field.Value)
		}
	}
}

func describeStep(task *api.Task, place api.StepPlace) string {
	index := place.Step
	steps := route.Flatten(task.Steps)
	if index < 0 || index >= len(steps) {
		return fmt.Sprintf("action %d", index+1)
	}
	return wording.English.Place(place) + ": " + wording.StepWithID(steps[index].Step)
}

func (a *app) printTimeline(task *api.Task) {
	a.Say("")
	command.Table[api.TaskMoment]{Header: "TIME,STATUS,CAUSE", Row: func(moment api.TaskMoment) []string {
		return []string{when(moment.At), string(moment.Status), string(moment.Cause)}
	}}.Print(a.App, task.Timeline)
}
