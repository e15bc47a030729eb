package source

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/slack-go/slack"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	stripe "github.com/stripe/stripe-go/v85/webhook"
	"pgregory.net/rapid"
)

const (
	secret  = "whsec_YW4gZXhhbXBsZSBrZXkgb2YgdGhpcnR5LXR3byBiLiE="
	oddBody = "{ \"id\":\"evt_1\",\t\"type\" : \"paid\", \"note\":\"\\u001B \\u0000 🎉\", \"n\":9007199254740993 }\n"
)

func mac(text string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(text))
	return fmt.Sprintf("%x", h.Sum(nil))
}

// signed signs as the sender does: with its own library where that can sign.
func signed(t testing.TB, sourceType, body string, at time.Time) (Request, http.Header) {
	t.Helper()
	header := http.Header{}
	stamp := strconv.FormatInt(at.Unix(), 10)
	request := Request{Header: header.Get, Body: []byte(body)}
	switch sourceType {
	case "github":
		header.Set("X-Hub-Signature-256", "sha256="+mac(body))
	case "gitea":
		header.Set("X-Gitea-Signature", mac(body))
	case "stripe":
		unsigned := &stripe.UnsignedPayload{Payload: request.Body, Secret: secret, Timestamp: at}
		header.Set("Stripe-Signature", stripe.GenerateTestSignedPayload(unsigned).Header)
	case "slack":
		header.Set("X-Slack-Request-Timestamp", stamp)
		header.Set("X-Slack-Signature", "v0="+mac("v0:"+stamp+":"+body))
	case "standard", "gitlab":
		signer, err := standard.NewWebhook(secret)
		if err != nil {
			t.Fatal(err)
		}
		signature, err := signer.Sign("msg_1", at, request.Body)
		if err != nil {
			t.Fatal(err)
		}
		header.Set("Webhook-Id", "msg_1")
		header.Set("Webhook-Timestamp", stamp)
		header.Set("Webhook-Signature", signature)
	case Generic:
		request.URLSecret = secret
	}
	return request, header
}

func open(t *testing.T, sourceType string, r Request) Delivery {
	t.Helper()
	delivery, err := Open(sourceType, r, []string{"the newer secret", secret}, time.Now())
	if err != nil {
		t.Fatalf("%s: %v", sourceType, err)
	}
	return delivery
}

func TestEverySenderIsVerifiedOverTheReceivedBytes(t *testing.T) {
	for _, sourceType := range Types() {
		request, _ := signed(t, sourceType, oddBody, time.Now())
		if got := open(t, sourceType, request).Payload; string(got.JSON) != oddBody {
			t.Errorf("%s: payload %s", sourceType, got.JSON)
		}
		if _, err := Open(sourceType, request, []string{NewSecret(sourceType), ""}, time.Now()); !errors.Is(err, ErrSignature) {
			t.Errorf("%s under another secret: %v", sourceType, err)
		}
		request.Body = bytes.TrimSpace(request.Body)
		request.URLSecret = ""
		if _, err := Open(sourceType, request, []string{secret}, time.Now()); !errors.Is(err, ErrSignature) {
			t.Errorf("%s altered: %v", sourceType, err)
		}
	}
}

// Slack's library cannot sign, so it vouches for the signer that these tests use.
func TestSlacksLibraryAgrees(t *testing.T) {
	request, header := signed(t, "slack", oddBody, time.Now())
	verifier, err := slack.NewSecretsVerifier(header, secret)
	if err != nil {
		t.Fatal(err)
	}
	_, err = verifier.Write(request.Body)
	if err = errors.Join(err, verifier.Ensure()); err != nil {
		t.Fatal(err)
	}
}

func TestTimestampsMayBe300SecondsOff(t *testing.T) {
	now := time.Now()
	for _, sourceType := range []string{"stripe", "slack", "standard", "gitlab"} {
		for off, want := range map[time.Duration]error{-301: ErrTimestamp, -300: nil, 300: nil, 301: ErrTimestamp} {
			request, _ := signed(t, sourceType, oddBody, now.Add(off*time.Second))
			if _, err := Open(sourceType, request, []string{secret, "other"}, now); !errors.Is(err, want) {
				t.Errorf("%s %d s off: %v", sourceType, off, err)
			}
		}
	}
}

func TestOtherSpellingsOfASignature(t *testing.T) {
	request, header := signed(t, "stripe", oddBody, time.Now())
	good := header.Get("Stripe-Signature")
	header.Set("Stripe-Signature", "v1=00,"+good+",v0=11")
	open(t, "stripe", request)
	header.Set("Stripe-Signature", strings.Replace(good, "v1=", "v0=", 1))
	if _, err := Open("stripe", request, []string{secret}, time.Now()); err == nil {
		t.Error("a v0 signature passed")
	}

	request, header = signed(t, "standard", oddBody, time.Now())
	header.Set("Webhook-Signature", "v1a,AAAA v1,AAAA "+header.Get("Webhook-Signature"))
	open(t, "standard", request)

	for sourceType, header := range map[string]http.Header{
		"gitea":  {"X-Forgejo-Signature": {mac(oddBody)}},
		"gitlab": {"X-Gitlab-Token": {secret}},
	} {
		open(t, sourceType, Request{Header: header.Get, Body: []byte(oddBody)})
	}
}

