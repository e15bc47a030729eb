// Package source verifies a webhook delivery as its sender signs it, and reads
// from it what Ambit needs: the event's name, the payload, and how to tell a repeat.
package source

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
)

// Generic is the source type that has no signature: its URL carries the secret.
const Generic = "generic"

// The ways in which verification fails.
var (
	ErrSignature = errors.New("the signature is missing or does not match the webhook's secret")
	ErrTimestamp = errors.New("the signed timestamp is more than 300 seconds from the server's time")
)

// Request is a delivery as it was received.
type Request struct {
	Header    func(canonicalName string) string
	Body      []byte
	URLSecret string
}

// Delivery is what a verified request says.
type Delivery struct {
	Event   string
	Payload Payload
	// Identities are the keys by which a repeat is recognized: usually one, and none if the sender gave nothing to go by.
	// A sender that does not sign its delivery id gets two, one for the body and one for the id. The same
	// body under another id may then be a second event or a replay.
	Identities []string
	// Ping is set when the sender only tests the URL. Challenge must then be echoed.
	Ping      bool
	Challenge string
	// EmptyAnswer is set when the answer must have no body, because the sender would show it to a person.
	EmptyAnswer bool
}

// IsDispatch reports whether the payload is one of GitHub's dispatches, two of which can have
// exactly the same body. It goes by the signed body, since anyone can change the event's name.
func (d Delivery) IsDispatch() bool {
	top := membersOf(d.Payload.JSON)
	return top["client_payload"] != nil || top["workflow"] != nil && top["inputs"] != nil
}

// StopsAfterRefusals reports whether the sender turns a webhook off once a few deliveries in a row were refused.
func StopsAfterRefusals(sourceType string) bool { return sourceType == "gitlab" }

type sender struct {
	verify func(r Request, secret string, now time.Time) error
	read   func(r Request) Delivery
}

var senders = map[string]sender{
	"github":   {verifyGitHub, readGitHub},
	"gitea":    {verifyGitea, readGitea},
	"gitlab":   {verifyGitLab, readGitLab},
	"stripe":   {verifyStripe, readStripe},
	"slack":    {verifySlack, readSlack},
	"standard": {verifyStandard, readStandard},
	Generic:    {verifyGeneric, readGeneric},
}

// Types lists the source types, sorted.
func Types() []string { return slices.Sorted(maps.Keys(senders)) }

// Open verifies the received bytes against any of the secrets, and only then reads them.
func Open(sourceType string, r Request, secrets []string, now time.Time) (Delivery, error) {
	if sourceType == "slack" && isCertificateCheck(r) {
		return Delivery{Ping: true, EmptyAnswer: true}, nil
	}
	delivery, err := openSigned(sourceType, r, secrets, now)
	if err != nil && sourceType == "gitea" {
		// Gitea signs the JSON before it puts that in a form. The rest of the form is unsigned, and is not read.
		if form := formOf(r); form.Has("payload") {
			return openSigned(sourceType, r.withJSON(form.Get("payload")), secrets, now)
		}
	}
	return delivery, err
}

// withJSON returns the request as it would be with this body.
func (r Request) withJSON(body string) Request {
	return Request{Body: []byte(body), Header: func(name string) string {
		if name == "Content-Type" {
			return "application/json"
		}
		return r.Header(name)
	}}
}

// isCertificateCheck recognizes the request with which Slack tests a command's URL. Slack does not sign it.
func isCertificateCheck(r Request) bool {
	const maxBytes = 1 << 10
	return len(r.Body) <= maxBytes && formOf(r).Get("ssl_check") == "1"
}

func openSigned(sourceType string, r Request, secrets []string, now time.Time) (Delivery, error) {
	from, known := senders[sourceType]
	refusal := ErrSignature
	for _, secret := range secrets {
		if !known || secret == "" {
			continue
		}
		err := from.verify(r, secret, now)
		if err == nil {
			delivery := from.read(r)
			delivery.Event = printable(delivery.Event)
			return delivery, nil
		}
		if errors.Is(err, ErrTimestamp) {
			refusal = err
		}
	}
	return Delivery{}, refusal
}

