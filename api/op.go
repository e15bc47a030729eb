// Package api declares what programs can ask of Ambit: each operation with its input and
// output types, the error codes and the limits. Package client performs the operations.
//
// Each operation is declared once. Its HTTP route, OpenAPI entry, permission check,
// MCP tool and reference page are all derived from that declaration.
//
// A browser worker speaks NATS instead of HTTP. Its operations are those whose names
// begin "worker.", such as [WorkerHeartbeat].
package api

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Service names one of the five parts of a deployment.
type Service string

// The services.
const (
	Gateway       Service = "gateway"
	Authz         Service = "authz"
	AgentBus      Service = "agentbus"
	BrowserGrants Service = "browser-grants"
	Scopes        Service = "scopes"
)

// Spec describes an operation.
//
// Its input is one flat struct. Fields with a JSON name make up the body and
// take huma's validation tags; omitzero makes one optional. Fields tagged
// json:"-" come from elsewhere: path:"name", query:"name", header:"Name",
// header:"*" (an http.Header) or body:"raw" (a []byte, left unparsed).
type Spec struct {
	// Name is unique, as in "account.create". A worker's verb is the part after "worker.".
	Name string
	// Service handles the operation.
	Service Service
	// Method and Path are the HTTP route. A worker's verb has none, since it is sent over NATS.
	Method, Path string
	// Status is the HTTP status of a success. The default is 200, or 204 for an Empty output.
	Status int
	// Summary is one line; Description adds what a person or a model needs to use it rightly.
	Summary, Description string

	// Callers are the kinds of credential that may call.
	Callers Kind
	// Permission is required of a sign-in or a personal token. An operation that
	// people can call must have one, if only AnyAccount.
	Permission Permission
	// OrPermission, if set, is accepted in place of Permission. The handler decides what each one shows.
	OrPermission Permission
	// Verb is required of an endpoint token. An operation that endpoints can call must have one, if only AnyEndpoint.
	Verb string
	// Tool offers the operation over MCP, under this name, to channel or endpoint tokens.
	Tool string

	// Errors lists the refusals beyond those that any operation can give.
	Errors []Code
	// MaxBody bounds the body. The default is MaxBodyBytes.
	MaxBody int
	// Waits is the longest that the handler may hold the call open, as a long poll does.
	Waits time.Duration
	// Weight is how many ordinary calls this one counts for in its caller's share, if its answer may take megabytes.
	Weight int
	// Withdraws marks an operation that takes authority away or throws data away.
	// It has room that no other call can use, and is served while the disk is low.
	Withdraws bool
	// AddsNoWork marks any other POST, PUT or PATCH that is served while the disk is low:
	// one that only asks, or that finishes work which was already accepted.
	AddsNoWork bool
	// Lenient ignores unknown keys, where an outside standard or sender adds its own.
	Lenient bool
	// Partial lets the body's objects leave out required keys, where the handler refuses each item of a batch by itself.
	Partial bool
	// JSONOnly refuses a body that is labelled as anything but JSON, where an outside standard demands that.
	JSONOnly bool
	// AllowNUL accepts U+0000 in strings, for text that is sealed, hashed or stored as bytes.
	AllowNUL bool
	// MendText turns lone surrogates and bytes that are not UTF-8 into U+FFFD, where a refusal would lose work that is done.
	MendText bool
	// Media is the content type of a File output or of a stream.
	Media string
	// Stream marks an answer that the gateway writes piece by piece.
	Stream bool

	// In and Out are the input and output types, set by the declaration.
	In, Out reflect.Type

	layout layout
}

// Op is an operation together with its input and output types.
type Op[In, Out any] struct{ *Spec }

// Empty is the input or output of an operation that has none.
type Empty struct{}

// File is an output that is not JSON. Its type is the operation's Media.
type File struct{ Body []byte }

// NewOp fills in a Spec's defaults and ties it to its input and output types.
// Programs have no need of it: they use the operations that this package declares.
//
// It panics if the Spec leaves out who may call. Operations are declared as the program
// starts, so a forgotten permission stops every test instead of opening the operation to all.
func NewOp[In, Out any](spec Spec) Op[In, Out] {
	if err := spec.checkAccess(); err != nil {
		panic(fmt.Sprintf("operation %s: %v", spec.Name, err))
	}
	spec.In = reflect.TypeFor[In]()
	spec.Out = reflect.TypeFor[Out]()
	if spec.Status == 0 {
		spec.Status = http.StatusOK
		if spec.Out == reflect.TypeFor[Empty]() && spec.Path != "" {
			spec.Status = http.StatusNoContent
		}
	}
	if spec.MaxBody == 0 {
		spec.MaxBody = MaxBodyBytes
	}
	spec.layout = layoutOf(spec.In)
	return Op[In, Out]{&spec}
}

func (s *Spec) checkAccess() error {
	forPeople := s.Callers&People != 0
	forEndpoints := s.Callers&EndpointToken != 0
	switch {
	case s.Callers == 0:
		return errors.New("it names no Callers")
	case s.Callers&Anyone != 0 && s.Callers != Anyone:
		return errors.New("it is open to Anyone, so it can have no other Callers")
	case forPeople && s.Permission == "":
		return errors.New("people can call it, so it needs a Permission; say AnyAccount if every account may")
	case !forPeople && s.Permission != "":
		return errors.New("its Permission would never be checked, since people cannot call it")
	case s.OrPermission != "" && (s.Permissions() == nil || s.OrPermission == AnyAccount):
		return errors.New("OrPermission and Permission must both be permissions that a role holds")
	case forEndpoints && s.Verb == "":
		return errors.New("endpoints can call it, so it needs a Verb; say AnyEndpoint if every endpoint may")
	case !forEndpoints && s.Verb != "":
		return errors.New("its Verb would never be checked, since endpoints cannot call it")
	}
	return nil
}

// AddsWork reports whether the operation is refused while the disk is low.
func (s *Spec) AddsWork() bool {
	stores := s.Method == http.MethodPost || s.Method == http.MethodPut || s.Method == http.MethodPatch
	return stores && !s.Withdraws && !s.AddsNoWork
}

// Permissions returns the permissions of which a person needs one. It is nil if the operation asks for none.
func (s *Spec) Permissions() []Permission {
	switch {
	case s.Permission == "" || s.Permission == AnyAccount:
		return nil
	case s.OrPermission == "":
		return []Permission{s.Permission}
	}
	return []Permission{s.Permission, s.OrPermission}
}

var catalog []*Spec

// define declares an operation and adds it to the catalog.
func define[In, Out any](spec Spec) Op[In, Out] {
	op := NewOp[In, Out](spec)
	catalog = append(catalog, op.Spec)
	return op
}

// Catalog returns every operation that users' programs can call, ordered by name.
func Catalog() []*Spec {
	return slices.SortedFunc(slices.Values(catalog), func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) })
}

// Subject is the NATS subject of a worker's verb, with * in place of the credential's id.
// It is empty for any other operation, since those are called over HTTP.
func (s *Spec) Subject() string {
	if s.Callers != WorkerToken {
		return ""
	}
	return WorkerSubject("*", strings.TrimPrefix(s.Name, "worker."))
}

// WorkerSubject is where the worker with this credential id sends a verb.
func WorkerSubject(credentialID, verb string) string {
	return "ambit.worker." + credentialID + "." + verb
}

// InboxPrefix is the prefix of the reply subjects of a service or of a worker credential.
func InboxPrefix(owner string) string { return "_INBOX_" + owner }
