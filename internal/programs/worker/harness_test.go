package worker_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/browsertest"
	"github.com/ambitworks/ambit/internal/programs/cli"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

// One loopback server plays all these sites, and the browser can look up no others.
const (
	home    = sampleerp.PublicOrigin
	partner = "https://partner.example.org"
	foreign = "https://foreign.example.net"
)

// asAmbit makes the test binary behave as the ambit command, so that a test can kill it.
const asAmbit = "RUN_AS_AMBIT"

var (
	chromium *browser.Browser
	profile  string
	site     *sampleerp.Site
	current  atomic.Pointer[office]
)

func TestMain(m *testing.M) {
	if os.Getenv(asAmbit) != "" {
		os.Exit(cli.Main())
	}
	ctx := context.Background()
	var err error
	site, err = sampleerp.ServeHTTPS(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().serve(w, r)
	}), "partner.example.org", "foreign.example.net")
	if err == nil {
		profile, err = os.MkdirTemp("", "ambit-test-profile-")
	}
	if err == nil {
		flags := slices.Concat(site.BrowserFlags, browsertest.FewProcesses(), []string{"remote-debugging-port=0"})
		chromium, err = browser.Open(ctx, browser.Options{Headless: true, Profile: profile, Flags: flags})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := ambittest.Main(m)
	chromium.Close()
	site.Close()
	_ = os.RemoveAll(profile)
	os.Exit(code)
}

// debuggingURL is where another process attaches to the browser.
func debuggingURL(t testing.TB) (url string) {
	ambittest.Eventually(t, "the debugging port", func() bool {
		announced, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, complete := strings.Cut(string(announced), "\n")
		url = "http://127.0.0.1:" + port
		return complete
	})
	return url
}

// office is a deployment, an ERP, and Mia, who is signed in to both and has a channel.
type office struct {
	*ambittest.Stack
	t       testing.TB
	erp     *sampleerp.ERP
	mia     *ambittest.Person
	channel *client.Client
	// channelID and token are Mia's channel and her worker's token.
	channelID uuid.UUID
	token     string

	pages    sync.Map // http.HandlerFunc by address, in front of the ERP
	requests sync.Map // true by address
}

func newOffice(t testing.TB) *office {
	t.Helper()
	o := &office{Stack: ambittest.Start(t), t: t, erp: sampleerp.New()}
	current.Store(o)
	o.mia = o.Employee("mia")
	o.channelID = ambittest.Call(t, o.Admin.Client, api.CreateChannel, api.NewChannel{Name: "Sales chat", AccountID: &o.mia.ID}).ID
	o.mintChannelToken()
	o.token = ambittest.Call(t, o.mia.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"}).Token
	o.offer("order", sampleerp.OrderRoute(home))
	o.signInAs("mia")
	return o
}

func (o *office) mintChannelToken() {
	o.channel = o.Client(ambittest.Call(o.t, o.mia.Client, api.MintChannelToken, api.ByID{ID: o.channelID}).Token)
}

func (o *office) signInAs(account string) {
	o.t.Helper()
	if err := site.SignIn(o.t.Context(), chromium, account); err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) serve(w http.ResponseWriter, r *http.Request) {
	address := "https://" + r.Host + r.URL.Path
	o.requests.Store(address, true)
	if page, ok := o.pages.Load(address); ok {
		page.(http.HandlerFunc)(w, r)
	} else {
		o.erp.ServeHTTP(w, r)
	}
}

func (o *office) handle(address string, handler http.HandlerFunc) string {
	o.pages.Store(address, handler)
	return address
}

func (o *office) publish(address, html string) string {
	return o.handle(address, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprint(w, `<!doctype html><html lang="en">`+html)
	})
}

// hold keeps back the next answer for address, which the ERP has already acted on, until release is called.
func (o *office) hold(address string) (reached <-chan struct{}, release func()) {
	arrived := make(chan struct{})
	held, release := context.WithCancel(o.t.Context())
	o.handle(address, func(w http.ResponseWriter, r *http.Request) {
		o.pages.Delete(address)
		o.erp.ServeHTTP(w, r)
		close(arrived)
		<-held.Done()
	})
	return arrived, release
}

func (o *office) requested(address string) bool {
	_, ok := o.requests.Load(address)
	return ok
}

// offer saves a route and grants it to Mia.
func (o *office) offer(key string, definition api.RouteDefinition) {
	ambittest.Call(o.t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: key, RouteDefinition: definition})
	ambittest.Call(o.t, o.Admin.Client, api.GrantRoute, api.AccountRoute{ID: o.mia.ID, Key: key})
}

func (o *office) workerOptions() worker.Options {
	return worker.Options{
		NATS: o.Config.NATSURL, Token: o.token, Browser: chromium, Log: slog.New(slog.NewTextHandler(o.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		IdentityURL: home + sampleerp.IdentityPath, IdentitySelector: sampleerp.IdentitySelector,
	}
}

// startWorker runs Mia's worker in this process, until stop is called or the test ends.
func (o *office) startWorker(tweaks ...func(*worker.Options)) (stop func()) {
	options := o.workerOptions()
	for _, tweak := range tweaks {
		tweak(&options)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- worker.Run(ctx, options) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			o.t.Errorf("the worker ended with: %v", err)
		}
	})
	o.t.Cleanup(stop)
	return stop
}

// queue sends a message on the channel and confirms its task.
func (o *office) queue(text string) uuid.UUID {
	o.t.Helper()
	task := ambittest.Call(o.t, o.channel, api.SendMessage, api.ChannelMessage{IdempotencyKey: rand.Text(), TaskRequest: api.TaskRequest{Text: text}})
	return ambittest.Call(o.t, o.mia.Client, api.ConfirmTask, api.ByID{ID: task.ID}).ID
}

// await waits for a task to have a status, and fails if it comes to rest in another.
func (o *office) await(id uuid.UUID, want api.TaskStatus) (task *api.Task) {
	o.t.Helper()
	ambittest.Eventually(o.t, "the task to be "+string(want), func() bool {
		task = ambittest.Call(o.t, o.mia.Client, api.GetTask, api.TaskWatch{ID: id})
		return task.Status == want || task.Status != api.TaskQueued && task.Status != api.TaskRunning
	})
	if task.Status != want {
		o.t.Fatalf("the task is %s (%s: %s), want %s", task.Status, task.Cause, task.Error, want)
	}
	return task
}

func (o *office) wantOrders(want int) {
	o.t.Helper()
	if got := o.erp.Orders(); len(got) != want {
		o.t.Fatalf("the ERP holds %+v, want %d orders", got, want)
	}
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("got %q, want it to say %q", got, want)
	}
}
