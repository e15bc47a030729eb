package classify_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/browser-grants/internal/classify"
)

const intranet = "http://erp.internal:8000"

func TestWhereRequestsAreGated(t *testing.T) {
	apps := []internalapi.AppOrigin{{Origin: intranet, TaskGrants: true, Ordinary: []string{"/admin/"}}}
	button := func(label string) api.BrowserElement {
		return api.BrowserElement{Role: "button", Labels: []string{label}}
	}
	link := func(target string) api.BrowserElement {
		return api.BrowserElement{Role: "link", Labels: []string{"Details"}, TargetURL: target}
	}
	for name, c := range map[string]struct {
		page    string
		element api.BrowserElement
		gate    api.GateFacts
		want    api.ActionReason
	}{
		"an unknown word":             {"/list", button("Frobnicate"), api.GateFacts{}, ""},
		"a sensitive word":            {"/list", button("Save"), api.GateFacts{}, api.ReasonCommit},
		"no name":                     {"/list", button(""), api.GateFacts{}, api.ReasonUnnamed},
		"a menu":                      {"/list", button("Move to"), api.GateFacts{OpensMenu: true}, ""},
		"a menu that deletes":         {"/list", button("Delete"), api.GateFacts{OpensMenu: true}, api.ReasonDeletion},
		"a dialog's own words":        {"/list", button("OK"), api.GateFacts{DialogProse: "Delete this order?"}, api.ReasonDeletion},
		"a socket":                    {"/list", button("Next"), api.GateFacts{Socket: true}, api.ReasonOpenSocket},
		"an ordinary page":            {"/admin/list?deleted=1", link("#top"), api.GateFacts{}, ""},
		"another sensitive page":      {"/settings", button("Next"), api.GateFacts{}, api.ReasonSensitiveAddress},
		"a way out of the ordinary":   {"/admin/..%2Fsettings", button("Next"), api.GateFacts{}, api.ReasonSensitiveAddress},
		"a link that opens an editor": {"/admin/list", link("post?id=7&action=edit"), api.GateFacts{}, ""},
		"a link with an action":       {"/admin/list", link("post?id=7&action=toggle"), api.GateFacts{}, api.ReasonActionLink},
		"a link with a token":         {"/admin/list", link("post?id=7&_wpnonce=1a2b"), api.GateFacts{}, api.ReasonActionLink},
		"a verb as a parameter":       {"/admin/list", link("post?approve=7"), api.GateFacts{}, api.ReasonActionLink},
		"a verb after a record":       {"/admin/list", link("orders/7/archive"), api.GateFacts{}, api.ReasonActionLink},
		"the stronger of two":         {"/list", link("https://other.example.com/7/delete"), api.GateFacts{}, api.ReasonActionLink},
	} {
		facts := api.ActionFacts{Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: intranet + c.page}, Element: &c.element}
		got := classify.JudgeIn(classify.Setting{Gate: &c.gate, Apps: apps}, facts)
		if got.Reason != c.want || c.want == "" && got.Site != (api.Site{Origin: intranet, PathPrefix: "/"}) {
			t.Errorf("%s: got %+v, want the reason %q", name, got, c.want)
		}
		if classify.Judge(facts).Reason == "" {
			t.Errorf("%s is covered for a runtime that has no gate and no apps", name)
		}
	}
}
