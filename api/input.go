package api

import (
	"net/http"
	"net/url"
	"reflect"
)

// Input is an operation's input as it travels, whether it came by HTTP, MCP or NATS.
type Input struct {
	// Params holds the path, query and named header parameters.
	Params url.Values
	// Header is filled only for an operation that takes all headers.
	Header http.Header
	Body   []byte
}

// Place is where a parameter travels in an HTTP request.
type Place string

// The places, named as in OpenAPI and in the struct tags.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
)

// Parameter is an input field that is not part of the body.
type Parameter struct {
	Name     string
	Place    Place
	Required bool
	// Index finds the field in the input struct, as in reflect.Value.FieldByIndex.
	Index []int
}

// Parameters returns the input's path, query and header fields.
func (s *Spec) Parameters() []Parameter { return s.layout.parameters }

// RawFields returns the indexes of the input's fields that take the body and the headers as they came.
// Each is nil if the input has no such field.
func (s *Spec) RawFields() (body, headers []int) { return s.layout.rawBody, s.layout.allHeaders }

// layout is where each field of an input struct goes in a request.
type layout struct {
	parameters []Parameter
	hasJSON    bool
	rawBody    []int
	allHeaders []int
}

func layoutOf(input reflect.Type) layout {
	var found layout
	for _, field := range reflect.VisibleFields(input) {
		switch {
		case field.Anonymous || !field.IsExported():
			// VisibleFields lists an embedded struct's fields too.
		case field.Tag.Get("json") != "-":
			found.hasJSON = true
		case field.Tag.Get("body") == "raw":
			found.rawBody = field.Index
		case field.Tag.Get("header") == "*":
			found.allHeaders = field.Index
		default:
			for _, place := range []Place{InPath, InQuery, InHeader} {
				if name := field.Tag.Get(string(place)); name != "" {
					required := place == InPath || field.Tag.Get("required") == "true"
					found.parameters = append(found.parameters, Parameter{Name: name, Place: place, Required: required, Index: field.Index})
				}
			}
		}
	}
	return found
}
