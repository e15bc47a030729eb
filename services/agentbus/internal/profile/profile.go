// Package profile holds what a worker says of itself in its heartbeats, and decides from
// that which tasks it may run. It is pure.
package profile

import (
	"bytes"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Profile is a worker's latest heartbeat. Accounts are hashed, since a page may show anything as one.
type Profile struct {
	// ERPAccount is stored in a column of its own.
	ERPAccount []byte `json:"-"`
	ERPOrigin  string `json:"erp_origin,omitzero"`
	// Apps is nil for a worker that knows no apps.
	Apps map[string][]byte `json:"apps,omitzero"`

	Version string `json:"version,omitzero"`
	// Steps is nil for a worker that does not say which it knows.
	Steps      []api.StepKind `json:"steps,omitzero"`
	StepFields []string       `json:"step_fields,omitempty"`

	// Refusal says why the heartbeat was refused for its identity, if it was. It also makes the
	// stored profile differ from the worker's next one, which therefore renews nothing unexamined.
	Refusal string `json:"refusal,omitzero"`
}

// New reads a heartbeat.
func New(in *api.HeartbeatRequest) (Profile, error) {
	p := Profile{ERPAccount: hash(in.ERPAccount), Version: in.Version, Steps: in.Steps, StepFields: in.StepFields}
	if in.Apps == nil {
		return p, nil
	}
	p.Apps = make(map[string][]byte, len(in.Apps))
	for key, account := range in.Apps {
		p.Apps[key] = hash(account)
	}
	if in.ERPOrigin != "" {
		origin, ok := weburl.BareOrigin(in.ERPOrigin)
		if !ok {
			return p, api.Invalid("erp_origin", "must be an origin, such as https://erp.example.com")
		}
		p.ERPOrigin = origin
	}
	return p, nil
}

// Encode returns the stored form of all but ERPAccount. Equal profiles give equal bytes, which SQL compares.
func (p Profile) Encode() ([]byte, error) {
	encoded, err := json.Marshal(p, json.Deterministic(true))
	if string(encoded) == "{}" {
		return []byte{}, err
	}
	return encoded, err
}

// Decode is the reverse of Encode. What cannot be read is signed in nowhere, until the next heartbeat replaces it.
func Decode(erpAccount, encoded []byte) Profile {
	p := Profile{ERPAccount: erpAccount}
	if len(encoded) > 0 && json.Unmarshal(encoded, &p) != nil {
		return Profile{Refusal: "this worker must send a heartbeat"}
	}
	return p
}

func hash(account string) []byte { return token.Hash(names.Fold(account)) }

// KnowsApps reports whether the worker tells sites apart.
func (p Profile) KnowsApps() bool { return p.Apps != nil }

// hasOwnSite reports whether the worker reads an identity page that no app told it of.
func (p Profile) hasOwnSite() bool {
	return !p.KnowsApps() || p.ERPOrigin != "" || !bytes.Equal(p.ERPAccount, noAccount)
}

var noAccount = hash("")
