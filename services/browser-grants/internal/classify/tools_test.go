package classify

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
)

func TestAToolIsJudgedAsItsParts(t *testing.T) {
	gated := Setting{Gate: &api.GateFacts{}}
	field := api.BrowserElement{Role: "textbox", Labels: []string{"Bin"}, FieldKind: api.FieldText}
	password := api.BrowserElement{Role: "textbox", Labels: []string{"Code"}, FieldKind: api.FieldPassword}
	framed := api.BrowserElement{Role: "textbox", Labels: []string{"Bin"}, FrameURL: "https://erp.example.com/orders/1"}
	remove := api.BrowserElement{Role: "button", Labels: []string{"Delete"}}
	form := func(value string, elements ...api.BrowserElement) api.BrowserAction {
		action := api.BrowserAction{Kind: api.ActionFillForm}
		for _, element := range elements {
			action.Fields = append(action.Fields, api.FilledField{Kind: api.ActionType, Value: value, Element: element})
		}
		return action
	}
	press := func(key string) api.BrowserAction { return api.BrowserAction{Kind: api.ActionPress, Key: key} }
	for name, c := range map[string]struct {
		action  api.BrowserAction
		element *api.BrowserElement
		want    api.ActionReason
	}{
		"a plain form":                 {form("7", field, field), nil, ""},
		"a password in a form":         {form("7", field, password, field), nil, api.ReasonSecretField},
		"a field of another site":      {form("7", field, framed), nil, api.ReasonOutsideSite},
		"short texts that add up":      {form(strings.Repeat("a b ", 40), field, field), nil, api.ReasonLongText},
		"an edit of a password":        {api.BrowserAction{Kind: api.ActionEdit, Text: "x"}, &password, api.ReasonSecretField},
		"pointing at Delete":           {api.BrowserAction{Kind: api.ActionHover}, &remove, ""},
		"a double click on Delete":     {api.BrowserAction{Kind: api.ActionDoubleClick}, &remove, api.ReasonDeletion},
		"a drag onto Delete":           {api.BrowserAction{Kind: api.ActionDrag, ToolFacts: api.ToolFacts{Onto: &remove}}, &field, api.ReasonDeletion},
		"a download that has begun":    {api.BrowserAction{Kind: api.ActionDownload}, nil, api.ReasonFileTransfer},
		"selecting a field's text":     {press("Control+a"), &field, ""},
		"a shortcut":                   {press("Control+d"), &field, api.ReasonCommit},
		"moving a row with a modifier": {press("Control+ArrowDown"), nil, api.ReasonCommit},
		"a function key":               {press("F8"), &field, api.ReasonCommit},
	} {
		facts := api.ActionFacts{Action: c.action, Element: c.element, Page: api.BrowserPage{URL: "https://erp.example.com/stock", Lang: "en"}}
		if err := ValidateIn(gated, facts); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got := JudgeIn(gated, facts); got.Reason != c.want || (got.Site == api.Site{}) == (c.want == "") {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
		if ValidateIn(Setting{}, facts) == nil {
			t.Errorf("%s was taken from a runtime that gates no requests", name)
		}
	}
}
