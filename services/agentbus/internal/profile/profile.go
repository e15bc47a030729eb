// Package profile holds what a worker says of itself in its heartbeats, and decides from
// that which tasks it may run. It is pure.
package profile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

// Profile is a worker's latest heartbeat. Accounts are hashed, since a page may show anything as one.
type Profile struct {
	// ERPAccount is stored in a column of its own.
	ERPAccount []byte `json:"-"`
	ERPOrigin  string `json:"erp_origin,omitzero"`
	// Apps is nil for a worker that knows no apps. ERPAccount then counts for every origin.
	Apps    map[string][]byte `json:"apps,omitzero"`
	Version string            `json:"version,omitzero"`
	// Refusal says why the heartbeat was refused for its identity, if it was. It also makes the
	// stored profile differ from the worker's next one, which therefore renews nothing unexamined.
	Refusal string `json:"refusal,omitzero"`
}

// New reads a heartbeat.
func New(in *api.HeartbeatRequest) (Profile, error) {
	p := Profile{ERPAccount: hash(in.ERPAccount)}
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

// Checker judges a worker by its employee's accounts and the apps, as both were just read.
type Checker struct {
	Profile
	// Employee must have its AppAccounts if the worker knows apps and there are any.
	Employee internalapi.Standing
	// AppAt holds each app by its origins.
	AppAt map[string]*api.App
}

// Identity returns what keeps the worker from acting on these origins as its employee, or nil.
func (c Checker) Identity(origins ...string) *api.TaskHold {
	if !c.KnowsApps() {
		return c.compare(c.ERPAccount, nil)
	}
	for _, origin := range origins {
		if hold := c.identityAt(origin); hold != nil {
			return hold
		}
	}
	return nil
}

func (c Checker) identityAt(origin string) *api.TaskHold {
	app := c.AppAt[origin]
	switch {
	case app != nil && app.Problem != "":
		// Taking its origins for nobody's would drop the check that the app asks for.
		detail := fmt.Sprintf("the app %s is out of service; an administrator must save it again", app.Key)
		return &api.TaskHold{Reason: api.HoldBrokenApp, App: app.Key, AppTitle: app.Key, Detail: detail}
	case origin == c.ERPOrigin && app != nil && !app.Identity.None:
		// The employee's ERP account may be somebody else's in this app, so the app's account counts.
		return c.compare(c.ERPAccount, app)
	case origin == c.ERPOrigin:
		return c.compare(c.ERPAccount, nil)
	case app != nil && !app.Identity.None:
		return c.compare(c.Apps[app.Key], app)
	}
	return nil
}

// compare checks a reported account against the employee's in an app, or, with no app, against their ERP account.
func (c Checker) compare(reported []byte, app *api.App) *api.TaskHold {
	hold := api.TaskHold{Reason: api.HoldSignIn, Account: c.Employee.ERPAccount}
	if app != nil {
		hold.App = app.Key
		hold.AppTitle = app.Title
		hold.Account = c.Employee.AccountIn(app.Key)
	}
	switch {
	case hold.Account == "" && app == nil:
		hold.Reason = api.HoldNoAccount
		hold.Detail = fmt.Sprintf("%s has no ERP account; an administrator must set it", c.Employee.Username)
	case hold.Account == "":
		hold.Reason = api.HoldNoAccount
		hold.Detail = fmt.Sprintf("%s has no account in %s; an administrator must set it", c.Employee.Username, app.Title)
	case bytes.Equal(reported, hash(hold.Account)):
		return nil
	case app == nil:
		hold.Detail = "the browser must be signed in to the ERP as " + hold.Account
	default:
		hold.Detail = fmt.Sprintf("the browser must be signed in to %s as %s", app.Title, hold.Account)
	}
	return &hold
}

// Mismatch refuses a worker that has somewhere to be signed in, and is signed in nowhere.
// Such a worker gets no lease, so that one that is signed in can take over.
func (c Checker) Mismatch(watched []api.WorkerApp) *api.Error {
	var origins []string
	if !c.KnowsApps() || c.ERPOrigin != "" {
		origins = append(origins, c.ERPOrigin)
	}
	if c.KnowsApps() {
		for _, app := range watched {
			if app.Identity.None {
				return nil
			}
			origins = append(origins, app.Origins...)
		}
	}
	var reasons []string
	for _, origin := range origins {
		hold := c.Identity(origin)
		if hold == nil {
			return nil
		}
		if !slices.Contains(reasons, hold.Detail) {
			reasons = append(reasons, hold.Detail)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return api.ERPMismatch.Errorf("%s", strings.Join(reasons, ", or "))
}

// SignIns lists the watched apps that have a sign-in, and whether the worker is signed in to each.
func (c Checker) SignIns(watched []api.WorkerApp) []api.AppSignIn {
	var list []api.AppSignIn
	for _, app := range watched {
		if c.KnowsApps() && !app.Identity.None {
			signedIn := slices.ContainsFunc(app.Origins, func(origin string) bool { return c.Identity(origin) == nil })
			list = append(list, api.AppSignIn{App: app.Key, Title: app.Title, Account: app.Account, SignedIn: signedIn})
		}
	}
	return list
}

// Hold returns what keeps the worker from running a task, or nil.
func (c Checker) Hold(origins []string, _ []api.Step) *api.TaskHold {
	return c.Identity(origins...)
}
