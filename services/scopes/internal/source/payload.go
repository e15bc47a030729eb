package source

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ambitworks/ambit/api"
)

type rawJSON = jsontext.Value

// How a payload's JSON stands for the body.
const (
	FormatJSON   = "json"   // the body itself
	FormatText   = "text"   // a string that holds the body
	FormatBase64 = "base64" // a string that holds the body in base64
)

const (
	// quotingSlack lets a short text grow by its escapes and still arrive as text.
	quotingSlack = 64 << 10
)

// Payload is a body as a JSON value, at most a third larger plus quotingSlack.
type Payload struct {
	Format string
	JSON   jsontext.Value
}

// NewPayload keeps JSON as it is and wraps anything else in a string, losing nothing.
func NewPayload(body []byte) Payload {
	if value := rawJSON(bytes.TrimPrefix(body, []byte("\uFEFF"))); value.IsValid() && !tooDeep(value) {
		return Payload{FormatJSON, value}
	}
	if quoted, err := jsontext.AppendQuote(nil, body); err == nil && fits(quoted, body) {
		return Payload{FormatText, quoted}
	}
	return Payload{FormatBase64, append(base64.StdEncoding.AppendEncode([]byte{'"'}, body), '"')}
}

// formPayload also understands the forms that GitHub, Gitea and Slack can send:
// JSON in a field named payload, or plain fields, which become an object.
func formPayload(r Request) Payload {
	plain := NewPayload(r.Body)
	if plain.Format == FormatJSON {
		return plain
	}
	form := formOf(r)
	if form == nil {
		return plain
	}
	if form.Has("payload") {
		return NewPayload([]byte(form.Get("payload")))
	}
	fields := make(map[string]any, len(form))
	for name, values := range form {
		fields[name] = values
		if len(values) == 1 {
			fields[name] = values[0]
		}
	}
	object, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil || !fits(object, r.Body) {
		return plain
	}
	return Payload{FormatJSON, object}
}

func isForm(r Request) bool {
	return strings.HasPrefix(strings.ToLower(r.Header("Content-Type")), "application/x-www-form-urlencoded")
}

// formOf returns nil for a body that is not a well-formed form.
func formOf(r Request) url.Values {
	if !isForm(r) {
		return nil
	}
	form, err := url.ParseQuery(string(r.Body))
	if err != nil {
		return nil
	}
	return form
}

func fits(encoded, body []byte) bool {
	return len(encoded) <= base64.StdEncoding.EncodedLen(len(body))+quotingSlack
}

func tooDeep(value rawJSON) bool {
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= api.MaxPayloadNesting {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for decoder.StackDepth() <= api.MaxPayloadNesting {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
