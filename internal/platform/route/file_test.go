package route

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
)

const (
	shelveYAML = `# Puts an item away.
title: 上架
kind: playbook # with fixed steps
origins: [https://stock.example.com]
steps:
  - {do: type, name: no, text: 007, repeatable: true}
  - do: select
    selector: '#bin'
    option: 1.10
    repeatable: false #it saves at once
`
	shelveJSON = `{
	"title": "上架", "kind": "playbook", "origins": ["https:\/\/stock.example.com"],
	"steps": [{"do": "type", "name": "no", "text": "007", "repeatable": true},
		{"do": "select", "selector": "#bin", "option": "1.10"}]}`
)

func TestReadFileAsPeopleSaveIt(t *testing.T) {
	want := api.Route{Key: "shelve", RouteDefinition: api.RouteDefinition{
		Title: "上架", Kind: api.RoutePlaybook, Origins: []string{"https://stock.example.com"},
		Steps: []api.Step{
			{Do: api.StepType, Name: "no", Text: "007", Repeatable: true},
			{Do: api.StepSelect, Selector: "#bin", Option: "1.10"},
		},
	}}
	path := filepath.Join(t.TempDir(), "shelve.txt")
	for _, source := range []string{shelveYAML, "---\n" + shelveYAML + "---\n", shelveJSON} {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
		for _, saved := range []string{source, "\ufeff" + source, strings.ReplaceAll(source, "\n", "\r\n"), utf16} {
			if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := ReadFile(path)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%q: %v\n%s", saved, err, diff)
			}
		}
	}
}

func TestDeliberateAnchorsTagsAndNullsAreRead(t *testing.T) {
	want := []api.Step{
		{Do: api.StepType, Name: "Code", Text: "007 ! &a"},
		{Do: api.StepCheck, Name: "Code", Checked: new(false)},
	}
	for _, source := range []string{
		"steps:\n  - &first {do: type, name: &code Code, text: !!str 007 ! &a}\n  - {do: check, name: *code, checked: false}",
		`{"params": null, "steps": [{"do": "type", "name": "Code", "text": "007 ! &a", "selector": null, "checked": null},
			{"do": "check", "name": "Code", "text": null, "checked": false}]}`,
	} {
		got, err := Read(strings.NewReader(source))
		if diff := cmp.Diff(want, got.Steps, cmpopts.IgnoreFields(api.Step{}, "Null")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", source, err, diff)
		}
	}
}

func TestUnquotedTextIsKeptAsWrittenOrRefused(t *testing.T) {
	// A space after # starts a comment, and quotes, | and > are YAML's own ways to write text.
	starts := rapid.SampledFrom([]string{"!", "!!", "&", "*", "%", "@", "`", "-", "?", "~", "[", "{", ",", "=", "<<", "0", "a"})
	pieces := rapid.SampledFrom([]string{" ", " ", "!", "&", "*", "#x", ":", ",", "]", "}", "-", "a", "7", ".", "null", "单"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(starts.Draw(t, "start") + strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), ""))
		got, err := Read(strings.NewReader("steps:\n  - do: type\n    text: " + text + "\n"))
		if err == nil && got.Steps[0].Text != text {
			t.Fatalf("%q was read as %q", text, got.Steps[0].Text)
		}
	})
}

func TestReadNamesTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"":                                              "empty",
		"title: caf\xe9":                                "save it as UTF-8",
		"```yaml\ntitle: a\n```":                        "line 1 has a Markdown fence",
		"// mine\n{\n\"title\": \"a\"}":                 "line 1 has a // comment",
		"title:\u00a0a\nkind: agent":                    "no-break space",
		"titel: x":                                      "line 1: titel is not a field",
		"title: a\ntitle: b":                            "already defined",
		"title: a\n---\ntitle: b":                       "one in each file",
		"- title: a":                                    "not a list",
		"origins: https://a.example":                    "expected a list",
		`match: ["\d+"]`:                                "single quotes",
		"steps:\n  - text: {{count}}":                   "put quotes around",
		"steps:\n  - selector: #qty":                    "line 2: a value is missing",
		"steps:\n  - text: Order #12":                   "line 2: #12 would be dropped",
		"steps:\n  - text: !urgent call first":          "line 2: !urgent would be dropped",
		"steps:\n  - text: !!urgent call":               "line 2: !!urgent would be dropped",
		"steps:\r\n  - {name: 备注, text: ! call}":        "line 2: ! would be dropped",
		"steps:\n  - text: !!! call":                    "line 2: !!! would be dropped",
		"steps:\n  - text: !urgent! call":               "starts with &, * or !",
		"steps:\n  - text: &Co invoice":                 "line 2: &Co would be dropped",
		"steps:\n  - text: 12 #34":                      "line 2: #34 would be dropped",
		"steps:\n  - text: & Co":                        "starts with &, * or !",
		"steps:\n  - text: *new item":                   "starts with *",
		"steps:\n  - text: Note: call":                  `holds ": "`,
		"steps:\n  - {text: 1,250}":                     "250 is not a field here",
		`{"steps": [{"do": "type", "text": null}]}`:     "steps[0].text: is null",
		`{"steps": [{"do": "check", "checked": null}]}`: "steps[0].checked: is null",
		"{\n\"title\": \"a\",\n}":                       "line 2: not valid JSON: remove the comma",
		`{"steps": [{"selecter": "a"}]}`:                "steps/0/selecter is not a field",
		`{"steps": [{"text": 5}]}`:                      "steps/0/text has the wrong type",
	} {
		if _, err := Read(strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
