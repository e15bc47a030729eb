package api

import (
	"encoding"
	"fmt"
	"net/http"
	"net/url"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal writes JSON as Ambit sends it. Bytes that are not UTF-8 are replaced rather than refused.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))
}

// Encode splits an input into its parameters, headers and body. Parameters with a zero value are left out.
func (op Op[In, Out]) Encode(in In) (Input, error) {
	source := reflect.ValueOf(in)
	raw := Input{Params: url.Values{}}
	for _, parameter := range op.layout.parameters {
		field := source.FieldByIndex(parameter.Index)
		if field.IsZero() {
			continue
		}
		value := reflect.Indirect(field).Interface()
		if marshaler, ok := value.(encoding.TextMarshaler); ok {
			text, err := marshaler.MarshalText()
			if err != nil {
				return raw, err
			}
			value = string(text)
		}
		raw.Params.Set(parameter.Name, fmt.Sprint(value))
	}
	if op.layout.allHeaders != nil {
		raw.Header, _ = reflect.TypeAssert[http.Header](source.FieldByIndex(op.layout.allHeaders))
	}
	var err error
	switch {
	case op.layout.rawBody != nil:
		raw.Body = source.FieldByIndex(op.layout.rawBody).Bytes()
	case op.layout.hasJSON:
		raw.Body, err = Marshal(in)
	}
	return raw, err
}

// DecodeOutput parses the body of a successful answer.
func (op Op[In, Out]) DecodeOutput(body []byte) (*Out, error) {
	out := new(Out)
	if file, ok := any(out).(*File); ok {
		file.Body = body
		return out, nil
	}
	if len(body) == 0 {
		return out, nil
	}
	if err := json.Unmarshal(body, out, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("read the answer to %s: %w", op.Name, err)
	}
	return out, nil
}

// DecodeError parses the body of a refusal. It returns nil if the body is not one of Ambit's problems.
func DecodeError(body []byte) *Error {
	var problem Error
	if json.Unmarshal(body, &problem) == nil && problem.Code != "" {
		return &problem
	}
	return nil
}
