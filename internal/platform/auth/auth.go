// Package auth describes who is behind a request, and checks that they may make it.
package auth

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Peer is the kind of caller that another service is. It sends no credential:
// NATS permissions decide which services can reach the operation's subject.
const Peer api.Kind = 1 << 7

// Principal is an account as the services need to know it.
type Principal struct {
	ID          uuid.UUID `json:"id"`
	Username    string    `json:"username"`
	DisplayName string    `json:"display_name"`
	Role        api.Role  `json:"role"`
	Active      bool      `json:"active"`
	// ERPAccount is empty until an administrator sets it.
	ERPAccount string `json:"erp_account"`
	// Generation rises on deactivation and on promotion to administrator.
	// A token or task from an earlier generation is never valid again.
	Generation int64 `json:"generation"`
}

// IsEmployee reports whether the account may run tasks: it is active, and no administrator.
func (p Principal) IsEmployee() bool { return p.Active && p.Role != api.RoleAdmin }

// Name is what to call the person.
func (p Principal) Name() string {
	if p.DisplayName != "" {
		return p.DisplayName
	}
	return p.Username
}

// Caller is who is behind a request, as read after the request arrived.
// Requests in one batch may share a Caller, so handlers must not change it.
type Caller struct {
	Kind api.Kind `json:"kind"`
	// CredentialID is the id of the sign-in, personal token, channel, endpoint or worker credential.
	CredentialID uuid.UUID `json:"credential_id"`
	// CredentialName is the name that its owner gave it. A sign-in has none.
	CredentialName string `json:"credential_name"`
	// Account is the person, or the employee for whom a token works.
	Account     Principal        `json:"account"`
	Permissions []api.Permission `json:"permissions"`
	// Paused is the deployment's pause switch.
	Paused bool `json:"paused"`
	// Verbs are what an endpoint token may do.
	Verbs []string `json:"-"`
	// Record is the row that the service read to resolve the credential, kept so that the handler need not read it again.
	Record any `json:"-"`
	// Address is the network address of a caller that has no credential.
	Address string `json:"-"`
	// LongPoll is nil unless the operation may wait.
	LongPoll *LongPoll `json:"-"`
}

// LongPoll is what a handler needs while it keeps a call open.
type LongPoll struct {
	// Refresh checks the credential again, since it may be revoked during the wait.
	Refresh func(context.Context) (*Caller, error)
	// HangUpTopic is signalled if the caller goes away.
	HangUpTopic string
}

// Can reports whether the caller holds a permission.
func (c *Caller) Can(permission api.Permission) bool {
	return slices.Contains(c.Permissions, permission)
}

// IsAgent reports whether the caller is an agent's personal token, which sees only its own cards and grants.
func (c *Caller) IsAgent() bool {
	return c.Kind == api.PersonalToken && c.Can(api.BrowserActionRequest)
}

// Authorize refuses a caller that lacks the operation's permission or verb.
// Only AnyAccount and AnyEndpoint skip the check, so an empty declaration would refuse everyone.
func (c *Caller) Authorize(spec *api.Spec) error {
	switch {
	case c.Kind&api.People != 0:
		if spec.Permission == api.AnyAccount || c.Can(spec.Permission) || c.Can(spec.OrPermission) {
			return nil
		}
		if spec.OrPermission != "" {
			return api.Forbidden.Errorf("this needs the %s or %s permission", spec.Permission, spec.OrPermission)
		}
		return api.Forbidden.Errorf("this needs the %s permission", spec.Permission)
	case c.Kind == api.EndpointToken && spec.Verb != api.AnyEndpoint && !slices.Contains(c.Verbs, spec.Verb):
		return api.Forbidden.Errorf("this endpoint was not granted the %s verb", spec.Verb)
	}
	return nil
}