func TestWhatADeliverySays(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	for _, c := range []struct {
		sourceType, body          string
		header                    []string
		event, payload, challenge string
		ping                      bool
	}{
		{sourceType: "github", body: `{}`, header: []string{"X-GitHub-Event", "ping"}, event: "ping", payload: `{}`, ping: true},
		{sourceType: "github", body: "payload=" + url.QueryEscape(oddBody), header: []string{"Content-Type", form}, payload: oddBody},
		{sourceType: "gitea", body: `{"a":"b=c"}`, header: []string{"Content-Type", form}, payload: `{"a":"b=c"}`},
		{sourceType: "stripe", body: `{"type":"a\u0000b"}`, event: "ab"},
		{sourceType: "slack", body: `{"type":"url_verification","challenge":"c1"}`, event: "url_verification", ping: true, challenge: "c1"},
		{sourceType: "slack", body: `{"type":"event_callback","event":{"type":"app_mention"}}`, event: "app_mention"},
		{sourceType: "slack", body: "command=%2Forder&text=5+bolts", header: []string{"Content-Type", form}, event: "slash_command", payload: `{"command":"/order","text":"5 bolts"}`},
		{sourceType: Generic, body: "a=b", header: []string{"Content-Type", form}, payload: `"a=b"`},
	} {
		request, header := signed(t, c.sourceType, c.body, time.Now())
		if c.header != nil {
			header.Set(c.header[0], c.header[1])
		}
		got := open(t, c.sourceType, request)
		if got.Event != c.event || got.Ping != c.ping || got.Challenge != c.challenge || c.payload != "" && string(got.Payload.JSON) != c.payload {
			t.Errorf("%s %s: got %+v", c.sourceType, c.body, got)
		}
	}
}

func TestRepeatsAreToldAsEachSenderMarksThem(t *testing.T) {
	for _, c := range []struct {
		sourceType, header string
		ids, bodies        [2]string
		same               bool
	}{
		{"github", "X-GitHub-Delivery", [2]string{"a", "b"}, [2]string{"1", "1"}, true},
		{"github", "X-GitHub-Delivery", [2]string{"a", "a"}, [2]string{"1", "2"}, true},
		{"github", "X-GitHub-Delivery", [2]string{"a", "b"}, [2]string{"1", "2"}, false},
		{"gitea", "X-Gitea-Delivery", [2]string{"a", "b"}, [2]string{"1", "1"}, true},
		{"stripe", "X-None", [2]string{}, [2]string{`{"id":"e","pending":2}`, `{"id":"e","pending":1}`}, true},
		{"slack", "X-None", [2]string{}, [2]string{`{"event_id":"a"}`, `{"event_id":"b"}`}, false},
		{"standard", "X-None", [2]string{}, [2]string{"1", "2"}, true},
		{Generic, "Idempotency-Key", [2]string{"a", "a"}, [2]string{"1", "2"}, true},
		{Generic, "Idempotency-Key", [2]string{}, [2]string{"1", "1"}, false},
	} {
		var identities [2][]string
		for i := range identities {
			request, header := signed(t, c.sourceType, c.bodies[i], time.Now())
			header.Set(c.header, c.ids[i])
			identities[i] = open(t, c.sourceType, request).Identities
		}
		if same := slices.ContainsFunc(identities[0], func(id string) bool { return slices.Contains(identities[1], id) }); same != c.same {
			t.Errorf("%+v: same is %v", c, same)
		}
	}
}

func TestAPayloadLosesNothingAndFitsInAnAnswer(t *testing.T) {
	awkward := []string{"", `{"a":1,"a":2}`, `"\ud800"`, oddBody, strings.Repeat("\x01", 100_000), strings.Repeat("[", 9999) + strings.Repeat("]", 9999)}
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.OneOf(rapid.SampledFrom(awkward), rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(t, "body")
		payload := NewPayload([]byte(body))
		if _, err := json.Marshal([][]rawJSON{{payload.JSON}}); err != nil || !fits(payload.JSON, []byte(body)) {
			t.Fatalf("%d bytes became %d: %v", len(body), len(payload.JSON), err)
		}
		back := string(payload.JSON)
		if payload.Format != FormatJSON {
			back = members{"": payload.JSON}.text("")
		}
		if payload.Format == FormatBase64 {
			decoded, _ := base64.StdEncoding.DecodeString(back)
			back = string(decoded)
		}
		if back != body && "\uFEFF"+back != body {
			t.Fatalf("came back as %q", back)
		}
	})
}

func FuzzNoHeaderPassesWithoutTheSecret(f *testing.F) {
	for _, signature := range []string{"", "sha256=", "v0=", "v1,", "t=1,v1=", "t=,v1=,v1==", "v1,AAAA v1", mac("")} {
		f.Add(signature, "1700000000", []byte(oddBody))
	}
	f.Add(mac("{}"), "", []byte("payload=%7B%7D&ssl_check=1"))
	f.Fuzz(func(t *testing.T, signature, timestamp string, body []byte) {
		request := Request{Body: body, URLSecret: signature, Header: func(name string) string {
			if strings.HasSuffix(name, "Timestamp") {
				return timestamp
			}
			if name == "Content-Type" {
				return "application/x-www-form-urlencoded"
			}
			return signature
		}}
		for sourceType, from := range senders {
			delivery, err := Open(sourceType, request, []string{NewSecret(sourceType), ""}, time.Unix(1700000000, 0))
			// Slack's certificate check is answered unsigned, and stores nothing.
			if err == nil && (sourceType != "slack" || !delivery.Ping) {
				t.Errorf("%s accepted %q", sourceType, signature)
			}
			if payload := from.read(request).Payload; !payload.JSON.IsValid() {
				t.Errorf("%s made the payload %q", sourceType, payload.JSON)
			}
		}
	})
}
