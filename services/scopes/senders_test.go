package scopes_test

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const formType = "application/x-www-form-urlencoded"

func sharedFixture(t *testing.T) *fixture {
	t.Helper()
	s := ambittest.Shared(t)
	return newFixture(t, s, s.NewEmployee(), "triage")
}

func (f *fixture) underID(id, queue, body string) api.Delivery {
	delivery := f.signed(queue, body)
	delivery.Header.Set("X-Github-Delivery", id)
	return delivery
}

func (f *fixture) release(held api.HeldDelivery) *api.DeliveryOutcome {
	f.t.Helper()
	return ambittest.Call(f.t, f.owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: held.ID})
}

func TestEachDispatchIsATodoThoughItsBodyIsTheSame(t *testing.T) {
	f := sharedFixture(t)
	for _, body := range []string{`{"action":"nightly","branch":"main","client_payload":null}`, `{"workflow":"ci.yml","ref":"main","inputs":null}`} {
		before := len(f.todos(""))
		// Four events, each delivered three times, all at once.
		together(t, 12, nil, func(i int) error {
			_, err := client.Call(t.Context(), f.stack.Client(""), api.Deliver, f.underID(body+strconv.Itoa(i%4), "", body))
			return err
		})
		equal(t, "new todos and held deliveries", []int{len(f.todos("")) - before, len(f.held())}, []int{4, 0})
	}
}

func TestAKnownBodyUnderANewIDIsHeld(t *testing.T) {
	f := sharedFixture(t)
	const body = `{"action":"started"}`
	first := f.send(f.underID("1", "", body))
	again := f.underID("2", "", body)
	again.Header.Set("X-Github-Event", "repository_dispatch")
	equal(t, "under a new id", f.send(again).DeliveryOutcome, api.DeliveryOutcome{Outcome: api.DeliveryQuarantined})
	equal(t, "its redelivery", f.send(again).DeliveryOutcome, api.DeliveryOutcome{Outcome: api.DeliveryQuarantined, Duplicate: true})
	equal(t, "the first one's redelivery", f.send(f.underID("1", "", body)).TodoID, first.TodoID)
	equal(t, "without an id", f.send(f.underID("", "", body)).TodoID, first.TodoID)
	equal(t, "held", len(f.held()), 1)
	equal(t, "reason", f.held()[0].Reason, api.HeldAsReplay)

	second := f.release(f.held()[0])
	equal(t, "after its release", f.send(again).DeliveryOutcome, api.DeliveryOutcome{Outcome: api.DeliveryQueued, TodoID: second.TodoID, Duplicate: true})
	equal(t, "todos", len(f.todos("")), 2)
}

func TestAHeldDeliveryIsNotLostToAnotherWithItsBody(t *testing.T) {
	f := sharedFixture(t)
	const body = `{"client_payload":{}}`
	f.refuse(api.NotGranted, f.underID("1", "extra", body))
	f.refuse(api.NotGranted, f.underID("2", "extra", body))
	f.widen(api.Widening{AddWebhookQueues: []string{"extra"}})
	f.send(f.underID("3", "extra", body))
	for _, held := range f.held() {
		equal(t, "a duplicate", f.release(held).Duplicate, false)
	}
	equal(t, "todos", len(f.todos("")), 3)
}

func TestGiteaSignsTheJSONOfAForm(t *testing.T) {
	f := sharedFixture(t)
	const payload = `{"title":"a & b+c"}`
	delivery := signAs(t, f.addWebhook("gitea"), payload)
	delivery.Header.Set("Content-Type", formType)
	delivery.Header.Set("X-Gitea-Delivery", "1")

	delivery.Body = []byte("payload=" + url.QueryEscape(payload+" "))
	f.refuse(api.Unauthenticated, delivery)
	// This is JSON as well as a form, and only its field is signed.
	delivery.Body = []byte(`{"unsigned":"&payload=` + url.QueryEscape(payload) + `&"}`)
	f.send(delivery)
	equal(t, "payload", string(f.claimOne().Payload), payload)
	delivery.Body = []byte("payload=" + url.QueryEscape(payload))
	equal(t, "a repeat", f.send(delivery).Duplicate, true)
	delivery.Header.Set("X-Gitea-Delivery", "2")
	equal(t, "under a new id", f.send(delivery).Outcome, api.DeliveryQuarantined)
}

func TestSlackIsAnsweredWithNothingToShow(t *testing.T) {
	f := sharedFixture(t)
	slack := f.addWebhook("slack")
	post := func(delivery api.Delivery, contentType string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, slack.IngestURL, bytes.NewReader(delivery.Body))
		equal(t, "request", err, nil)
		request.Header = delivery.Header
		request.Header.Set("Content-Type", contentType)
		response, err := f.agent.HTTP.Do(request)
		equal(t, "response", err, nil)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return strconv.Itoa(response.StatusCode) + " " + response.Header.Get("Content-Type") + string(body[:min(len(body), 1)])
	}
	unsigned := func(body string) api.Delivery { return api.Delivery{Header: http.Header{}, Body: []byte(body)} }

	equal(t, "command", post(signAs(t, slack, "command=%2Forder&text=bolts"), formType), "200 ")
	equal(t, "interaction", post(signAs(t, slack, "payload="+url.QueryEscape(`{"type":"view_submission"}`)), formType), "200 ")
	equal(t, "event", post(signAs(t, slack, `{"type":"event_callback","event_id":"e1"}`), "application/json"), "202 application/json{")
	equal(t, "certificate check", post(unsigned("ssl_check=1&token=x&command=%2Forder"), formType), "200 ")
	equal(t, "unsigned command", post(unsigned("command=%2Forder"), formType), "401 application/problem+json{")
	equal(t, "todos", len(f.todos("")), 3)
}

func TestSvixIsAStandardSender(t *testing.T) {
	f := sharedFixture(t)
	standard := signAs(t, f.addWebhook("standard"), `{"type":"email.sent"}`)
	svix := api.Delivery{Hook: standard.Hook, Body: standard.Body, Header: http.Header{}}
	for name, values := range standard.Header {
		svix.Header[strings.Replace(name, "Webhook", "Svix", 1)] = values
	}
	f.send(svix)
	equal(t, "event", f.claimOne().Event, "email.sent")
	equal(t, "under the other names", f.send(standard).Duplicate, true)
	// An id that was not signed must not make a replay look new.
	svix.Header.Set("Webhook-Id", "another")
	f.refuse(api.Unauthenticated, svix)
}

func TestGitLabIsNotRefusedWhatIsHeld(t *testing.T) {
	f := sharedFixture(t)
	gitlab := f.addWebhook("gitlab")
	ambittest.Call(t, f.owner.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "triage"})
	equal(t, "GitLab", f.send(signAs(t, gitlab, "{}")).Outcome, api.DeliveryQuarantined)
	f.refuse(api.NotGranted, f.signed("", "{}"))
	equal(t, "held", len(f.held()), 2)
}
