// Package playbook plays a task's steps in a tab. It writes only what it has read back,
// and calls a write done only on evidence from the site.
package playbook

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

// ErrBeforeWrite is how Try stops at a write whose element is ready.
var ErrBeforeWrite = errors.New("stopped before the first write")

// Announce asks for permission for the write that a step is about to make on the page at address.
// The permit fails once it has lapsed, and the step is then announced again.
type Announce func(ctx context.Context, step int, address string) (browser.Permit, error)

// StepError is a playbook's failure, in words for the employee.
type StepError struct {
	// Index counts from 0.
	Index int
	Step  api.Step
	Err   error
	// Notes are what the page said and did besides.
	Notes []string
}

func (e *StepError) Error() string {
	reason := fmt.Sprintf("step %s failed: %s.", wording.StepName(e.Index, e.Step), strings.TrimSuffix(e.Err.Error(), "."))
	return strings.Join(append([]string{reason}, e.Notes...), " ")
}

func (e *StepError) Unwrap() error { return e.Err }

// Play plays the steps. It returns what was read, also when a later step failed.
func Play(ctx context.Context, tab *browser.Tab, steps []api.Step, announce Announce, store Store) (map[string]string, error) {
	// A field that a later version has added may change what a step does, so not even the first step runs.
	if err := route.CheckKnown(steps); err != nil {
		return nil, err
	}
	return newPlayer(tab, steps, announce, store).play(ctx, func(int) {})
}

// Try plays steps up to the first write, with no server, and tells done of each
// one that passes. At a write it returns a *StepError that wraps ErrBeforeWrite.
func Try(ctx context.Context, tab *browser.Tab, steps []api.Step, store Store, done func(index int)) (map[string]string, error) {
	stop := func(context.Context, int, string) (browser.Permit, error) { return nil, ErrBeforeWrite }
	return newPlayer(tab, steps, stop, store).play(ctx, done)
}

// player is the state of one run.
type player struct {
	tab      *browser.Tab
	announce Announce
	store    Store
	// steps are in the order of their numbers. An if marks the branch that it does not take as skipped.
	steps  []route.Numbered
	output map[string]string

	form form
	// written is the latest write, or nil, and beforeDialog how the page looked before a dialog blocked it.
	written      *write
	beforeDialog *baseline
	// queried is a write request that the site answered with a question. It must be accepted later.
	queried error
	call    string

	// These are about the time since the last action.
	notes    []string
	glimpses map[int]finding
	reads    []route.Numbered
}

func newPlayer(tab *browser.Tab, steps []api.Step, announce Announce, store Store) *player {
	return &player{
		tab: tab, announce: announce, store: store, steps: route.Flatten(steps), form: form{tab: tab},
		output: map[string]string{}, glimpses: map[int]finding{},
	}
}

func (p *player) play(ctx context.Context, done func(index int)) (map[string]string, error) {
	defer p.tab.Meanwhile(nil)
	for i := range p.steps {
		step := p.steps[i]
		if step.Skipped {
			continue
		}
		err := p.playStep(ctx, step)
		if err == nil && len(p.after(step)) == 0 {
			err = p.finish(ctx, step)
		}
		if err != nil {
			return p.output, p.failure(ctx, step, err)
		}
		done(i)
	}
	return p.output, nil
}

// after returns the steps that may still run after this one.
func (p *player) after(step route.Numbered) []route.Numbered {
	var later []route.Numbered
	for _, next := range p.steps[step.Index+1:] {
		if !next.Skipped {
			later = append(later, next)
		}
	}
	return later
}

// finish decides whether a run whose steps have all passed has succeeded.
func (p *player) finish(ctx context.Context, last route.Numbered) error {
	if p.tab.Dialog() != nil {
		return browser.ErrDialog
	}
	ctx, cancel := patience(ctx, last)
	defer cancel()
	return p.tab.Await(ctx, func() error {
		if err := p.form.review(ctx); err != nil {
			return err
		}
		if err := p.form.fault(); err != nil {
			return err
		}
		return p.judgeLastWrite(ctx)
	})
}

func (p *player) failure(ctx context.Context, step route.Numbered, err error) error {
	if dialog := p.tab.Dialog(); dialog != nil && errors.Is(err, browser.ErrDialog) {
		err = fmt.Errorf(`the page asks %q, and no step answers by clicking the button "OK" or "Cancel"`, dialog.Message)
	}
	failure := &StepError{Index: step.Index, Step: step.Step, Err: err}
	if refusal := p.tab.Outcome().Refusal; refusal != nil && p.written != nil && !strings.Contains(err.Error(), refusal.Call) {
		failure.Notes = append(failure.Notes, fmt.Sprintf("Of the write's requests, %v.", refusal))
	}
	if said := p.sitesOwnWords(ctx); said != "" && !errors.Is(err, ErrBeforeWrite) && !strings.Contains(err.Error(), said) {
		failure.Notes = append(failure.Notes, fmt.Sprintf("The page says %q.", said))
	}
	failure.Notes = append(failure.Notes, p.notes...)
	failure.Notes = append(failure.Notes, p.tab.Notes()...)
	return failure
}

// patience limits a wait to the step's time.
func patience(ctx context.Context, step route.Numbered) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, step.Timeout(), fmt.Errorf("the page did not finish within %v", step.Timeout()))
}
