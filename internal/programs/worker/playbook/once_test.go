package playbook_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
)

// Chromium sends a request again when a connection that it has used before fails in one of these ways.
var lostAnswers = map[string]func(*site, http.ResponseWriter){
	"dropped at once": func(s *site, _ http.ResponseWriter) { s.CloseClientConnections() },
	"dropped late": func(s *site, _ http.ResponseWriter) {
		time.Sleep(200 * time.Millisecond)
		s.CloseClientConnections()
	},
	"408": func(_ *site, w http.ResponseWriter) { w.WriteHeader(http.StatusRequestTimeout) },
}

func TestAWriteReachesTheSiteOnce(t *testing.T) {
	// The first requests leave the browser with idle connections.
	const warm = `<script>later(30); later(31); later(32)</script>`
	pages := map[string]string{
		"form":  `<form method=post action=/lose><button name=n value=1>Save</button></form>`,
		"fetch": saveButton(`later(0); fetch('/lose', {method: 'POST', body: 'n=1'}).then(() => say('Saved')); later(1)`),
	}
	for _, protocol := range []string{"HTTP1", "HTTP2"} {
		for fault, lose := range lostAnswers {
			for sender, page := range pages {
				t.Run(fmt.Sprintf("%s %s %s", protocol, sender, fault), func(t *testing.T) {
					s := newSite(t, warm+page)
					s.HandleFunc("POST /lose", func(w http.ResponseWriter, r *http.Request) {
						s.store(r)
						lose(s, w)
					})
					s.EnableHTTP2 = protocol == "HTTP2"
					s.StartTLS()
					s.play(t, thenSave()...).wantFailure(t, "/lose")
					s.wantStored(t, "n=1")
				})
			}
		}
	}
}

func TestOtherWaysOfSendingAWriteTwice(t *testing.T) {
	for name, c := range map[string]struct {
		page  string
		steps steps
	}{
		"the page tries again": {
			page:  `<script>const send = () => fetch('/lose', {method: 'POST', body: 'n=1'})</script>` + saveButton(`send().catch(send).then(() => say('Saved'))`),
			steps: thenSave(),
		},
		"a redirect sends it on": {page: `<form method=post action=/moved><button name=n value=1>Save</button></form>`, steps: thenSave()},
		"a link writes":          {page: `<a href=/lose>Approve</a>`, steps: steps{commit("Approve")}},
		"a timer sends it":       {page: saveButton(`setTimeout(() => fetch('/lose', {method: 'POST', body: 'n=1'}), 100); say('Saved')`), steps: thenSave()},
		"a frame sends it": {
			page:  `<iframe srcdoc="<form method=post action=/lose><button name=n value=1>Save</button></form>"></iframe>`,
			steps: steps{{Do: api.StepClick, Role: "button", Name: "Save"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, `<script>later(30); later(31)</script>`+c.page)
			lose := func(_ http.ResponseWriter, r *http.Request) {
				s.store(r)
				s.CloseClientConnections()
			}
			s.HandleFunc("POST /lose", lose)
			s.HandleFunc("GET /lose", lose)
			s.Handle("POST /moved", http.RedirectHandler("/lose", http.StatusTemporaryRedirect))
			s.Start()
			s.play(t, c.steps...).wantFailure(t, "answer was lost")
			s.mu.Lock()
			defer s.mu.Unlock()
			if len(s.stored) != 1 {
				t.Errorf("the site got %q, want one request", s.stored)
			}
		})
	}
}
