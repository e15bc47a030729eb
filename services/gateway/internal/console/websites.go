package console

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

func showWebsites(v *visit) error {
	var calls errgroup.Group
	sites := start(&calls, v, api.GetSites, api.Empty{})
	grants := start(&calls, v, api.ListTaskGrants, api.GrantQuery{Page: v.page(), Status: "all"})
	if err := calls.Wait(); err != nil {
		return err
	}
	return v.show("websites", v.t("Website Access"), view{
		"Sites": sites, "MaxSites": api.MaxSites, "Grants": grants.Items, "Pager": v.pager(grants.NextCursor),
	})
}

// editWebsites changes the list that the person saw, under the revision that they saw,
// so that an edit made elsewhere in the meantime is a conflict and is never overwritten.
func editWebsites(v *visit) error {
	revision, err := v.number("revision")
	origins := v.r.PostForm["origin"]
	prefixes := v.r.PostForm["path_prefix"]
	if err != nil || len(origins) != len(prefixes) {
		return api.InvalidRequest
	}
	list := api.SiteList{Revision: int64(revision)}
	for i, origin := range origins {
		if site := (api.Site{Origin: origin, PathPrefix: prefixes[i]}); site.String() != v.field("remove") {
			list.Scopes = append(list.Scopes, site)
		}
	}
	notice := v.t("Removed {1}", v.field("remove"))
	if v.field("remove") == "" {
		site, err := v.pastedSite(list.Scopes)
		if err != nil {
			return err
		}
		list.Scopes = append(list.Scopes, site)
		notice = v.t("Added {1}", site)
	}
	_, err = call(v, api.PutSites, list)
	if errors.Is(err, api.InvalidRequest) {
		return v.mistake("address", v.t("Not saved. An entry is a public HTTPS site and one section of it, such as https://erp.example.com/stock. Sections for payments, accounts or administration cannot be listed."))
	}
	return v.done(reword(err, api.Conflict,
		v.t("Not saved: your list was changed somewhere else. This is the list as it is now. Make your change again if you still want it.")), notice)
}

func (v *visit) pastedSite(listed []api.Site) (api.Site, error) {
	origin, prefix, err := weburl.SplitPage(v.field("address"))
	site := api.Site{Origin: origin, PathPrefix: prefix}
	switch {
	case err != nil:
		return site, v.mistake("address", v.t("That is not a web address. Copy it from your browser’s address bar."))
	case !strings.HasPrefix(origin, "https:"):
		return site, v.mistake("address", v.t("Only HTTPS websites can be listed."))
	case prefix == "/":
		return site, v.mistake("address", v.t("A whole site cannot be listed. Paste the address of a page inside the section that you mean."))
	case slices.Contains(listed, site):
		return site, v.mistake("address", v.t("{1} is already in your list.", site))
	case len(listed) >= api.MaxSites:
		return site, v.mistake("address", v.t("Your list is full at {1} entries. Remove one first.", api.MaxSites))
	}
	return site, nil
}

func showGrant(v *visit) error {
	var calls errgroup.Group
	grant := start(&calls, v, api.GetTaskGrant, api.ByID{ID: v.id()})
	uses := start(&calls, v, api.ListGrantUses, api.GrantUseQuery{ID: v.id(), Page: v.page()})
	if err := calls.Wait(); err != nil {
		return err
	}
	return v.show("grant", grant.String(), view{"Grant": grant, "Uses": uses.Items, "Pager": v.pager(uses.NextCursor)})
}

// stopGrant ends a grant and then its task, if it has one that still runs.
func stopGrant(v *visit) error {
	grant, err := call(v, api.RevokeTaskGrant, api.ByID{ID: v.id()})
	if err == nil && grant.TaskID != nil {
		_, err = call(v, api.CancelTask, api.ByID{ID: *grant.TaskID})
		if errors.Is(err, api.Conflict) {
			// The task has already ended.
			err = nil
		}
	}
	return v.done(err, v.t("Stopped. Nothing more is done there without asking you."))
}
