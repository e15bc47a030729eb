package api

import "strings"

// Kind is a kind of caller, or a set of them.
type Kind uint8

// The kinds of caller.
const (
	// Anyone needs no credential.
	Anyone Kind = 1 << iota
	// Session is a person's own sign-in.
	Session
	// PersonalToken holds some of its account's permissions.
	PersonalToken
	// ChannelToken sends tasks for the channel's employee.
	ChannelToken
	// EndpointToken claims and completes todos on the queues of a vended endpoint.
	EndpointToken
	// WorkerToken is a browser worker, which calls over NATS.
	WorkerToken

	// People are the credentials that act as an account itself.
	People = Session | PersonalToken
)

var kinds = []struct {
	kind         Kind
	name, prefix string
}{
	{Session, "sign-in", "amb_s_"},
	{PersonalToken, "personal token", "amb_p_"},
	{ChannelToken, "channel token", "amb_c_"},
	{EndpointToken, "endpoint token", "amb_e_"},
	{WorkerToken, "worker token", "amb_w_"},
	{Anyone, "anyone", ""},
}

func (k Kind) String() string {
	var names []string
	for _, entry := range kinds {
		if k&entry.kind != 0 {
			names = append(names, entry.name)
		}
	}
	return strings.Join(names, " or ")
}

// TokenPrefix begins every token of this kind, which lets secret scanners find them.
func (k Kind) TokenPrefix() string {
	for _, entry := range kinds {
		if k == entry.kind {
			return entry.prefix
		}
	}
	return ""
}

// KindOf returns the kind that a token's prefix names, or 0 if the prefix is not Ambit's. It does not check the token.
func KindOf(token string) Kind {
	for _, entry := range kinds {
		if entry.prefix != "" && strings.HasPrefix(token, entry.prefix) {
			return entry.kind
		}
	}
	return 0
}
