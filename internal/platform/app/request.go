package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Request is an HTTP request as a page sent it.
type Request struct {
	Method, URL, ContentType string
	Body                     []byte
}

// field is one named value of a query or a body, in the order in which it was sent.
type field struct {
	name string
	// value is the JSON text of an object or a list, whose members are the children.
	value    string
	children []field
	isList   bool
}

// bodyKind is what a body turned out to be.
type bodyKind int

const (
	namedFields bodyKind = iota // a form, a JSON object, or nothing
	jsonBatch                   // a JSON list
	opaque                      // a type that has no fields, such as XML or an image
	malformed                   // not what its type says
)

func (r Request) query() []field {
	address, _, _ := strings.Cut(r.URL, "#")
	_, query, _ := strings.Cut(address, "?")
	return parseForm(query)
}

func (r Request) body() ([]field, bodyKind) {
	if len(r.Body) == 0 {
		return nil, namedFields
	}
	// Pages send JSON under every type, often as plain text or as a form.
	if root, ok := parseJSON(string(r.Body)); ok {
		if root.isList {
			return root.children, jsonBatch
		}
		return root.children, namedFields
	}
	mediaType, _, _ := strings.Cut(strings.ToLower(r.ContentType), ";")
	switch mediaType = strings.TrimSpace(mediaType); {
	case mediaType == "application/x-www-form-urlencoded":
		return parseForm(string(r.Body)), namedFields
	case mediaType == "multipart/form-data":
		return r.parseMultipart()
	case strings.HasSuffix(mediaType, "json"):
		return nil, malformed
	default:
		return nil, opaque
	}
}

// parseForm keeps the order and the badly escaped pairs, both of which url.ParseQuery loses.
func parseForm(text string) []field {
	var fields []field
	for pair := range strings.SplitSeq(text, "&") {
		if pair != "" {
			name, value, _ := strings.Cut(pair, "=")
			fields = append(fields, field{name: unescapeForm(name), value: unescapeForm(value)})
		}
	}
	return fields
}

func unescapeForm(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// parseMultipart gives a file as its name and size.
func (r Request) parseMultipart() ([]field, bodyKind) {
	_, params, err := mime.ParseMediaType(r.ContentType)
	// The reader takes a body that is cut short for a whole one, so the closing boundary is looked for here.
	if err != nil || !bytes.Contains(r.Body, []byte("--"+params["boundary"]+"--")) {
		return nil, malformed
	}
	var fields []field
	parts := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return fields, namedFields
		}
		if err != nil {
			return fields, malformed
		}
		var value strings.Builder
		if name := part.FileName(); name == "" {
			_, err = io.Copy(&value, part)
		} else {
			var size int64
			size, err = io.Copy(io.Discard, part)
			fmt.Fprintf(&value, "%s (%d bytes)", name, size)
		}
		if err != nil {
			return fields, malformed
		}
		fields = append(fields, field{name: part.FormName(), value: value.String()})
	}
}

// parseJSON reads text that is one JSON object or list. A key that is given twice is kept twice.
func parseJSON(text string) (field, bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return field{}, false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := readJSON(decoder, text)
	if err != nil {
		return field{}, false
	}
	_, err = decoder.ReadToken()
	return root, errors.Is(err, io.EOF)
}

// readJSON reads the next value of text. The decoder bounds how deep it may nest.
func readJSON(decoder *jsontext.Decoder, text string) (field, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return field{}, err
	}
	if token.Kind() != '{' && token.Kind() != '[' {
		return field{value: token.String()}, nil
	}
	f := field{isList: token.Kind() == '['}
	start := decoder.InputOffset() - 1
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		name := strconv.Itoa(len(f.children))
		if !f.isList {
			key, err := decoder.ReadToken()
			if err != nil {
				return field{}, err
			}
			name = key.String()
		}
		child, err := readJSON(decoder, text)
		if err != nil {
			return field{}, err
		}
		child.name = name
		f.children = append(f.children, child)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return field{}, err
	}
	f.value = text[start:decoder.InputOffset()]
	return f, nil
}
