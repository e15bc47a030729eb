package playbook

import (
	"context"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// lastMoment is how much of a step's time is kept back for going on without a page's answer.
const lastMoment = time.Second

// awaitAnswers keeps an if from taking a slow search for one that found nothing.
// A request that stays open holds up no other step, since it looks like a poll.
func (t *turn) awaitAnswers(ctx context.Context) error {
	open := t.tab.OpenQuestion()
	if open == ledger.NoQuestion {
		if t.attempts == 1 {
			return nil
		}
		return t.tab.Settle(ctx) // The answer has just come, and is still to be drawn.
	}
	if found, _ := t.observe(ctx); found.count > 0 {
		return nil
	}
	// What a page asks as it loads, and has not got by now, is a poll after all.
	if deadline, _ := ctx.Deadline(); open == ledger.AskedByLoading && time.Until(deadline) < lastMoment {
		return nil
	}
	return browser.PageError("the site has not answered the step before it, so the page cannot tell yet")
}
