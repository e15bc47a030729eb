package scopes_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	stripe "github.com/stripe/stripe-go/v85/webhook"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const oddBody = "{ \"id\":\"evt_1\",\t\"type\" : \"paid\", \"note\":\"\\u001B \\u0000 🎉\", \"n\":9007199254740993, \"f\":1.10 }"

func (f *fixture) addWebhook(sourceType string) *api.WebhookWithSecret {
	f.t.Helper()
	f.widen(api.Widening{AddWebhookSourceTypes: api.SourceTypes, WebhookMax: new(20)})
	return ambittest.Call(f.t, f.owner.Client, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: sourceType, Queue: "work"})
}

// signAs signs with the sender's own library where that can sign.
func signAs(t *testing.T, webhook *api.WebhookWithSecret, body string) api.Delivery {
	t.Helper()
	header := http.Header{"Idempotency-Key": {"one"}}
	secret := webhook.Secret
	now := time.Now()
	stamp := strconv.FormatInt(now.Unix(), 10)
	switch webhook.SourceType {
	case "github":
		header.Set("X-Hub-Signature-256", "sha256="+hexMAC(secret, body))
	case "gitea":
		header.Set("X-Gitea-Signature", hexMAC(secret, body))
	case "stripe":
		header.Set("Stripe-Signature", stripe.GenerateTestSignedPayload(&stripe.UnsignedPayload{Payload: []byte(body), Secret: secret}).Header)
	case "slack":
		header.Set("X-Slack-Request-Timestamp", stamp)
		header.Set("X-Slack-Signature", "v0="+hexMAC(secret, "v0:"+stamp+":"+body))
	case "standard", "gitlab":
		signer, err := standard.NewWebhook(secret)
		equal(t, "signer", err, nil)
		signature, err := signer.Sign("msg_1", now, []byte(body))
		equal(t, "signature", err, nil)
		header = http.Header{"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {stamp}, "Webhook-Signature": {signature}}
	}
	_, hook, _ := strings.Cut(webhook.IngestURL, api.IngestPath)
	return api.Delivery{Hook: hook, Header: header, Body: []byte(body)}
}

func TestEachSendersDeliveryBecomesOneUnchangedTodo(t *testing.T) {
	f := startFixture(t)
	for _, sourceType := range api.SourceTypes {
		delivery := signAs(t, f.addWebhook(sourceType), oddBody)
		forged := delivery
		refusal := api.Unauthenticated
		if forged.Body = []byte(oddBody + " "); sourceType == "generic" {
			forged.Hook, _, _ = strings.Cut(delivery.Hook, "_")
			refusal = api.NotFound
		}
		f.refuse(refusal, forged)
		first := f.send(delivery)
		todo := f.claimOne()
		equal(t, sourceType, string(todo.Payload), `{"id":"evt_1","type":"paid","note":"\u001B \u0000 🎉","n":9007199254740993,"f":1.10}`)
		ambittest.Call(t, f.agent, api.CompleteTodo, api.TodoCompletion{TodoLease: leaseOf(todo)})
		equal(t, "first", first.DeliveryOutcome, api.DeliveryOutcome{Outcome: "queued", TodoID: &todo.ID})
		equal(t, "repeat", f.send(delivery).DeliveryOutcome, api.DeliveryOutcome{Outcome: "queued", TodoID: &todo.ID, Duplicate: true})
	}
	equal(t, "stored", f.count("scopes.deliveries")+len(f.held()), len(api.SourceTypes))
}

func TestWhatMakesNoTodo(t *testing.T) {
	f := startFixture(t)
	ping := f.signed("", `{"zen":"hello"}`)
	ping.Header.Set("X-GitHub-Event", "ping")
	equal(t, "ping", f.send(ping).Outcome, api.DeliveryPing)
	slack := f.addWebhook("slack")
	equal(t, "challenge", f.send(signAs(t, slack, `{"type":"url_verification","challenge":"c1"}`)).Challenge, "c1")

	zipped := f.signed("", "\x1f\x8b")
	aimed := signAs(t, slack, "{}")
	zipped.Header.Set("Content-Encoding", "gzip")
	aimed.Queue = "work"
	f.refuse(api.UnsupportedEncoding, zipped)
	f.refuse(api.InvalidRequest, aimed)
	f.refuse(api.InvalidRequest, f.signed("quarantine", "{}"))
	f.refuse(api.TooLarge, f.signed("", strings.Repeat("x", api.MaxDeliveryBytes+1)))
	f.refuse(api.NotFound, api.Delivery{Hook: "nothing"})
	equal(t, "stored", f.count("scopes.deliveries")+len(f.held()), 0)
}

func TestAFormIsVerifiedAndThenDecoded(t *testing.T) {
	f := startFixture(t)
	delivery := f.signed("", "payload="+url.QueryEscape(`{"title":"a & b"}`))
	delivery.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	f.send(delivery)
	equal(t, "payload", string(f.claimOne().Payload), `{"title":"a & b"}`)
}

func TestAGenericWebhookRotatesItsURL(t *testing.T) {
	f := startFixture(t)
	before := f.addWebhook("generic")
	after := ambittest.Call(t, f.owner.Client, api.RotateWebhook, api.WebhookRotation{ID: before.ID, OverlapSeconds: new(0)})
	f.refuse(api.NotFound, signAs(t, before, ""))
	keyless := signAs(t, after, "plain words")
	keyless.Header = nil
	f.send(keyless)
	equal(t, "without a key nothing is a repeat", f.send(keyless).Duplicate, false)
	equal(t, "payload", f.claimOne().TodoPayload, api.TodoPayload{Payload: []byte(`"plain words"`), PayloadFormat: "text"})
	equal(t, "the URL later", ambittest.Call(t, f.owner.Client, api.GetWebhook, api.WebhookID{ID: before.ID}).IngestURL, "")
}

func TestConcurrentRepeatsMakeOneTodo(t *testing.T) {
	f := startFixture(t)
	f.stack.AddReplica(api.Scopes)
	var fresh atomic.Int32
	together(t, 80, nil, func(i int) error {
		receipt, err := client.Call(t.Context(), f.stack.Client(""), api.Deliver, f.signed("", strconv.Itoa(i%5)))
		if err == nil && !receipt.Duplicate {
			fresh.Add(1)
		}
		return err
	})
	equal(t, "first deliveries and todos", []int{int(fresh.Load()), len(f.todos(""))}, []int{5, 5})
}

func TestClaimsAreCappedByBytes(t *testing.T) {
	f := startFixture(t)
	for _, filler := range "abcd" {
		f.deliver(strings.Repeat(string(filler), api.MaxClaimBytes/3))
	}
	equal(t, "in the first claim", len(f.claim(api.TodoClaim{Max: 100})), 2)
	equal(t, "in the second", len(f.claim(api.TodoClaim{Max: 100})), 2)
	for i := range 4 {
		f.deliver(strings.Repeat(string(rune(i)), api.MaxDeliveryBytes))
	}
	together(t, 4, nil, func(int) error {
		claimed, err := client.Call(t.Context(), f.agent, api.ClaimTodos, api.TodoClaim{Queue: "work", Max: 100})
		if err == nil && (len(claimed.Items) != 1 || claimed.Items[0].PayloadFormat != "base64") {
			return fmt.Errorf("%d of the largest payloads in one claim", len(claimed.Items))
		}
		return err
	})
}
