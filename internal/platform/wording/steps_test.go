package wording

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestStepsInBothLanguages(t *testing.T) {
	for _, c := range []struct {
		step             api.Step
		english, chinese string
	}{
		{api.Step{Do: api.StepNavigate, URL: "https://erp.example.com/{{ item }}?bin={{ bin }}"},
			`Open https://erp.example.com/{{item}}?bin={{bin}}`, `打开https://erp.example.com/{{item}}?bin={{bin}}`},
		{api.Step{Do: api.StepNavigate, URL: "https://erp.example.com@other.example.net/"},
			`Open https://other.example.net/`, `打开https://other.example.net/`},
		{api.Step{Do: api.StepClick, Role: "button", Name: "Save"}, `Click the "Save" button`, `点击"Save"按钮`},
		{api.Step{Do: api.StepClick, Role: "slider"}, `Click the element with the role "slider"`, `点击角色为"slider"的元素`},
		{api.Step{Do: api.StepType, Selector: "#note", Text: "a\nb"}, `Type "a\nb" into the element #note`, `在元素#note中输入"a\nb"`},
		{api.Step{Do: api.StepType, Role: "textbox"}, `Clear the field`, `清空输入框`},
		{api.Step{Do: api.StepCheck, Name: "Urgent", Checked: new(false)}, `Untick the "Urgent" element`, `取消勾选"Urgent"元素`},
		{api.Step{Do: api.StepPress, Key: "Enter"}, `Press Enter`, `按Enter键`},
		{api.Step{Do: api.StepExpect, Role: "dialog"}, `Wait for the dialog`, `等待对话框出现`},
		{api.Step{Do: api.StepExpect, Role: "dialog", Absent: true}, `Wait until the dialog is not there`, `等到页面上没有对话框`},
		{api.Step{Do: api.StepExpect, Text: "Saved"}, `Wait until the page shows "Saved"`, `等到页面显示"Saved"`},
		{api.Step{Do: api.StepExpect, Text: "Draft", Absent: true}, `Wait until the page does not show "Draft"`, `等到页面上没有"Draft"`},
		{api.Step{Do: api.StepExpect, Text: "12", Exact: true}, `Wait until a line of the page is exactly "12"`, `等到页面上有一行恰好是"12"`},
		{api.Step{Do: api.StepExpect, Selector: "#n", Text: "12", Exact: true},
			`Wait until the element #n shows exactly "12"`, `等到元素#n的内容恰好是"12"`},
		{api.Step{Do: api.StepRead, Selector: "#n", As: "n", Optional: true},
			`Read n from the element #n, which may be empty`, `从元素#n读取n（可以为空）`},
		{api.Step{Do: "teleport"}, `Do "teleport", which this version of Ambit does not know`, `执行"teleport"（此版本的 Ambit 不认识这个步骤）`},
		{api.Step{Do: api.StepPress, Key: "Tab", Unknown: map[string]jsontext.Value{"twice": nil}},
			`Press Tab, with "twice", which this version of Ambit does not know`, `按Tab键，并带有此版本的 Ambit 不认识的"twice"`},
	} {
		if got := English.Step(c.step).String(); got != c.english {
			t.Errorf("got %s, want %s", got, c.english)
		}
		if got := Chinese.Step(c.step).String(); got != c.chinese {
			t.Errorf("got %s, want %s", got, c.chinese)
		}
	}
}

func TestEveryKindIsWordedWholeAndOnOneLine(t *testing.T) {
	english := regexp.MustCompile(`[A-Za-z{}]`)
	values := rapid.SampledFrom([]string{"", "a", "{text}", "a\n  9. Click", "\u202e", "\x1b[2J"})
	rapid.Check(t, func(t *rapid.T) {
		step := api.Step{Do: rapid.SampledFrom(route.Kinds()).Draw(t, "kind")}
		for _, field := range []*string{&step.URL, &step.Role, &step.Name, &step.Selector, &step.Text, &step.Option, &step.Key, &step.As, &step.Param} {
			*field = values.Draw(t, "value")
		}
		for _, flag := range []*bool{&step.Exact, &step.Absent, &step.Optional} {
			*flag = rapid.Bool().Draw(t, "flag")
		}
		for _, piece := range Chinese.Step(step) {
			if !piece.Quoted && english.MatchString(piece.Text) {
				t.Fatalf("%q is not translated, or names no part of a step", piece.Text)
			}
			if strings.ContainsAny(piece.Text, "\n\u202e\x1b") {
				t.Fatalf("%q can hide text", piece.Text)
			}
		}
		if line := English.Step(step).String(); strings.ContainsAny(line, "\n\u202e\x1b") {
			t.Fatalf("%q can pose as another step", line)
		}
	})
}

func TestAStepIsNamedByItsNumberAndItsOwnID(t *testing.T) {
	for id, want := range map[string]string{"3": "3 (Press Enter)", "send": "3 [send] (Press Enter)"} {
		if got := StepName(api.StepPlace{Step: 2}, api.Step{ID: id, Do: api.StepPress, Key: "Enter"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestActions(t *testing.T) {
	for _, c := range []struct {
		action  api.BrowserAction
		element *api.BrowserElement
		want    string
	}{
		{api.BrowserAction{Kind: api.ActionClick}, &api.BrowserElement{Role: "button", Labels: []string{"Next", " Next", "Delete"}}, `Click the "Next / Delete" button`},
		{api.BrowserAction{Kind: api.ActionClick}, &api.BrowserElement{Role: "link"}, `Click an unnamed link`},
		{api.BrowserAction{Kind: api.ActionClick}, &api.BrowserElement{Role: "harmless button"}, `Click an unnamed element`},
		{api.BrowserAction{Kind: api.ActionCheck}, &api.BrowserElement{Role: "checkbox", Labels: []string{"Paid"}}, `Tick or untick the "Paid" box`},
		{api.BrowserAction{Kind: api.ActionNavigate, URL: "https://erp.example.com@other.example.net"}, nil, `Open https://other.example.net/`},
	} {
		if got := English.Action(c.action, c.element).String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	kind, _ := reflect.TypeFor[api.BrowserAction]().FieldByName("Kind")
	for name := range strings.SplitSeq(kind.Tag.Get("enum"), ",") {
		if got := English.Action(api.BrowserAction{Kind: api.ActionKind(name)}, nil).String(); strings.Contains(got, "does not know") {
			t.Errorf("the action %s has no wording", name)
		}
	}
}
