package worker_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/devtools"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker/identity"
)

// watched is an identity page with a watcher, and no server.
type watched struct {
	*identity.Watcher
	*office
	loads atomic.Int32
}

// watch has answer serve each load of the page, counted from 1.
func watch(t *testing.T, answer func(w http.ResponseWriter, load int32)) *watched {
	w := &watched{office: &office{t: t, erp: sampleerp.New()}}
	current.Store(w.office)
	address := w.handle(partner+"/me", func(response http.ResponseWriter, _ *http.Request) { answer(response, w.loads.Add(1)) })
	var err error
	w.Watcher, err = identity.New(identity.Options{Browser: chromium, URL: address, Selector: "#me", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// idle is one round of an idle worker.
func (w *watched) idle() {
	var readers sync.WaitGroup
	w.ReadDue(w.t.Context(), &readers)
	readers.Wait()
}

func (w *watched) want(account string, loads int32) {
	w.t.Helper()
	if got := w.Report().Account; got != account || w.loads.Load() != loads {
		w.t.Fatalf("got account %q after %d loads, want %q after %d", got, w.loads.Load(), account, loads)
	}
}

// browse runs a script on the site, as the employee's own tab would.
func (w *watched) browse(script string) {
	tab, err := chromium.OpenTab(w.t.Context(), []string{partner})
	if err == nil {
		err = tab.Navigate(w.t.Context(), w.publish(partner+"/own", "<script>"+script+"</script>"), nil)
		tab.Close()
	}
	if err != nil {
		w.t.Fatal(err)
	}
}

func TestAnIdleWorkerLoadsTheIdentityPageOnlyAfterAChange(t *testing.T) {
	w := watch(t, func(w http.ResponseWriter, _ int32) {
		w.Header().Set("Set-Cookie", "visit="+rand.Text())
		_, _ = fmt.Fprint(w, `<p id=me></p><script>me.append(localStorage.user || 'mia'); setInterval(() => fetch('/poll'), 20)</script>`)
	})
	w.browse(`localStorage.clear()`)
	w.idle()
	w.requests.Clear()
	w.idle()
	w.want("mia", 1)

	// A cookie that changes with every visit is learnt once.
	for _, visit := range []string{"a", "b"} {
		w.browse(`document.cookie = 'visit=` + visit + `'`)
		w.idle()
		w.want("mia", 2)
	}
	w.browse(`localStorage.user = 'ben'`)
	w.idle()
	w.want("ben", 3)

	w.requests.Clear()
	w.browse(`localStorage.user = 'ben'`)
	if w.requested(partner + "/poll") {
		t.Error("the identity page goes on polling")
	}
}

func TestAnIdentityPageThatFailsIsTriedAgain(t *testing.T) {
	var down atomic.Bool
	w := watch(t, func(w http.ResponseWriter, load int32) {
		if load == 1 || down.Load() {
			http.Error(w, "Back soon", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprint(w, `<p id=me>mia</p><script></script>`)
	})
	check := func() error { return w.Check(t.Context(), []string{partner}, true) }
	if err := check(); err != nil {
		t.Fatal(err)
	}
	w.want("mia", 2)

	crashTabsAt(t, partner)
	if err := check(); err != nil {
		t.Fatal(err)
	}

	down.Store(true)
	if err := check(); !errors.Is(err, browser.ErrNoAnswer) {
		t.Fatalf("got %v, want ErrNoAnswer", err)
	} else {
		wantText(t, err.Error(), "the site answered 503")
	}
}

func crashTabsAt(t *testing.T, origin string) {
	conn, err := devtools.Attach(t.Context(), debuggingURL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	root := conn.Session("")
	find := func(ctx context.Context) *target.Info {
		tabs, _ := devtools.Call(ctx, root, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{}}})
		for _, tab := range tabs.TargetInfos {
			if strings.HasPrefix(tab.URL, origin) && tab.Type != "tab" {
				return tab
			}
		}
		return nil
	}
	tab := find(t.Context())
	if tab == nil {
		t.Fatal("no tab is at", origin)
	}
	attached, err := devtools.Call(t.Context(), root, target.AttachToTarget, target.AttachToTargetParams{TargetID: tab.TargetID, Flatten: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	devtools.Send(conn.Session(attached.SessionID), page.Crash, cdp.Empty{})
	ambittest.Eventually(t, "the crashed tab to be closed", func() bool { return find(t.Context()) == nil })
}
