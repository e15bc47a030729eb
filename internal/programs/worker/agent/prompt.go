package agent

import (
	"context"
	"errors"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// A prompt() needs a text, which only the agent can give. So it raises no card until the agent has answered.

// maxAnswerLength is the bound of api.DialogRequest.
const maxAnswerLength = 2048

func promptOf(dialog *browser.Dialog) *api.AgentPrompt {
	return &api.AgentPrompt{Message: cut(dialog.Message, api.MaxLabelLength), Suggestion: cut(dialog.Text, maxAnswerLength)}
}

// answering returns the action that waits to answer a dialog, or nil.
func (a *agent) answering(dialog *browser.Dialog) *action {
	for _, act := range a.actions {
		if act.plan != nil && act.plan.dialog == dialog {
			return act
		}
	}
	return nil
}

// openPrompt returns the prompt that waits for the agent. For a dialog that waits for the employee, the error is ErrDialog.
func (a *agent) openPrompt() (*browser.Dialog, error) {
	switch dialog := a.Tab.Dialog(); {
	case dialog == nil:
		return nil, errors.New("the page shows no prompt")
	case !dialog.Prompt || a.answering(dialog) != nil:
		return nil, browser.ErrDialog
	default:
		return dialog, nil
	}
}

func (a *agent) planAnswer(intent api.AgentIntent) (*plan, error) {
	dialog, err := a.openPrompt()
	if err != nil {
		return nil, err
	}
	if intent.PromptText != nil {
		dialog.Text = *intent.PromptText
	}
	dialog.Text = cut(dialog.Text, maxAnswerLength)
	p := a.planDialog(dialog)
	p.facts.Action.Text = dialog.Text
	return p, nil
}

// dismissPrompt presses Cancel, as a denial would. It needs no card, and whatever the page then sends is held.
func (a *agent) dismissPrompt(ctx context.Context) (*api.AgentResult, error) {
	if err := a.mayLook(ctx); err != nil {
		return nil, err
	}
	dialog, err := a.openPrompt()
	if err != nil {
		return nil, err
	}
	err = a.Tab.WithConsent(browser.LoadsOnly, func() error { return a.Tab.Answer(ctx, dialog, false, nil) })
	return &api.AgentResult{Status: api.AgentDone, Notices: a.takeNotices()}, err
}
