package playbook

import (
	"context"
	"errors"
	"time"

	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// revealInterval spaces out the searches for a missing element, since each scrolls through the whole page.
const revealInterval = 2 * time.Second

// reach runs find and, if the step's element is missing, runs it again after trying to bring that into sight.
func (t *turn) reach(ctx context.Context, find func() error) error {
	err := find()
	_, missing := errors.AsType[browser.PageError](err)
	if !missing || !route.HasElement(t.step.Step) || time.Since(t.revealedAt) < revealInterval {
		return err
	}
	failure := t.tab.Reveal(ctx, queryOf(t.step.Step))
	// A page that changed under the search is searched again at once.
	if !errors.Is(failure, browser.ErrChanged) {
		t.revealedAt = time.Now()
	}
	if failure != nil {
		return err
	}
	return find()
}

// observeFurther is observe for an element that may have to be brought into sight.
func (t *turn) observeFurther(ctx context.Context) (found finding, err error) {
	err = t.reach(ctx, func() (err error) {
		found, err = t.observe(ctx)
		return err
	})
	return found, err
}
