package route

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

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

func TestReadNamesTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"":                               "empty",
		"title: caf\xe9":                 "save it as UTF-8",
		"```yaml\ntitle: a\n```":         "line 1 has a Markdown fence",
		"// mine\n{\n\"title\": \"a\"}":  "line 1 has a // comment",
		"title:\u00a0a\nkind: agent":     "no-break space",
		"titel: x":                       "line 1: titel is not a field",
		"title: a\ntitle: b":             "already defined",
		"title: a\n---\ntitle: b":        "one in each file",
		"- title: a":                     "not a list",
		"origins: https://a.example":     "expected a list",
		`match: ["\d+"]`:                 "single quotes",
		"steps:\n  - text: {{count}}":    "put quotes around",
		"steps:\n  - selector: #qty":     "line 2: a value is missing",
		"steps:\n  - text: Order #12":    "line 2: #12 would be dropped",
		"{\n\"title\": \"a\",\n}":        "line 2: not valid JSON",
		`{"steps": [{"selecter": "a"}]}`: "steps/0/selecter is not a field",
		`{"steps": [{"text": 5}]}`:       "steps/0/text has the wrong type",
	} {
		if _, err := Read(strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
