package api

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// Code is the stable name of a refusal, which is an answer with a status of 400 or above.
// It is an error itself, so
// errors.Is(err, api.NotFound) holds on both sides of the wire.
type Code string

// CodeInfo is what the reference says of a Code.
type CodeInfo struct {
	Status  int
	Meaning string
}

var codes = map[Code]CodeInfo{}

func defineCode(name string, status int, meaning string) Code {
	codes[Code(name)] = CodeInfo{status, meaning}
	return Code(name)
}

// The refusals that are not particular to one operation.
var (
	InvalidRequest   = defineCode("invalid_request", 400, "The input is malformed, has an unknown key or breaks a rule.")
	Unauthenticated  = defineCode("unauthenticated", 401, "The credential is missing, wrong, expired or revoked.")
	Forbidden        = defineCode("forbidden", 403, "The credential may not do this.")
	NotFound         = defineCode("not_found", 404, "No such object exists, or it is someone else's.")
	MethodNotAllowed = defineCode("method_not_allowed", 405, "The path exists, but not with this method.")
	Conflict         = defineCode("conflict", 409, "The object's current state does not allow this.")
	TooLarge         = defineCode("too_large", 413, "The request is above a size limit.")
	RateLimited      = defineCode("rate_limited", 429, "Too much is being asked; try again later.")
	Internal         = defineCode("internal", 500, "Ambit failed. The cause is in the server's log.")
	Unavailable      = defineCode("unavailable", 503, "A service or the database did not answer in time. A change may or may not have been stored.")
)

// Codes returns every code, in alphabetical order.
func Codes() []Code { return slices.Sorted(maps.Keys(codes)) }

// Info returns the code's HTTP status and meaning.
func (c Code) Info() CodeInfo { return codes[c] }

func (c Code) Error() string { return string(c) }

// Errorf returns a refusal whose detail is shown to the caller, so it must hold no secret.
func (c Code) Errorf(format string, args ...any) *Error {
	status := codes[c].Status
	return &Error{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: c, Detail: fmt.Sprintf(format, args...)}
}

// Invalid refuses one field of the input, naming it.
func Invalid(field, format string, args ...any) *Error {
	err := InvalidRequest.Errorf("%s: %s", field, fmt.Sprintf(format, args...))
	err.Field = field
	return err
}

// Error is an RFC 9457 problem, the same over HTTP and NATS.
type Error struct {
	Type       string         `json:"type"`
	Title      string         `json:"title"`
	Status     int            `json:"status"`
	Code       Code           `json:"code" doc:"The stable name of the refusal."`
	Detail     string         `json:"detail" doc:"What went wrong, for a person to read."`
	Field      string         `json:"field,omitzero" doc:"The input field at fault."`
	RetryAfter int            `json:"retry_after,omitzero" doc:"Seconds to wait before trying again."`
	Details    map[string]any `json:"details,omitzero" doc:"Facts that are particular to the code."`
}

func (e *Error) Error() string { return e.Detail + " (" + string(e.Code) + ")" }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// With adds a fact to the problem's details.
func (e *Error) With(key string, value any) *Error {
	if e.Details == nil {
		e.Details = map[string]any{}
	}
	e.Details[key] = value
	return e
}

// After tells the caller how many seconds to wait before trying again.
func (e *Error) After(seconds int) *Error {
	e.RetryAfter = seconds
	return e
}

// AsError returns the refusal that err holds, or nil if it is some other failure.
func AsError(err error) *Error {
	if problem, ok := errors.AsType[*Error](err); ok {
		return problem
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code.Errorf("%s", code.Info().Meaning)
	}
	return nil
}
