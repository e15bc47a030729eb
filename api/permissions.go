package api

import "slices"

// Role decides an account's permissions.
type Role string

// The roles.
const (
	RoleAdmin    Role = "admin"
	RoleTeamLead Role = "team_lead"
	RoleUser     Role = "user"
)

// Permission is the right to call a group of operations.
type Permission string

// AnyAccount declares that an operation needs no permission. No role or token holds it.
const AnyAccount Permission = "any account"

// The permissions.
const (
	AccountManage  Permission = "account.manage"
	RouteManage    Permission = "route.manage"
	ChannelManage  Permission = "channel.manage"
	SettingsManage Permission = "settings.manage"
	AuditRead      Permission = "audit.read"
	AuthzEvaluate  Permission = "authz.evaluate"

	TaskRead             Permission = "task.read"
	TaskWrite            Permission = "task.write"
	TaskConfirm          Permission = "task.confirm"
	ApprovalRead         Permission = "approval.read"
	ApprovalResolve      Permission = "approval.resolve"
	BrowserGrantRead     Permission = "browser.grant.read"
	BrowserGrantWrite    Permission = "browser.grant.write"
	BrowserActionRequest Permission = "browser.action.request"
	EndpointRead         Permission = "endpoint.read"
	EndpointWrite        Permission = "endpoint.write"
	WorkerManage         Permission = "worker.manage"

	DashboardRead Permission = "dashboard.read"
)

var (
	adminPermissions = []Permission{AccountManage, RouteManage, ChannelManage, SettingsManage, AuditRead, AuthzEvaluate}
	userPermissions  = []Permission{
		TaskRead, TaskWrite, TaskConfirm, ApprovalRead, ApprovalResolve, BrowserGrantRead,
		BrowserGrantWrite, BrowserActionRequest, EndpointRead, EndpointWrite, WorkerManage,
	}
	teamLeadPermissions = slices.Concat(userPermissions, []Permission{DashboardRead})
)

// Permissions returns what the role holds. The slice is shared: do not change it.
func (r Role) Permissions() []Permission {
	switch r {
	case RoleAdmin:
		return adminPermissions
	case RoleTeamLead:
		return teamLeadPermissions
	case RoleUser:
		return userPermissions
	}
	return nil
}

// Delegable reports whether a personal token may hold the permission. The
// others are a person's consent, which no program can give for them.
func (p Permission) Delegable() bool {
	return p != TaskConfirm && p != ApprovalResolve && p != BrowserGrantWrite && p != WorkerManage
}

// FitsAgent reports whether an agent's token may hold the permission.
func (p Permission) FitsAgent() bool {
	return p == BrowserActionRequest || p == ApprovalRead || p == BrowserGrantRead
}
