// Package identity keeps track of who the browser is signed in as, on each site that a worker serves.
// It only reports. Whether that is the right person is for the server to say.
package identity

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// watchInterval is how often an idle worker asks its browser, and no site, whether a sign-in has changed.
const watchInterval = time.Second

// Options are what a Watcher needs.
type Options struct {
	Browser *browser.Browser
	// URL and Selector, if given, name the identity page of one origin. It wins over an app's there.
	URL, Selector string
	// ShowSignIn opens a site for the employee when nobody is signed in to it.
	ShowSignIn bool
	Log        *slog.Logger
}

// Watcher reads the identity pages.
type Watcher struct {
	options Options
	// origin is that of Options.URL.
	origin  string
	changed chan struct{}

	mu    sync.Mutex
	sites map[string]*site // by key
	apps  map[string]*app.App
	// accounts are by the sites' keys, and troubles say why one is missing.
	accounts, troubles map[string]string
	awaited            []string
	paused             bool
}

// New returns a Watcher that knows no apps yet.
func New(options Options) (*Watcher, error) {
	w := &Watcher{
		options: options, changed: make(chan struct{}, 1),
		sites: map[string]*site{}, apps: map[string]*app.App{}, accounts: map[string]string{}, troubles: map[string]string{},
	}
	if options.URL == "" {
		return w, nil
	}
	var err error
	if w.origin, err = weburl.Origin(options.URL); err != nil {
		return nil, fmt.Errorf("the identity page: %w", err)
	}
	page := options.Browser.Identity(browser.IdentityPage{URL: options.URL, Selector: options.Selector, Account: strings.TrimSpace})
	w.sites[""] = &site{title: w.origin, origins: []string{w.origin}, page: page}
	return w, nil
}

// Close closes the hidden tabs.
func (w *Watcher) Close() {
	for _, s := range w.sitesAt(nil) {
		s.close()
	}
}

// SetApps takes in new descriptions of apps. If they are all that there are, the others are forgotten.
func (w *Watcher) SetApps(described []api.WorkerApp, all bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if all {
		clear(w.apps)
	}
	for _, one := range described {
		compiled, err := app.Compile(one.App)
		if err != nil {
			w.options.Log.Warn("an app cannot be used", "app", one.Key, "reason", err)
			delete(w.apps, one.Key)
			continue
		}
		w.apps[one.Key] = compiled
	}
	for key, s := range w.sites {
		if a := w.apps[key]; key != "" && (a == nil || a.Identity != s.described || !slices.Equal(w.originsOf(a), s.origins)) {
			delete(w.sites, key)
			delete(w.accounts, key)
			go s.close()
		}
	}
	for key, a := range w.apps {
		if origins := w.originsOf(a); w.sites[key] == nil && !a.Identity.None && len(origins) > 0 {
			page := browser.IdentityPage{URL: a.Identity.URL, Selector: a.Identity.Selector, Origins: a.Origins, Account: a.Account}
			w.sites[key] = &site{key: key, title: a.Title, origins: origins, described: a.Identity, page: w.options.Browser.Identity(page)}
		}
	}
}

// originsOf returns the origins for which an app's identity page counts.
func (w *Watcher) originsOf(a *app.App) []string {
	return slices.DeleteFunc(slices.Clone(a.Origins), func(origin string) bool { return origin == w.origin })
}

// Apps returns the apps that hold any of the origins.
func (w *Watcher) Apps(origins []string) []*app.App {
	w.mu.Lock()
	defer w.mu.Unlock()
	var found []*app.App
	for _, a := range w.apps {
		if overlap(a.Origins, origins) {
			found = append(found, a)
		}
	}
	return found
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(origin string) bool { return slices.Contains(b, origin) })
}

// Covers reports whether an origin's identity is checked, or it has no sign-in.
func (w *Watcher) Covers(origin string) bool {
	return origin != "" && (origin == w.origin || len(w.Apps([]string{origin})) > 0)
}

