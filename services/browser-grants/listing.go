package browsergrants

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// pageBytes keeps a page within one message, so that an agent cannot make the inbox unreadable with huge labels.
const pageBytes = api.MaxMessageBytes / 2

// onlyHolder narrows an agent's view to its own cards and grants. It is nil for a person.
func onlyHolder(caller *auth.Caller) *uuid.UUID {
	if caller.IsAgent() {
		return &caller.CredentialID
	}
	return nil
}

// optional returns nil for the zero id, which in a query means no filter.
func optional(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}
