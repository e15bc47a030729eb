package identity

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

const (
	// idleInterval is how often an idle worker loads an identity page when nothing has changed.
	idleInterval = 5 * time.Minute
	// recent is how long a reading serves for steps that write nothing.
	recent = 10 * time.Second
	// firstRetry doubles with each reading that brings no news, up to longestRetry while a task waits.
	firstRetry   = 2 * time.Second
	longestRetry = 30 * time.Second
	// readAttempts is how often a page that fails is tried, before the account counts as unknown.
	readAttempts = 3
	attemptPause = 500 * time.Millisecond
)

// site is one identity page, and what it last showed.
type site struct {
	// key is the app's. It is empty for the page that the command line names.
	key, title string
	origins    []string
	described  api.AppIdentity
	page       *browser.Identity

	// busy lets one goroutine use the page, and guards the fields below.
	busy   sync.Mutex
	closed bool
	shown  bool // the employee has been shown where to sign in
	last   reading
	// repeats counts the readings in a row that were like the one before.
	repeats int
	// restless names the cookies that have changed while the account did not.
	restless map[string]bool
}

// reading is the result of one look at an identity page.
type reading struct {
	account string
	err     error
	at      time.Time
	signIn  browser.SignIn
	// doubtful says that the sign-in changed while the page was loading.
	doubtful bool
}

// read loads the page. busy must be held.
func (s *site) read(ctx context.Context) {
	before, _ := s.page.SignIn(ctx)
	var now reading
	for attempt := 1; ; attempt++ {
		now.account, now.err = s.page.Read(ctx)
		if !errors.Is(now.err, browser.ErrNoAnswer) || attempt == readAttempts {
			break
		}
		select {
		case <-time.After(time.Duration(attempt) * attemptPause):
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return
	}
	// The wall clock goes on while a laptop sleeps.
	now.at = time.Now().Round(0)
	now.signIn, _ = s.page.SignIn(ctx)
	now.doubtful = now.account == "" && !s.last.doubtful && before != nil && !maps.Equal(before, now.signIn)
	if now.account != s.last.account {
		s.repeats = 0
		s.restless = map[string]bool{}
	} else {
		s.repeats++
	}
	// While nobody is signed in, any cookie may be the one that tells of a sign-in.
	if now.account != "" && now.account == s.last.account && before != nil {
		for _, name := range changes(s.last.signIn, before) {
			s.restless[name] = true
		}
	}
	s.last = now
}

func changes(before, after browser.SignIn) []string {
	var names []string
	for name := range before {
		if _, kept := after[name]; !kept {
			names = append(names, name)
		}
	}
	for name, value := range after {
		if before[name] != value {
			names = append(names, name)
		}
	}
	return names
}

func (s *site) age() time.Duration { return time.Since(s.last.at).Abs() }

// isRecent reports whether the last reading still holds, as far as the browser can tell by itself.
func (s *site) isRecent(ctx context.Context) bool {
	if s.last.err != nil || s.last.at.IsZero() || s.age() > recent {
		return false
	}
	signIn, err := s.page.SignIn(ctx)
	return err == nil && maps.Equal(signIn, s.last.signIn)
}

// isDue reports whether an idle worker should load the page. awaited says that a task waits for the sign-in.
func (s *site) isDue(ctx context.Context, awaited bool) bool {
	const mostDoublings = 10
	retry := firstRetry << min(s.repeats, mostDoublings)
	switch age := s.age(); {
	case s.last.at.IsZero() || age >= idleInterval || s.last.doubtful:
		return true
	case awaited && age >= min(retry, longestRetry):
		return true
	case errors.Is(s.last.err, browser.ErrNoAnswer):
		return age >= retry
	}
	signIn, err := s.page.SignIn(ctx)
	if err != nil {
		return s.age() >= retry // The tab has crashed, or was never parked.
	}
	for _, name := range changes(s.last.signIn, signIn) {
		// A cookie that has gone is a sign-out, however restless it was.
		if _, kept := signIn[name]; !kept || !s.restless[name] {
			return true
		}
	}
	return false
}

func (s *site) close() {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.closed = true
	s.page.Close()
}
