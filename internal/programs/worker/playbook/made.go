package playbook

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// noteIfMade marks the latest write as made, if there is evidence of the kind on which a task succeeds.
// A task that stops later can then say so, and go on after it.
func (p *player) noteIfMade(ctx context.Context) {
	w := p.written
	if w == nil || w.made || p.tab.Dialog() != nil || !w.changed && (w.checked || w.movedOn || !w.commits) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, quoteTimeout)
	defer cancel()
	if p.judgeLastWrite(ctx) != nil {
		return
	}
	// With no check, a dialog may be the site's question whether to go ahead.
	if !w.changed {
		if page, err := p.tab.Overview(ctx); err != nil || page.Modal {
			return
		}
	}
	w.made = true
}

// madeWrite returns the place of the latest write if that is known to have been made, or nil.
func (p *player) madeWrite() *api.StepPlace {
	if p.written == nil || !p.written.made {
		return nil
	}
	return &p.written.place
}

// PlaceRequests numbers a run's receipt as the task's steps are numbered. The tab knows only their order in the run.
func PlaceRequests(receipt []api.SentRequest, steps []api.Step) []api.SentRequest {
	run, _ := route.Unroll(steps)
	for i, request := range receipt {
		if request.Step < len(run) {
			receipt[i].Step = run[request.Step].Place.Step
			receipt[i].Item = run[request.Step].Place.Item
		}
	}
	return receipt
}
