package auth

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Credential is what a request was authenticated by, as the audit log names it. It holds no secret.
type Credential struct {
	Kind api.CredentialKind
	ID   uuid.UUID
}

// System stands in for a credential where no request is behind the work.
var System = Credential{Kind: api.CredentialSystem}

var credentialKinds = map[api.Kind]api.CredentialKind{
	api.Session:       api.CredentialSession,
	api.PersonalToken: api.CredentialPersonalToken,
	api.ChannelToken:  api.CredentialChannelToken,
	api.EndpointToken: api.CredentialEndpointToken,
	api.WorkerToken:   api.CredentialWorkerToken,
}

// Credential returns what the caller was authenticated by, or System for a caller that sent nothing.
func (c *Caller) Credential() Credential {
	kind, known := credentialKinds[c.Kind]
	if !known {
		return System
	}
	return Credential{Kind: kind, ID: c.CredentialID}
}

type credentialKey struct{}

// WithCredential notes which credential the work under ctx is done for. The bus calls it before
// every handler, and the audit log reads it, so no handler can forget to pass it on.
// It is only for the record: decisions are made on the Caller.
func WithCredential(ctx context.Context, credential Credential) context.Context {
	return context.WithValue(ctx, credentialKey{}, credential)
}

// CredentialFrom returns what WithCredential noted, or System.
func CredentialFrom(ctx context.Context) Credential {
	if credential, ok := ctx.Value(credentialKey{}).(Credential); ok {
		return credential
	}
	return System
}
