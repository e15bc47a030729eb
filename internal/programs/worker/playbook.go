package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// maxAnnouncements is how many acknowledgements of one write may lapse before the step fails.
const maxAnnouncements = 5

// ErrBeforeWrite is how Try stops at a write whose element is ready.
var ErrBeforeWrite = errors.New("stopped before the first write")

// StepError is a playbook's failure, in words for the employee.
type StepError struct {
	// Index counts from 0.
	Index int
	Step  api.Step
	Err   error
	// Notes are what the page did since the last action that it does not show.
	Notes []string
}

func (e *StepError) Error() string {
	reason := fmt.Sprintf("step %s failed: %s.", wording.StepName(e.Index, e.Step), strings.TrimSuffix(plain(e.Err), "."))
	return strings.Join(append([]string{reason}, e.Notes...), " ")
}

func (e *StepError) Unwrap() error { return e.Err }

// Try plays steps up to the first write, with no server, and tells done of each
// one that passes. At a write it returns a *StepError that wraps ErrBeforeWrite.
func Try(ctx context.Context, tab *browser.Tab, steps []api.Step, done func(index int)) (map[string]string, error) {
	stop := func(context.Context, int) (acknowledgement, error) { return acknowledgement{}, ErrBeforeWrite }
	return (&player{tab: tab, announce: stop, done: done}).play(ctx, steps)
}

// player runs a playbook's steps in a tab.
type player struct {
	tab      *browser.Tab
	announce func(ctx context.Context, step int) (acknowledgement, error)
	done     func(index int)

	output map[string]string
	notes  []string
}

// play returns what was read, also when a later step failed.
func (p *player) play(ctx context.Context, steps []api.Step) (map[string]string, error) {
	p.output = map[string]string{}
	for i, step := range steps {
		err := p.playStep(ctx, i, step)
		if dialog := p.tab.Dialog(); dialog != nil && (errors.Is(err, browser.ErrDialog) || err == nil && i == len(steps)-1) {
			err = fmt.Errorf(`the page asks %q, and no step answers by clicking the button "OK" or "Cancel"`, dialog.Message)
		}
		if err != nil {
			return p.output, &StepError{Index: i, Step: step, Err: err, Notes: append(p.notes, p.tab.Notes()...)}
		}
		if p.done != nil {
			p.done(i)
		}
	}
	return p.output, nil
}

// playStep announces a write only once its element is ready, so that a missing or
// disabled one leaves no doubt about the outcome. It then looks at the element anew.
func (p *player) playStep(ctx context.Context, index int, step api.Step) (err error) {
	var ack acknowledgement
	for range maxAnnouncements {
		if err = p.await(ctx, step, ack); !errors.Is(err, errUnannounced) {
			return err
		}
		if ack, err = p.announce(ctx, index); err != nil {
			return err
		}
	}
	return errUnannounced
}

// await attempts the step until the page is ready for it or its time is up.
func (p *player) await(ctx context.Context, step api.Step, ack acknowledgement) error {
	patience, cancel := context.WithTimeoutCause(ctx, step.Timeout(), fmt.Errorf("the page did not finish within %v", step.Timeout()))
	defer cancel()
	var wrote bool
	permit := func() error {
		if route.IsWrite(step) {
			if err := ack.permit(); err != nil {
				return err
			}
			wrote = true
		}
		p.notes = nil
		return nil
	}
	err := p.tab.Await(patience, func() error {
		err := p.attempt(patience, step, permit)
		if wrote && err != nil {
			return errors.New(err.Error()) // Whatever it is, the write is not tried again.
		}
		return err
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errStillEmpty):
		p.output[step.As] = ""
		return nil
	}
	return err
}
