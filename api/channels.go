package api

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// Channel is a way in for a chat bot or an agent. Its tasks run as its one employee.
type Channel struct {
	ID        uuid.UUID  `json:"id" format:"uuid"`
	Name      string     `json:"name"`
	AccountID *uuid.UUID `json:"account_id" format:"uuid" doc:"The bound employee, or null."`
	Username  string     `json:"username" doc:"The bound employee's; empty if there is none."`
	Enabled   bool       `json:"enabled"`
	HasToken  bool       `json:"has_token" doc:"Whether the employee has minted a token that still stands."`
	CreatedAt time.Time  `json:"created_at"`
}

// ChannelUnbound refuses to enable a channel that has no employee.
var ChannelUnbound = defineCode("channel_unbound", 409, "A channel cannot be enabled until it is bound to an employee.")

// NewChannel is the input of CreateChannel.
type NewChannel struct {
	Name      string     `json:"name" minLength:"1" maxLength:"200"`
	AccountID *uuid.UUID `json:"account_id,omitzero" format:"uuid" doc:"An active employee who has an ERP account."`
	Enabled   *bool      `json:"enabled,omitzero" doc:"Unless given, true if the channel is bound."`
}

// CreateChannel adds a channel.
var CreateChannel = define[NewChannel, Channel](Spec{
	Name: "channel.create", Service: AgentBus, Method: "POST", Path: "/v1/channels", Status: 201,
	Summary: "Create a channel", Callers: People, Permission: ChannelManage, Errors: []Code{ChannelUnbound, Conflict},
})

// ListChannels lists all channels for an administrator, and their own for an employee.
var ListChannels = define[Page, List[Channel]](Spec{
	Name: "channel.list", Service: AgentBus, Method: "GET", Path: "/v1/channels",
	Summary: "List channels", Description: "With channel.manage, all of them. With task.read, those bound to you.",
	Callers: People, Permission: ChannelManage, OrPermission: TaskRead,
})

// GetChannel reads one channel.
var GetChannel = define[ByID, Channel](Spec{
	Name: "channel.get", Service: AgentBus, Method: "GET", Path: "/v1/channels/{id}",
	Summary: "Read a channel", Description: "Needs channel.manage, or task.read for one that is bound to you.",
	Callers: People, Permission: ChannelManage, OrPermission: TaskRead,
})

// ChannelChange is the input of UpdateChannel. A field that is left out stays as it is.
type ChannelChange struct {
	ID        uuid.UUID  `json:"-" path:"id" format:"uuid"`
	Name      *string    `json:"name,omitzero" minLength:"1" maxLength:"200"`
	AccountID *uuid.UUID `json:"account_id,omitzero" format:"uuid" doc:"Binding another employee ends the token. Null unbinds."`
	Unbind    bool       `json:"unbind,omitzero" doc:"Removes the employee, ends the token and disables the channel."`
	Enabled   *bool      `json:"enabled,omitzero" doc:"Binding an unbound channel enables it unless this is false."`
}

// UnmarshalJSON reads a null account_id as Unbind, since a pointer cannot tell null from a missing field.
func (c *ChannelChange) UnmarshalJSON(body []byte) error {
	type plain ChannelChange
	var given map[string]jsontext.Value
	if err := json.Unmarshal(body, (*plain)(c), json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	if err := json.Unmarshal(body, &given); err != nil {
		return err
	}
	c.Unbind = c.Unbind || given["account_id"].Kind() == 'n'
	return nil
}

// UpdateChannel renames, binds, enables or disables a channel.
var UpdateChannel = define[ChannelChange, Channel](Spec{
	Name: "channel.update", Service: AgentBus, Method: "PATCH", Path: "/v1/channels/{id}", Withdraws: true,
	Summary: "Change a channel", Callers: People, Permission: ChannelManage, Errors: []Code{ChannelUnbound, Conflict},
})

// ChannelSecret is a channel's token, shown this once.
type ChannelSecret struct {
	Token string `json:"token"`
}

// MintChannelToken gives the bound employee a token, ending the last one.
var MintChannelToken = define[ByID, ChannelSecret](Spec{
	Name: "channel.token", Service: AgentBus, Method: "POST", Path: "/v1/channels/{id}/token", Status: 201, Withdraws: true,
	Summary: "Mint the token of a channel that is bound to you, replacing the last", Callers: Session, Permission: TaskWrite,
})
