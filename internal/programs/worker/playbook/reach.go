package playbook

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// revealInterval spaces out the searches for a missing element, since each scrolls through the whole page.
const revealInterval = 2 * time.Second

// reveal tries to bring the step's element into sight for the next attempt.
func (t *turn) reveal(ctx context.Context) {
	// A question is about the page as it is, unless it names a row, which may be far down its list.
	asks := t.step.Do == api.StepIf || t.step.Do == api.StepExpect && (t.step.Absent || t.step.Within.Text == "")
	if asks || t.acted || t.choice != nil || !route.HasElement(t.step.Step) || time.Since(t.revealedAt) < revealInterval {
		return
	}
	// The attempt's own reason is the one to report. A page that changed under the search is searched again at once.
	if err := t.tab.Reveal(ctx, queryOf(t.step.Step)); !errors.Is(err, browser.ErrChanged) {
		t.revealedAt = time.Now()
	}
}
