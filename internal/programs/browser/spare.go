package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
)

// spareTimeout is how long a tab that has lain idle gets to show that it is alive.
const spareTimeout = 2 * time.Second

// blankTab is a tab that has shown nothing yet.
type blankTab struct {
	id      target.ID
	session devtools.Session
}

// PrepareTab opens the next task's tab ahead of time, since starting its process is much of
// what a short task takes. It does nothing in a browser with a window, where the tab would be in the way.
func (b *Browser) PrepareTab(ctx context.Context) {
	if b.spare == nil || len(b.spare) > 0 {
		return
	}
	id, session, err := b.newTarget(ctx, false)
	if err != nil {
		return // The task will open its own, and report why it cannot.
	}
	select {
	case b.spare <- blankTab{id, session}:
	default:
		devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: id})
	}
}

func (b *Browser) takeSpare(ctx context.Context) (spare blankTab, kept bool) {
	select {
	case spare = <-b.spare:
	default:
		return spare, false
	}
	ctx, cancel := context.WithTimeout(ctx, spareTimeout)
	defer cancel()
	if _, err := devtools.Call(ctx, spare.session, page.GetFrameTree, cdp.Empty{}); err != nil {
		devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: spare.id})
		return spare, false
	}
	return spare, true
}
