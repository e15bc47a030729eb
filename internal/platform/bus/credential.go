package bus

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// A service that calls another while it serves a request names that request's credential in these
// headers of the call, so that the other service's audit events name it too.
const (
	credentialKindHeader = "Ambit-Credential-Kind" //nolint:gosec // A header's name.
	credentialIDHeader   = "Ambit-Credential-Id"   //nolint:gosec // A header's name.
)

func credentialHeaders(ctx context.Context) http.Header {
	credential := auth.CredentialFrom(ctx)
	if credential == auth.System {
		return nil
	}
	return http.Header{credentialKindHeader: {string(credential.Kind)}, credentialIDHeader: {credential.ID.String()}}
}

// credentialOf returns the credential that a call's audit events name.
func credentialOf(caller *auth.Caller, input api.Input) auth.Credential {
	// The headers count only on a call from another service, because a webhook's sender could forge them.
	if caller.Kind != auth.Peer {
		return caller.Credential()
	}
	id, err := uuid.Parse(input.Header.Get(credentialIDHeader))
	if err != nil {
		return auth.System
	}
	return auth.Credential{Kind: api.CredentialKind(input.Header.Get(credentialKindHeader)), ID: id}
}