// sitesAt returns the sites that count for any of the origins. With nil, it returns all.
func (w *Watcher) sitesAt(origins []string) []*site {
	w.mu.Lock()
	defer w.mu.Unlock()
	var found []*site
	for _, key := range slices.Sorted(maps.Keys(w.sites)) {
		if origins == nil || overlap(w.sites[key].origins, origins) {
			found = append(found, w.sites[key])
		}
	}
	return found
}

// Report is who the browser was last seen signed in as.
type Report struct {
	// Account is from the page of Options.URL, whose origin is Origin.
	Account, Origin string
	// Apps are the accounts by the apps' keys.
	Apps map[string]string
}

// Equal reports whether nobody has signed in or out between the two.
func (r Report) Equal(other Report) bool {
	return r.Account == other.Account && maps.Equal(r.Apps, other.Apps)
}

// Report reads no page.
func (w *Watcher) Report() Report {
	w.mu.Lock()
	defer w.mu.Unlock()
	apps := maps.Clone(w.accounts)
	delete(apps, "")
	return Report{Account: w.accounts[""], Origin: w.origin, Apps: apps}
}

// Accounts returns who was last seen signed in at the origins.
func (w *Watcher) Accounts(origins []string) []string {
	var accounts []string
	for _, s := range w.sitesAt(origins) {
		w.mu.Lock()
		accounts = append(accounts, w.accounts[s.key])
		w.mu.Unlock()
	}
	return accounts
}

// Changed is signalled when the Report has changed.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// Await names the origins at which a task waits for a sign-in. Their pages are read more often.
func (w *Watcher) Await(origins []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.awaited = origins
}

// Pause keeps Watch from reading while a task runs, which checks its own sites.
func (w *Watcher) Pause(paused bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.paused = paused
}

// Check reads who is signed in at the origins, and says why if that is nobody.
// Unless fresh is set, a reading from a moment ago will do.
func (w *Watcher) Check(ctx context.Context, origins []string, fresh bool) error {
	for _, s := range w.sitesAt(origins) {
		if err := w.check(ctx, s, fresh); err != nil {
			return err
		}
	}
	return nil
}

func (w *Watcher) check(ctx context.Context, s *site, fresh bool) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.closed {
		return fmt.Errorf("an administrator has just changed the app %s", s.title)
	}
	if fresh || !s.isRecent(ctx) {
		w.read(ctx, s)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if s.last.err != nil {
		return fmt.Errorf("%s: %w", s.title, s.last.err)
	}
	return nil
}

// Watch reads each page when it is due, until ctx ends. A slow site holds up no other.
func (w *Watcher) Watch(ctx context.Context) {
	var readers sync.WaitGroup
	defer readers.Wait()
	for {
		w.ReadDue(ctx, &readers)
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
	}
}

// ReadDue starts reading the pages that are due, in the group.
func (w *Watcher) ReadDue(ctx context.Context, readers *sync.WaitGroup) {
	w.mu.Lock()
	awaited := w.awaited
	paused := w.paused
	w.mu.Unlock()
	for _, s := range w.sitesAt(nil) {
		if paused || !s.busy.TryLock() {
			continue
		}
		readers.Go(func() {
			defer s.busy.Unlock()
			if !s.closed && s.isDue(ctx, overlap(s.origins, awaited)) {
				w.read(ctx, s)
			}
		})
	}
}

// read loads a site's page, and publishes what it shows. The site's busy must be held.
func (w *Watcher) read(ctx context.Context, s *site) {
	s.read(ctx)
	if ctx.Err() != nil {
		return
	}
	if w.options.ShowSignIn && !s.shown && errors.Is(s.last.err, browser.ErrSignedOut) {
		s.shown = w.options.Browser.Show(ctx, s.page.URL) == nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sites[s.key] != s {
		return
	}
	if s.last.err == nil {
		delete(w.troubles, s.key)
	} else if w.troubles[s.key] != s.last.err.Error() {
		w.troubles[s.key] = s.last.err.Error()
		w.options.Log.Warn("taking no tasks", "site", s.title, "reason", s.last.err)
	}
	if w.accounts[s.key] == s.last.account {
		return
	}
	w.accounts[s.key] = s.last.account
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
