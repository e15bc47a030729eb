package playbook_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/browsertest"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook"
)

var chromium *browser.Browser

func TestMain(m *testing.M) {
	var err error
	// The last flag is for the test servers' own certificates.
	chromium, err = browser.Open(context.Background(), browser.Options{Headless: true, Flags: append(browsertest.OneRenderer(), "ignore-certificate-errors")})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	chromium.Close()
	os.Exit(code)
}

// prelude is on every page. save posts a text, and shows "Saved" or "Refused" once that is answered.
const prelude = `<!doctype html><link rel=icon href="data:,"><script>
const later = (ms) => fetch('/wait?ms=' + ms);
const say = (text) => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));
const post = (body, query = '') => fetch('/store?' + query, {method: 'POST', body});
const save = (body, query) => post(body, query).then((answer) => say(answer.ok ? 'Saved' : 'Refused'));
</script><body>`

// site serves one page, and keeps the bodies that are posted to it.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu     sync.Mutex
	stored []string
}

// newSite returns a site that is not started yet.
func newSite(t testing.TB, page string) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.Server = httptest.NewUnstartedServer(s.ServeMux)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	s.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, prelude+page)
	})
	s.HandleFunc("GET /wait", func(_ http.ResponseWriter, r *http.Request) { wait(r) })
	// The query chooses the answer: its delay, its status, and its body as JSON or HTML.
	s.HandleFunc("POST /store", func(w http.ResponseWriter, r *http.Request) {
		s.store(r)
		wait(r)
		query := r.URL.Query()
		w.Header().Set("Content-Type", "text/html")
		if query.Has("json") {
			w.Header().Set("Content-Type", "application/json")
		}
		if status, err := strconv.Atoi(query.Get("status")); err == nil {
			w.WriteHeader(status)
		}
		_, _ = io.WriteString(w, query.Get("json")+query.Get("html"))
	})
	return s
}

func wait(r *http.Request) {
	delay, _ := strconv.Atoi(r.URL.Query().Get("ms"))
	select {
	case <-time.After(time.Duration(delay) * time.Millisecond):
	case <-r.Context().Done():
	}
}

func (s *site) store(r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored = append(s.stored, string(body))
}

func (s *site) wantStored(t testing.TB, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.stored, want) {
		t.Errorf("the site stored %q, want %q", s.stored, want)
	}
}

// result is how a run ended.
type result struct {
	output    map[string]string
	err       error
	announced []int
	// made are the writes that were shown to have gone through, and note is a stop step's.
	made    []api.StepPlace
	note    string
	receipt []api.SentRequest
	store   store
}

func (s *site) openTab(t testing.TB) *browser.Tab {
	t.Helper()
	tab, err := chromium.OpenTab(t.Context(), []string{s.URL})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tab.Close)
	return tab
}

// play opens the site's page, and plays the steps there.
func (s *site) play(t testing.TB, steps ...api.Step) (r result) {
	t.Helper()
	tab := s.openTab(t)
	announce := func(_ context.Context, write playbook.Write) (browser.Permit, error) {
		r.announced = append(r.announced, write.Step)
		r.noteMade(write.Made)
		return func() error { return nil }, nil
	}
	job := playbook.Job{Steps: append([]api.Step{{Do: api.StepNavigate, URL: s.URL}}, steps...)}
	played, err := playbook.Play(t.Context(), tab, job, announce, &r.store)
	r.output = played.Output
	r.err = err
	r.note = played.Note
	r.noteMade(played.Made)
	r.receipt = tab.Receipt()
	return r
}

func (r *result) noteMade(place *api.StepPlace) {
	if place != nil {
		r.made = append(r.made, *place)
	}
}

// wantFailure checks that the run failed with these words or, if there are none, that it succeeded.
func (r result) wantFailure(t testing.TB, words string) {
	t.Helper()
	switch {
	case words == "" && r.err != nil:
		t.Errorf("it failed: %v", r.err)
	case words != "" && (r.err == nil || !strings.Contains(r.err.Error(), words)):
		t.Errorf("it ended with %v, want a failure that says %q", r.err, words)
	}
}

// scenario is a page, a playbook for it, and what must come of that.
type scenario struct {
	page   string
	steps  steps
	stored texts
	output map[string]string
	// failure is part of the reason, if the run must fail.
	failure string
}

type (
	steps = []api.Step
	texts = []string
)

func playAll(t *testing.T, scenarios map[string]scenario) {
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		t.Run(name, func(t *testing.T) {
			c := scenarios[name]
			s := newSite(t, c.page)
			s.Start()
			r := s.play(t, c.steps...)
			r.wantFailure(t, c.failure)
			s.wantStored(t, c.stored...)
			if !maps.Equal(r.output, c.output) {
				t.Errorf("it read %v, want %v", r.output, c.output)
			}
		})
	}
}

func fill(name, text string) api.Step {
	return api.Step{Do: api.StepType, Name: name, Text: text, Repeatable: true}
}

func choose(name, option string) api.Step {
	return api.Step{Do: api.StepSelect, Name: name, Option: option, Repeatable: true}
}

func tick(name string, checked bool) api.Step {
	return api.Step{Do: api.StepCheck, Name: name, Checked: &checked, Repeatable: true}
}

// touch is a click that changes no record, and commit one that does.
func touch(name string) api.Step  { return api.Step{Do: api.StepClick, Name: name, Repeatable: true} }
func commit(name string) api.Step { return api.Step{Do: api.StepClick, Name: name} }

func press(key string) api.Step   { return api.Step{Do: api.StepPress, Key: key, Repeatable: true} }
func expect(text string) api.Step { return api.Step{Do: api.StepExpect, Text: text} }

func read(selector string) api.Step { return api.Step{Do: api.StepRead, Selector: selector, As: "it"} }

// inVain shortens the wait of a step that must not pass.
func inVain(step api.Step) api.Step {
	step.TimeoutSeconds = 1
	return step
}

// thenSave ends a playbook in the usual way.
func thenSave(first ...api.Step) steps { return append(first, commit("Save"), expect("Saved")) }
