// Package playbook plays a task's steps in a tab. It writes only what it has read back,
// and calls a write done only on evidence from the site.
package playbook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// ErrBeforeWrite is how Try stops at a write whose element is ready.
var ErrBeforeWrite = errors.New("stopped before the first write")

// Job is what a run plays.
type Job struct {
	Steps []api.Step
	// From, unless it is nil, is where a resumed task goes on. Output is then what its earlier runs have read.
	From   *api.StepPlace
	Output map[string]string
}

// Result is what a run has found out, also when a later step failed.
type Result struct {
	Output map[string]string
	// Note is that of the stop step that ended the run.
	Note string
	// Made is the last write of a run that failed, if the site has shown that it went through.
	Made *api.StepPlace
}

// Write is one that a step is about to make.
type Write struct {
	api.StepPlace
	// Address is that of the page.
	Address string
	// Made is the write before it, if the site has shown that it went through.
	Made *api.StepPlace
}

// Announce asks for permission for a write. The permit fails once it has lapsed, and the write is then announced again.
type Announce func(context.Context, Write) (browser.Permit, error)

// StepError is a playbook's failure, in words for the employee.
type StepError struct {
	Place api.StepPlace
	Step  api.Step
	Err   error
	// Notes are what the page said and did besides.
	Notes []string
}

func (e *StepError) Error() string {
	if note, stopped := errors.AsType[Stopped](e.Err); stopped {
		return string(note)
	}
	reason := fmt.Sprintf("step %s failed: %s.", wording.StepName(e.Place, e.Step), strings.TrimSuffix(e.Err.Error(), "."))
	return strings.Join(append([]string{reason}, e.Notes...), " ")
}

func (e *StepError) Unwrap() error { return e.Err }

// Play plays a task's steps.
func Play(ctx context.Context, tab *browser.Tab, job Job, announce Announce, store Store) (Result, error) {
	// A field that a later version has added may change what a step does, so not even the first step runs.
	if err := route.CheckKnown(job.Steps); err != nil {
		return Result{}, err
	}
	return newPlayer(tab, announce, store).play(ctx, job, func(route.Numbered) {})
}

// Try plays steps up to the first write, with no server, and tells done of each
// one that passes. At a write it returns a *StepError that wraps ErrBeforeWrite.
func Try(ctx context.Context, tab *browser.Tab, steps []api.Step, store Store, done func(route.Numbered)) (Result, error) {
	stop := func(context.Context, Write) (browser.Permit, error) { return nil, ErrBeforeWrite }
	return newPlayer(tab, stop, store).play(ctx, Job{Steps: steps}, done)
}

// player is the state of one run.
type player struct {
	tab      *browser.Tab
	announce Announce
	store    Store
	// planned is the whole run, by Index. steps is the same without the branches that were not
	// taken and with what has been read filled in. It ends before stop, if the run comes to one.
	planned []route.Planned
	steps   []route.Planned
	stop    *route.Planned
	output  map[string]string

	form   form
	unsent []unsentFile
	// written is the latest write, or nil, and beforeDialog how the page looked before a dialog blocked it.
	written      *write
	beforeDialog *baseline
	// queried is a write request that the site answered with a question. It must be accepted later.
	queried error
	call    string
	// itemWrites are by the step's number in the route.
	itemWrites map[int]itemWrites

	// These are about the time since the last action.
	notes       []string
	seenEarlier map[int]finding
	reads       []route.Planned
}

func newPlayer(tab *browser.Tab, announce Announce, store Store) *player {
	return &player{
		tab: tab, announce: announce, store: store, form: form{tab: tab},
		output: map[string]string{}, itemWrites: map[int]itemWrites{}, seenEarlier: map[int]finding{},
	}
}

func (p *player) play(ctx context.Context, job Job, done func(route.Numbered)) (Result, error) {
	defer p.tab.Meanwhile(nil)
	result := Result{Output: p.output}
	if err := p.plan(job); err != nil {
		return result, err
	}
	// An if takes steps out of the list as the run goes.
	for i := 0; i < len(p.steps); i++ {
		step, err := p.filled(p.steps[i])
		if err == nil {
			err = p.playStep(ctx, step)
		}
		if err == nil && i == len(p.steps)-1 {
			err = p.finish(ctx, step)
		}
		if err != nil {
			p.noteIfMade(ctx)
			result.Made = p.madeWrite()
			return result, p.failure(ctx, step, err)
		}
		done(step.Numbered)
	}
	if p.stop == nil {
		return result, nil
	}
	// The work is done, so a note that lacks a value is no reason to fail.
	stop, _ := p.filled(*p.stop)
	done(stop.Numbered)
	if stop.Outcome != api.TaskFailed {
		result.Note = stop.Note
		return result, nil
	}
	p.noteIfMade(ctx)
	result.Made = p.madeWrite()
	return result, &StepError{Place: stop.Place, Step: stop.Step, Err: Stopped(stop.Note)}
}

// plan lists the steps of the run.
func (p *player) plan(job Job) (err error) {
	if p.planned, err = route.Unroll(job.Steps); err != nil {
		return err
	}
	p.steps = slices.Clone(p.planned)
	if job.From != nil {
		if p.steps, err = route.StartAt(p.steps, *job.From); err != nil {
			return err
		}
		maps.Copy(p.output, job.Output)
		for _, step := range p.steps {
			delete(p.output, step.As)
		}
	}
	p.endAtStop()
	return nil
}

// finish decides whether a run whose steps have all passed has succeeded.
func (p *player) finish(ctx context.Context, last route.Planned) error {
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
		if err := p.compareWithOtherItems(ctx); err != nil {
			return err
		}
		return p.judgeLastWrite(ctx)
	})
}

func (p *player) failure(ctx context.Context, step route.Planned, err error) error {
	if dialog := p.tab.Dialog(); dialog != nil && errors.Is(err, browser.ErrDialog) {
		err = fmt.Errorf(`the page asks %q, and no step answers by clicking the button "OK" or "Cancel"`, dialog.Message)
	}
	failure := &StepError{Place: step.Place, Step: step.Step, Err: err}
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
func patience(ctx context.Context, step route.Planned) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, step.Timeout(), fmt.Errorf("the page did not finish within %v", step.Timeout()))
}
