package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// errStillEmpty makes a read wait, because pages often draw an element before they fill it.
const errStillEmpty = browser.PageError("it is empty")

func queryOf(step api.Step) browser.Query {
	return browser.Query{Role: step.Role, Name: step.Name, Selector: step.Selector}
}

// attempt tries a step once.
func (p *player) attempt(ctx context.Context, step api.Step, permit browser.Permit) error {
	if dialog := p.tab.Dialog(); dialog != nil {
		return p.answer(ctx, dialog, step, permit)
	}
	var err error
	switch step.Do {
	case api.StepNavigate:
		err = p.tab.Navigate(ctx, step.URL, permit)
	case api.StepExpect:
		err = p.expect(ctx, step)
	case api.StepRead:
		err = p.read(ctx, step)
	default:
		err = p.act(ctx, step, permit)
	}
	if errors.Is(err, browser.ErrDialog) {
		return browser.ErrChanged // It opened just now, and the next attempt sees it.
	}
	return err
}

// answer lets a step treat the page's confirm dialog as text with two buttons.
func (p *player) answer(ctx context.Context, dialog *browser.Dialog, step api.Step, permit browser.Permit) error {
	name := strings.TrimSpace(step.Name)
	switch {
	case step.Do == api.StepClick && (name == "OK" || name == "Cancel"):
		return p.tab.Answer(ctx, dialog, name == "OK", permit)
	case step.Do == api.StepExpect && queryOf(step) == browser.Query{} && containsWords(dialog.Message, step.Text):
		return nil
	}
	return browser.ErrDialog
}

func (p *player) act(ctx context.Context, step api.Step, permit browser.Permit) error {
	reading, err := p.tab.Look(ctx, queryOf(step), step.Key)
	if err != nil {
		return err
	}
	switch step.Do {
	case api.StepClick:
		return reading.Click(ctx, permit)
	case api.StepType:
		return reading.Type(ctx, step.Text, permit)
	case api.StepSelect:
		return reading.Select(ctx, step.Option, permit)
	case api.StepPress:
		return reading.Press(ctx, permit)
	case api.StepCheck:
		return p.check(ctx, reading, step, permit)
	default:
		return fmt.Errorf("this worker is too old to know a %q step", step.Do)
	}
}

func (p *player) check(ctx context.Context, box *browser.Reading, step api.Step, permit browser.Permit) error {
	want := step.Checked == nil || *step.Checked
	if !box.Toggles {
		return errors.New("it is not a checkbox, a radio button or a switch")
	}
	if box.Checked == want {
		return nil
	}
	if err := box.Click(ctx, permit); err != nil {
		return err
	}
	err := p.tab.Await(ctx, func() error {
		// A box that the click took off the page has nothing more to say.
		if now, err := p.tab.Look(ctx, queryOf(step), ""); err == nil && now.Checked != want {
			return browser.PageError("the click did not change it")
		}
		return nil
	})
	if err != nil {
		return errors.New(err.Error()) // Another click could undo the first.
	}
	return nil
}

func (p *player) expect(ctx context.Context, step api.Step) error {
	if queryOf(step) != (browser.Query{}) {
		if step.Text == "" {
			_, err := p.tab.Find(ctx, queryOf(step))
			return err
		}
		text, err := p.textOf(ctx, step)
		if err == nil && !containsWords(text, step.Text) {
			return browser.PageError(fmt.Sprintf("it shows %.200q", text))
		}
		return err
	}
	p.notes = append(p.notes, p.tab.Notes()...)
	if slices.ContainsFunc(p.notes, func(note string) bool {
		alert, isAlert := strings.CutPrefix(note, browser.AlertNote)
		return isAlert && containsWords(alert, step.Text)
	}) {
		return nil
	}
	shown, err := p.tab.Shows(ctx, step.Text)
	if err == nil && !shown {
		return browser.PageError("the page does not show that text")
	}
	return err
}

func (p *player) read(ctx context.Context, step api.Step) error {
	text, err := p.textOf(ctx, step)
	if err != nil {
		return err
	}
	if text == "" {
		return errStillEmpty
	}
	p.output[step.As] = text
	return nil
}

func (p *player) textOf(ctx context.Context, step api.Step) (string, error) {
	element, err := p.tab.Find(ctx, queryOf(step))
	if err != nil {
		return "", err
	}
	return element.Text(ctx)
}

// containsWords is strings.Contains, however the two are spaced.
func containsWords(text, wanted string) bool {
	return strings.Contains(strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(wanted), " "))
}
