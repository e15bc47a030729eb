package tour

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func (t *Tour) accounts() {
	name := t.name()
	key := deployment.RouteKey(0)
	password := deployment.Password
	id := call(t, t.admin, api.CreateAccount, api.NewAccount{Username: name, Password: password, Role: api.RoleUser}, "account", "create", name).ID
	call(t, t.admin, api.ListAccounts, api.AccountQuery{}, "account", "list")
	call(t.with("by username"), t.admin, api.ListAccounts, api.AccountQuery{Username: name})
	call(t.with("search"), t.admin, api.ListAccounts, api.AccountQuery{Search: "admin"})
	call(t.with("search with many matches"), t.admin, api.ListAccounts, api.AccountQuery{Search: "employee"})
	call(t, t.admin, api.GetAccount, byID(id), "account", "show", name)
	call(t, t.admin, api.UpdateAccount, api.AccountChange{ID: id, DisplayName: &name}, "account", "update", name, "--name", name)
	call(t, t.admin, api.GrantRoute, api.AccountRoute{ID: id, Key: key}, "account", "grant", name, key)
	call(t, t.admin, api.ListRouteGrants, api.AccountPage{ID: self}, "account", "routes", self)
	call(t, t.admin, api.RevokeRoute, api.AccountRoute{ID: id, Key: key}, "account", "revoke", name, key)
	call(t, t.admin, api.ResetPassword, api.NewPassword{ID: id, Password: password}, "account", "reset-password", name)
	t.pages(t.admin, self, "/accounts", "/accounts/{id}", "/route-grants")

	person := t.d.Client(call(t, t.d.Client(""), api.SignIn, api.Login{Username: name, Password: password}).Token)
	call(t, t.admin, api.ListSessions, api.AccountPage{ID: id})
	call(t, person, api.GetMe, api.Empty{}, "whoami")
	call(t, person, api.GetWorkspace, api.Empty{})
	call(t, person, api.ChangePassword, api.PasswordChange{CurrentPassword: password, NewPassword: password}, "password")
	token := call(t, person, api.CreateToken, api.NewToken{Name: name, Permissions: []api.Permission{api.TaskRead}}, "token", "create", name, "--permissions", api.TaskRead)
	call(t, person, api.ListTokens, api.Page{}, "token", "list")
	t.pages(person, nil, "/me", "/tokens")
	call(t, person, api.RevokeToken, byID(token.ID), "token", "revoke", token.ID)
	call(t, person, api.SignOut, api.Empty{})
	call(t, t.admin, api.RevokeSessions, byID(id), "account", "sign-out", name)
	call(t.with("deactivate"), t.admin, api.UpdateAccount, api.AccountChange{ID: id, Active: new(false)}, "account", "deactivate", name)
	// Three services now clean up after the account, and would be timed as part of the next calls.
	time.Sleep(100 * time.Millisecond)
}

func (t *Tour) administration() {
	name := t.name()
	key := deployment.RouteKey(0)
	call(t, t.admin, api.GetSettings, api.Empty{}, "settings", "show")
	call(t, t.admin, api.UpdateSettings, api.SettingsChange{OrganizationName: &name}, "settings", "set", "--organization-name", name)

	definition := deployment.Playbook(0)
	definition.Title += ", " + name
	call(t, t.admin, api.SaveRoute, api.RouteChange{Key: key, RouteDefinition: definition}, "route", "apply", "--key", key, "--file", t.file(definition))
	call(t, t.admin, api.GetRoute, api.ByRouteKey{Key: key}, "route", "show", key)
	call(t, t.admin, api.ListRoutes, api.Page{}, "route", "list")
	call(t.with("after a change"), t.admin, api.MatchRoute, api.RouteSample{Text: deployment.Order(0)})
	call(t, t.admin, api.MatchRoute, api.RouteSample{Text: deployment.Order(0)}, "route", "match", deployment.Order(0))
	call(t, t.admin, api.GetRouteFailures, api.ByRouteKey{Key: key}, "route", "failures", key)
	t.pages(t.admin, key, "/settings", "/routes", "/routes/{id}", "/channels", "/channels/employees", "/audit")

	question := api.Evaluation{Subject: api.Entity{Type: "account", ID: self.String()}, Action: api.AccessAction{Name: "execute"}, Resource: api.Entity{Type: "route", ID: key}}
	t.expect(call(t, t.admin, api.Evaluate, question).Decision, "a granted route to be allowed")
	each := api.PartialEvaluation{Subject: &question.Subject, Action: &question.Action, Resource: &question.Resource}
	call(t, t.admin, api.EvaluateMany, api.Evaluations{Evaluations: slices.Repeat([]api.PartialEvaluation{each}, 100)})
	call(t, t.d.Client(""), api.DiscoverDecisionPoint, api.Empty{})

	longAgo := time.Now().Add(-historySpan / 2)
	call(t, t.admin, api.ListAudit, api.AuditQuery{}, "audit", "list")
	call(t.with("by type"), t.admin, api.ListAudit, api.AuditQuery{Type: audit.ActionAuthorized.Name})
	call(t.with("by unused type"), t.admin, api.ListAudit, api.AuditQuery{Type: audit.WorkerRefused.Name})
	call(t.with("by actor"), t.admin, api.ListAudit, api.AuditQuery{Actor: self.String()})
	call(t.with("by common type and rare actor"), t.admin, api.ListAudit, api.AuditQuery{Type: audit.ActionAuthorized.Name, Actor: "admin"})
	call(t.with("months back"), t.admin, api.ListAudit, api.AuditQuery{Until: longAgo})
	call(t, t.admin, api.ExportAudit, api.AuditQuery{Actor: "admin"}, "audit", "export", "--actor", "admin")
	call(t, t.admin, api.GetAuditCheckpoints, api.Empty{}, "audit", "checkpoint")
	call(t, t.admin, api.GetAuditLog, api.AuditLogQuery{Service: api.Authz})
	call(t, t.admin, api.ListAuditEntries, api.AuditEntriesQuery{Service: api.Authz})
	t.timed(HTTP, api.WatchChanges.Name, func() error {
		stream, err := client.Open(t.ctx, t.employee, api.WatchChanges, api.Empty{})
		if err != nil {
			return err
		}
		return stream.Close()
	})
}

// file writes a value for a command to read, and returns the path.
func (t *Tour) file(value any) string {
	path := filepath.Join(t.d.Dir, "input.json")
	content, err := api.Marshal(value)
	t.expect(err == nil && os.WriteFile(path, content, 0o600) == nil, "to write "+path)
	return path
}
