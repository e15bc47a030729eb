package profile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// Checker judges a worker by its employee's accounts and the apps, as both were just read.
type Checker struct {
	Profile
	// Employee must have its AppAccounts if the worker knows apps and there are any.
	Employee internalapi.AccountState
	// AppAt holds each app by its origins.
	AppAt map[string]*api.App
}

// Identity returns what keeps the worker from acting on these origins as its employee, or nil.
func (c Checker) Identity(origins ...string) *api.TaskHold {
	if !c.KnowsApps() {
		if hold := c.compare(c.ERPAccount, nil); hold != nil {
			return hold
		}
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
	case app == nil && c.isOwnSite(origin):
		return c.compare(c.ERPAccount, nil)
	case app == nil:
		// Reading there is harmless, and CheckWrite refuses a write.
		return nil
	case app.Problem != "":
		// Taking its origins for nobody's would drop the check that the app asks for.
		detail := fmt.Sprintf("the app %s is out of service; an administrator must save it again", app.Key)
		return &api.TaskHold{Reason: api.HoldBrokenApp, App: app.Key, AppTitle: app.Key, Detail: detail}
	case app.Identity.None && origin == c.ERPOrigin:
		return c.compare(c.ERPAccount, nil)
	case app.Identity.None:
		return nil
	case !c.KnowsApps():
		// Its one account may have been read on any site.
		detail := fmt.Sprintf("the worker cannot check who is signed in to %s; update it", app.Title)
		return &api.TaskHold{Reason: api.HoldOldWorker, App: app.Key, AppTitle: app.Title, Detail: detail}
	case origin == c.ERPOrigin:
		// The employee's ERP account may be somebody else's in this app, so the app's account counts.
		return c.compare(c.ERPAccount, app)
	}
	return c.compare(c.Apps[app.Key], app)
}

// isOwnSite reports whether the worker's ERP account counts for an origin that no app holds.
func (c Checker) isOwnSite(origin string) bool {
	return c.hasOwnSite() && (c.ERPOrigin == "" || c.ERPOrigin == origin)
}

// CheckWrite refuses a write on a page that is of one of these origins, if nobody knows who is signed in to any.
func (c Checker) CheckWrite(origins ...string) error {
	if slices.ContainsFunc(origins, func(origin string) bool { return c.AppAt[origin] != nil || c.isOwnSite(origin) }) {
		return nil
	}
	return api.ERPMismatch.Errorf("nobody has checked who is signed in to %s; an administrator must describe it as an app", strings.Join(origins, " or "))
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

// SignedInNowhere returns a hold for each place where the worker could be signed in.
// It returns none if the worker is signed in to one of them, or watches an app that has no sign-in.
func (c Checker) SignedInNowhere(watched []api.WorkerApp) []api.TaskHold {
	var origins []string
	if c.hasOwnSite() {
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
	var holds []api.TaskHold
	for _, origin := range origins {
		hold := c.Identity(origin)
		if hold == nil {
			return nil
		}
		if !slices.Contains(holds, *hold) {
			holds = append(holds, *hold)
		}
	}
	return holds
}

// Mismatch refuses a worker that is signed in nowhere. It gets no lease, so that one that is signed in can take over.
func (c Checker) Mismatch(watched []api.WorkerApp) *api.Error {
	var reasons []string
	for _, hold := range c.SignedInNowhere(watched) {
		reasons = append(reasons, hold.Detail)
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
func (c Checker) Hold(origins []string, steps []api.Step) *api.TaskHold {
	if hold := c.unknownSteps(steps); hold != nil {
		return hold
	}
	return c.Identity(origins...)
}

// AwaitedSignIns returns the origins of a task at which the worker has reported
// the wrong account. It returns none if a sign-in there would not free the task.
func (c Checker) AwaitedSignIns(origins []string, steps []api.Step) []string {
	if c.unknownSteps(steps) != nil {
		return nil
	}
	var awaited []string
	for _, origin := range origins {
		switch hold := c.identityAt(origin); {
		case hold == nil:
		case hold.Reason == api.HoldSignIn:
			awaited = append(awaited, origin)
		default:
			return nil
		}
	}
	return awaited
}