func readGitHub(r Request) Delivery {
	event := r.Header("X-Github-Event")
	return Delivery{Event: event, Payload: formPayload(r), Identities: bodyAndID(r, r.Header("X-Github-Delivery")), Ping: event == "ping"}
}

func readGitea(r Request) Delivery {
	return Delivery{
		Event:      firstHeader(r, "X-Forgejo-Event", "X-Gitea-Event"),
		Payload:    formPayload(r),
		Identities: bodyAndID(r, firstHeader(r, "X-Forgejo-Delivery", "X-Gitea-Delivery")),
	}
}

func readGitLab(r Request) Delivery {
	id, _, _ := standardHeaders(r)
	return Delivery{
		Event:      r.Header("X-Gitlab-Event"),
		Payload:    NewPayload(r.Body),
		Identities: idOrBody(cmp.Or(id, r.Header("Idempotency-Key")), r),
	}
}

func readStripe(r Request) Delivery {
	payload := NewPayload(r.Body)
	top := membersOf(payload.JSON)
	return Delivery{Event: top.text("type"), Payload: payload, Identities: idOrBody(top.text("id"), r)}
}

func readSlack(r Request) Delivery {
	payload := formPayload(r)
	top := membersOf(payload.JSON)
	delivery := Delivery{Event: top.text("type"), Payload: payload, Identities: idOrBody(top.text("event_id"), r)}
	// Commands and interactions come as forms, and events as JSON.
	delivery.EmptyAnswer = isForm(r) && !rawJSON(r.Body).IsValid()
	switch {
	case delivery.Event == "url_verification":
		delivery.Ping = true
		delivery.Challenge = top.text("challenge")
	case delivery.Event == "event_callback":
		delivery.Event = membersOf(top["event"]).text("type")
	case top.text("command") != "":
		delivery.Event = "slash_command"
	}
	return delivery
}

func readStandard(r Request) Delivery {
	payload := NewPayload(r.Body)
	id, _, _ := standardHeaders(r)
	return Delivery{Event: membersOf(payload.JSON).text("type"), Payload: payload, Identities: idOrBody(id, r)}
}

func readGeneric(r Request) Delivery {
	delivery := Delivery{Event: r.Header("X-Event-Type"), Payload: NewPayload(r.Body)}
	if key := r.Header("Idempotency-Key"); key != "" {
		delivery.Identities = []string{"id:" + key}
	}
	return delivery
}

func idOrBody(id string, r Request) []string {
	if id == "" {
		return []string{bodyIdentity(r)}
	}
	return []string{"id:" + id}
}

func bodyAndID(r Request, id string) []string {
	if id == "" {
		return []string{bodyIdentity(r)}
	}
	return []string{bodyIdentity(r), "id:" + id}
}

func bodyIdentity(r Request) string {
	sum := sha256.Sum256(r.Body)
	return "body:" + string(sum[:])
}

func firstHeader(r Request, names ...string) string {
	for _, name := range names {
		if value := r.Header(name); value != "" {
			return value
		}
	}
	return ""
}

// printable makes a sender's event name safe to store as text and to show.
func printable(event string) string {
	event = strings.ToValidUTF8(event[:min(len(event), api.MaxEventNameBytes)], "")
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, event)
}

// members are the top-level members of a JSON object.
type members map[string]rawJSON

// membersOf yields no members for anything but an object.
func membersOf(value rawJSON) members {
	var top members
	_ = json.Unmarshal(value, &top)
	return top
}

// text yields "" for a member that is absent or not a string.
func (m members) text(name string) string {
	var value string
	_ = json.Unmarshal(m[name], &value)
	return value
}
