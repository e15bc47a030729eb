package api

// SiteList is an employee's website list: where a task grant may be offered.
type SiteList struct {
	Revision int64  `json:"revision" minimum:"0" doc:"Rises with each change; 0 for a list that was never saved. An edit carries the revision that it read."`
	Scopes   []Site `json:"scopes" nullable:"false" doc:"At most 16 entries. They come back normalised and sorted."`
}

// GetSites reads the caller's website list.
var GetSites = define[Empty, SiteList](Spec{
	Name: "site.list", Service: BrowserGrants, Method: "GET", Path: "/v1/browser-task-scopes",
	Summary: "Read your website list", Callers: People, Permission: BrowserGrantRead, Errors: []Code{NotFound},
})

// PutSites replaces the caller's website list.
var PutSites = define[SiteList, SiteList](Spec{
	Name: "site.replace", Service: BrowserGrants, Method: "PUT", Path: "/v1/browser-task-scopes", Withdraws: true,
	Summary: "Replace your website list",
	Description: "A stale revision is a conflict, but an exact repeat of the last edit answers the saved list. " +
		"Grants outside the new list end at once, and adding the entry again does not revive them.",
	Callers: People, Permission: BrowserGrantWrite, Errors: []Code{Conflict, NotFound},
})
