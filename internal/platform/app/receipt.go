package app

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
)

// maxListed bounds the work on a huge body. It leaves room for the empty fields that make way for others.
const maxListed = 10 * api.MaxReceiptFields

// Fields lists what a request's query and body carry, for a receipt and within its limits.
// JSON is flattened to dotted names, a file is its name and size, and a secret's value is left out.
func Fields(r Request) []api.SentField {
	var l listing
	l.addAll("", r.query())
	body, kind := r.body()
	l.addAll("", body)
	switch text := string(r.Body); {
	case kind == namedFields || kind == jsonBatch:
	case kind == opaque && utf8.ValidString(text) && !strings.ContainsRune(text, 0) && !holdsSecret(cut(text)):
		l.fields = append(l.fields, api.SentField{Name: "body", Value: cut(text)})
	default:
		l.fields = append(l.fields, api.SentField{Name: "body", Value: fmt.Sprintf("%d bytes", len(text))})
	}
	return cutFields(l.fields, l.leftOut, api.MaxReceiptFields)
}

// listing collects fields until it has maxListed, and counts the rest.
type listing struct {
	fields  []api.SentField
	leftOut int
}

func (l *listing) addAll(prefix string, fields []field) {
	secretPair := labelsSecret(fields)
	for _, f := range fields {
		if len(l.fields) >= maxListed {
			l.leftOut++
			continue
		}
		name := cut(prefix + f.name)
		if isSecretName(f.name) || secretPair && strings.EqualFold(f.name, "value") {
			l.fields = append(l.fields, api.SentField{Name: name, Secret: true})
			continue
		}
		if f.children == nil {
			// A form often carries JSON in one field, and its secrets with it.
			inner, _ := parseJSON(f.value)
			f.children = inner.children
		}
		switch value := cut(f.value); {
		case f.children != nil:
			l.addAll(name+".", f.children)
		case holdsSecret(value):
			l.fields = append(l.fields, api.SentField{Name: name, Secret: true})
		default:
			l.fields = append(l.fields, api.SentField{Name: name, Value: value})
		}
	}
}

// cutFields keeps at most this many fields. Empty ones go first, and a last line counts all that went.
func cutFields(fields []api.SentField, leftOut, most int) []api.SentField {
	if leftOut == 0 && len(fields) <= most {
		return fields
	}
	total := len(fields) + leftOut
	kept := slices.DeleteFunc(slices.Clone(fields), func(f api.SentField) bool { return f.Value == "" })
	kept = kept[:min(len(kept), max(0, most-1))]
	return append(kept, moreFields(total-len(kept)))
}

func moreFields(count int) api.SentField {
	return api.SentField{Name: "…", Value: fmt.Sprintf("%d more", count)}
}

// cut returns valid text of at most api.MaxReceiptValue characters.
func cut(text string) string {
	characters := 0
	lastStart := 0
	for i := range text {
		if characters == api.MaxReceiptValue {
			text = text[:lastStart] + "…"
			break
		}
		characters++
		lastStart = i
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// CutReceipt fits a receipt, from whichever worker, to the limits on receipts and to this many bytes of JSON.
// Fields give way before requests do, and a last line counts what went.
func CutReceipt(receipt []api.SentRequest, maxBytes int) []api.SentRequest {
	count := min(len(receipt), api.MaxReceiptRequests)
	for fields := api.MaxReceiptFields; ; fields /= 2 {
		kept := cutRequests(receipt, count, fields)
		if encoded, err := api.Marshal(kept); err != nil || len(encoded) <= maxBytes || count <= 1 && fields == 0 {
			return kept
		}
		if fields == 0 {
			count /= 2
		}
	}
}

func cutRequests(receipt []api.SentRequest, count, fields int) []api.SentRequest {
	kept := slices.Clone(receipt[:count])
	for i := range kept {
		request := &kept[i]
		request.Method = cut(request.Method)
		request.URL = cut(request.URL)
		request.Error = cut(request.Error)
		request.Fields = slices.Clone(cutFields(request.Fields, 0, fields))
		for j, f := range request.Fields {
			// A worker that forgot to leave a secret out must not get it stored.
			if f.Secret || isSecretName(cut(f.Name)) {
				request.Fields[j] = api.SentField{Name: cut(f.Name), Secret: true}
			} else {
				request.Fields[j] = api.SentField{Name: cut(f.Name), Value: cut(f.Value)}
			}
		}
	}
	if count < len(receipt) {
		kept[count-1] = api.SentRequest{Step: receipt[count-1].Step, Method: "…", Error: fmt.Sprintf("%d more requests are not listed", len(receipt)-count+1)}
	}
	return kept
}
