package playbook

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

// maxAnnouncements is how many permits for one write may lapse before the step fails.
const maxAnnouncements = 5

// errUnannounced holds back a write that has no permit, or one that has lapsed.
var errUnannounced = errors.New("the write was not acknowledged in time")

// failedAfterWrite is any error that came once a write had begun. It hides its cause, because
// Await tries again after some causes, and promise 4 says that a write is never repeated.
type failedAfterWrite struct{ cause error }

func (e failedAfterWrite) Error() string { return e.cause.Error() }

// turn is one step, from its first attempt to its last.
type turn struct {
	*player
	step    route.Planned
	isWrite bool

	// file is what an upload gives the page.
	file *browser.File

	// choice is the list that a choose step has opened.
	choice *choice
	// revealedAt is when the page was last searched for a missing element.
	revealedAt time.Time

	attempts  int
	leftField bool
	// acted says that the step's input has been sent to the page.
	acted bool
	// then is what remains to be done after the input. Unlike the input, it may be tried again.
	then func(context.Context) error
	// address is that of the page on which the step is about to act.
	address string

	// mu guards the permit, which a held request may ask for too.
	mu           sync.Mutex
	permit       browser.Permit
	permitOrigin string
}

// playStep announces a write only once its element is ready, so that a missing or
// disabled one leaves no doubt about the outcome. It then looks at the page anew.
func (p *player) playStep(ctx context.Context, step route.Planned) error {
	t := &turn{player: p, step: step, isWrite: route.IsWrite(step.Step)}
	if err := t.begin(ctx); err != nil {
		return err
	}
	err := t.await(ctx, t.attempt)
	for announced := 0; errors.Is(err, errUnannounced) && announced < maxAnnouncements; announced++ {
		if err := t.obtainPermit(ctx, t.address); err != nil {
			return err
		}
		err = t.await(ctx, t.attempt)
	}
	if err == nil {
		err = t.await(ctx, t.checkRequests)
	}
	p.form.item = step.Place.Item
	if t.isWrite && t.tab.Outcome().Contacted {
		p.form.item = 0 // The field has saved itself.
	}
	if err == nil && t.then != nil {
		err = t.await(ctx, t.then)
	}
	return err
}

func (t *turn) begin(ctx context.Context) error {
	if isCheck(t.step) {
		return nil
	}
	if err := t.fetchFile(); err != nil {
		return err
	}
	if t.tab.Restless() {
		if err := t.await(ctx, t.tab.Settle); err != nil {
			return err
		}
	}
	if err := t.await(ctx, t.judgeEarlierWrite); err != nil {
		return err
	}
	t.noteIfMade(ctx)
	cause := ledger.Cause{Step: t.step.Index}
	if t.isWrite {
		cause.Intent = ledger.Write
	}
	return t.tab.Intend(ctx, cause)
}

// await repeats try until the page is ready for it, or the step's time is up.
func (t *turn) await(ctx context.Context, try func(context.Context) error) error {
	limited, cancel := patience(ctx, t.step)
	defer cancel()
	err := t.tab.Await(limited, func() error { return try(limited) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// attempt tries the step once.
func (t *turn) attempt(ctx context.Context) error {
	t.attempts++
	if dialog := t.tab.Dialog(); dialog != nil {
		return t.guarded(t.answer(ctx, dialog))
	}
	err := stepFunctions[t.step.Do](t, ctx)
	if _, early := errors.AsType[browser.PageError](err); early {
		t.reveal(ctx)
	}
	if errors.Is(err, browser.ErrDialog) {
		err = browser.ErrChanged // It opened just now, and the next attempt sees it.
	}
	if errors.Is(err, browser.ErrStrayed) {
		err = browser.PageError(err.Error()) // Typing replaces the whole value, so it can start over.
	}
	return t.guarded(err)
}

func (t *turn) guarded(err error) error {
	if err != nil && t.isWrite && t.acted {
		return failedAfterWrite{err}
	}
	return err
}

// prepare readies an action on the page at address, and returns its permit. The target may be nil.
func (t *turn) prepare(ctx context.Context, address string, target *browser.Reading) (browser.Permit, error) {
	t.address = address
	if err := t.readBack(ctx, target); err != nil {
		return nil, err
	}
	if err := t.readBackFiles(ctx, target); err != nil {
		return nil, err
	}
	var before *baseline
	var err error
	if t.isWrite && t.hasPermit(address) || t.opensDialog() {
		if before, err = t.takeBaseline(ctx); err != nil {
			return nil, err
		}
	}
	return func() error {
		if t.isWrite && !t.hasPermit(address) {
			return errUnannounced
		}
		t.noteAction(before, target)
		return nil
	}, nil
}

// noteAction is called as the input is about to be sent.
func (t *turn) noteAction(before *baseline, target *browser.Reading) {
	answersDialog := t.tab.Dialog() != nil
	switch {
	case t.isWrite:
		t.written = t.newWrite(before, target)
	case t.written != nil && !answersDialog:
		t.written.movedOn = true
	}
	if !answersDialog {
		t.beforeDialog = before
	}
	if target != nil && target.Submits {
		t.unsent = nil
	}
	t.releaseItems()
	t.acted = true
	t.notes = nil
	t.tab.Notes() // Those are about earlier actions too.
	t.reads = nil
	clear(t.seenEarlier)
	t.tab.Meanwhile(t.glance)
}

func (t *turn) hasPermit(address string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	origin, _ := weburl.Origin(address)
	return t.permit != nil && t.permitOrigin == origin && t.permit() == nil
}

func (t *turn) obtainPermit(ctx context.Context, address string) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.permitOrigin, _ = weburl.Origin(address)
	t.permit, err = t.announce(ctx, Write{StepPlace: t.step.Place, Address: address, Made: t.madeWrite()})
	return err
}

// leaveField takes the focus from the last field to the button. Pages answer that by reformatting
// the value, which must be read back, and some by saving it, which needs the write's permit.
func (t *turn) leaveField(ctx context.Context, button *browser.Reading) error {
	t.tab.Meanwhile(nil)
	if !t.isWrite {
		return button.LeaveField(ctx)
	}
	return t.permitting(ctx, button.Address(), button.LeaveField)
}

// permitting does what should write nothing on the page at address. If the page sends a write all the same, that waits for the step's permit.
func (t *turn) permitting(ctx context.Context, address string, act func(context.Context) error) error {
	waiting, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	t.tab.AskBeforeWrites(func(browser.Write) error {
		if t.hasPermit(address) {
			return nil
		}
		err := t.obtainPermit(ctx, address)
		if err != nil {
			refuse(err)
		}
		return err
	})
	defer t.tab.AskBeforeWrites(nil)
	err := act(waiting)
	if waiting.Err() != nil {
		return context.Cause(waiting)
	}
	return err
}
