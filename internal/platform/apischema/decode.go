package apischema

import (
	"bytes"
	"encoding"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ambitworks/ambit/api"
)

// Decode checks raw input against the operation's declaration and types it.
// Its refusals name the field and never repeat the value, which may be a secret.
func Decode[In, Out any](op api.Op[In, Out], raw api.Input) (*In, error) {
	in := new(In)
	if len(raw.Body) > op.MaxBody {
		return nil, BodyTooLarge(op.Spec)
	}
	schemas := schemasOf(op.Spec)
	target := reflect.ValueOf(in).Elem()
	if err := schemas.decodeParams(raw.Params, target); err != nil {
		return nil, err
	}
	rawBody, allHeaders := op.RawFields()
	if allHeaders != nil {
		target.FieldByIndex(allHeaders).Set(reflect.ValueOf(raw.Header))
	}
	if rawBody != nil {
		target.FieldByIndex(rawBody).SetBytes(raw.Body)
		return in, nil
	}
	return in, schemas.decodeBody(raw.Body, in)
}

// BodyTooLarge is the refusal of a body above the operation's limit.
func BodyTooLarge(spec *api.Spec) *api.Error {
	return api.TooLarge.Errorf("the body is above the limit of %d KiB", spec.MaxBody>>10)
}

func (s *schemas) decodeParams(given url.Values, target reflect.Value) error {
	for name, values := range given {
		known := slices.ContainsFunc(s.spec.Parameters(), func(p api.Parameter) bool { return p.Name == name })
		switch {
		case !known && !s.spec.Lenient:
			return api.Invalid(truncated(name), "unknown parameter")
		case known && len(values) > 1:
			return api.Invalid(name, "given more than once")
		}
	}
	for _, parameter := range s.spec.Parameters() {
		text := given.Get(parameter.Name)
		if text == "" {
			if parameter.Required {
				return api.Invalid(parameter.Name, "is required")
			}
			continue
		}
		value, err := parseParam(text, target.FieldByIndex(parameter.Index))
		if err != nil && parameter.Place == api.InPath {
			return api.NotFound.Errorf("nothing has this %s", parameter.Name)
		}
		if err != nil {
			return api.Invalid(parameter.Name, "%v", err)
		}
		if value != nil {
			if err := s.validate(s.parameters[parameter.Name], parameter.Name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// parseParam sets field from text. It returns the value to validate, or nil if the type has checked itself.
func parseParam(text string, field reflect.Value) (any, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New("must be UTF-8 text without NUL")
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	switch typed := field.Addr().Interface().(type) {
	case *time.Time:
		// An unescaped + in a query arrives as a space.
		if typed.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+"))) != nil {
			return nil, errors.New("must be an RFC 3339 time, such as 2027-01-31T09:00:00Z")
		}
		return nil, nil
	case encoding.TextUnmarshaler:
		return nil, typed.UnmarshalText([]byte(text))
	}
	switch {
	case field.CanInt():
		number, err := strconv.ParseInt(text, 10, field.Type().Bits())
		if err != nil {
			return nil, errors.New("must be a whole number")
		}
		field.SetInt(number)
		return number, nil
	case field.Kind() == reflect.Bool:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return nil, errors.New("must be true or false")
		}
		field.SetBool(truth)
		return truth, nil
	}
	field.SetString(text)
	return text, nil
}

func (s *schemas) decodeBody(body []byte, in any) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if len(body) == 0 {
		if s.body == nil {
			return nil
		}
		body = []byte("{}")
	}
	mend := jsontext.AllowInvalidUTF8(s.spec.MendText)
	// Parse into any rather than a map, since the library has a fast path only for any.
	var parsed any
	if err := json.Unmarshal(body, &parsed, mend); err != nil {
		return malformed(err)
	}
	tree, isObject := parsed.(map[string]any)
	if !isObject && parsed != nil {
		return errNotObject
	}
	if err := checkTree(tree, 1, s.spec.AllowNUL); err != nil {
		return err
	}
	if s.body != nil {
		if err := s.validate(s.body, "", tree); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(body, in, json.RejectUnknownMembers(!s.spec.Lenient), mend); err != nil {
		return malformed(err)
	}
	return nil
}

func (s *schemas) validate(schema *huma.Schema, name string, value any) error {
	var result huma.ValidateResult
	path := huma.NewPathBuffer(append(make([]byte, 0, 64), name...), len(name))
	huma.Validate(s.registry, schema, path, huma.ModeWriteToServer, value, &result)
	if len(result.Errors) == 0 {
		return nil
	}
	// An unknown key is usually a misspelling, and explains a missing one.
	first := max(0, slices.IndexFunc(result.Errors, func(err error) bool { return detailOf(err).Message == unexpectedKey }))
	detail := detailOf(result.Errors[first])
	if missing, ok := strings.CutPrefix(detail.Message, "expected required property "); ok {
		return api.Invalid(strings.TrimPrefix(detail.Location+"."+strings.TrimSuffix(missing, " to be present"), "."), "is required")
	}
	if detail.Message == unexpectedKey {
		return api.Invalid(truncated(detail.Location), "unknown key")
	}
	return api.Invalid(truncated(detail.Location), "%s", detail.Message)
}

const unexpectedKey = "unexpected property"

func detailOf(err error) *huma.ErrorDetail {
	detail, _ := errors.AsType[*huma.ErrorDetail](err)
	return detail
}

// checkTree refuses JSON that nests too deep, or that holds NUL, which PostgreSQL cannot store as text.
func checkTree(node any, depth int, allowNUL bool) error {
	if depth > api.MaxNesting {
		return api.InvalidRequest.Errorf("the body nests deeper than %d levels", api.MaxNesting)
	}
	switch node := node.(type) {
	case string:
		if !allowNUL && strings.ContainsRune(node, 0) {
			return api.InvalidRequest.Errorf(`text must not contain NUL (\u0000)`)
		}
	case []any:
		for _, item := range node {
			if err := checkTree(item, depth+1, allowNUL); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, item := range node {
			if strings.ContainsRune(key, 0) {
				return api.InvalidRequest.Errorf(`keys must not contain NUL (\u0000)`)
			}
			if err := checkTree(item, depth+1, allowNUL); err != nil {
				return err
			}
		}
	}
	return nil
}

var errNotObject = api.InvalidRequest.Errorf("the body must be a JSON object")

// malformed explains a JSON error by its place, since the library's own text quotes values.
func malformed(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field := truncated(strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), "."))
		switch {
		case field == "":
			return errNotObject
		case errors.Is(err, json.ErrUnknownName):
			return api.Invalid(field, "unknown key")
		}
		return api.Invalid(field, "is not a valid value for this field")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return api.Invalid(truncated(syntax.JSONPointer.LastToken()), "given more than once")
		}
		return api.InvalidRequest.Errorf("the body is not valid JSON in UTF-8, near byte %d", syntax.ByteOffset)
	}
	return api.InvalidRequest.Errorf("the body is not valid JSON")
}

// truncated shortens a name that the caller chose, so that it is fit for an error message.
func truncated(name string) string {
	const maxBytes = 100
	return strings.ToValidUTF8(name[:min(len(name), maxBytes)], "?")
}
