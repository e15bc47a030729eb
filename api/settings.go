package api

// Settings are the deployment's, set by administrators.
type Settings struct {
	OrganizationName string `json:"organization_name"`
	TimeZone         string `json:"time_zone" doc:"An IANA name, such as Asia/Shanghai. Reports count days in it."`
	Language         string `json:"language" enum:"en,zh-CN" doc:"The console's language for people who have not chosen one."`
	Locale           string `json:"locale" doc:"How people write numbers and dates in requests, such as de-DE. Without it, one that could mean two things is refused."`
	Paused           bool   `json:"paused" doc:"While true, no claim, step or browser action is allowed."`
}

// SettingsChange is the input of UpdateSettings. A field that is left out stays as it is.
type SettingsChange struct {
	OrganizationName *string `json:"organization_name,omitzero" maxLength:"200"`
	TimeZone         *string `json:"time_zone,omitzero" maxLength:"64"`
	Language         *string `json:"language,omitzero" maxLength:"35" doc:"en or zh-CN."`
	Locale           *string `json:"locale,omitzero" maxLength:"35" doc:"A language and a region, such as en-GB, or empty for none."`
	Paused           *bool   `json:"paused,omitzero"`
}

// GetSettings reads the settings.
var GetSettings = define[Empty, Settings](Spec{
	Name: "settings.get", Service: Authz, Method: "GET", Path: "/v1/settings",
	Summary: "Read the settings", Callers: People, Permission: SettingsManage,
})

// GetWorkspace reads the settings for any account, since they decide what its pages show.
var GetWorkspace = define[Empty, Settings](Spec{
	Name: "me.workspace", Service: Authz, Method: "GET", Path: "/v1/me/workspace",
	Summary: "Read the organization's name, time zone, language and pause switch", Callers: People, Permission: AnyAccount,
})

// UpdateSettings changes the settings.
var UpdateSettings = define[SettingsChange, Settings](Spec{
	Name: "settings.update", Service: Authz, Method: "PATCH", Path: "/v1/settings", Withdraws: true,
	Summary: "Change the settings, or pause all browser work", Callers: People, Permission: SettingsManage,
})
