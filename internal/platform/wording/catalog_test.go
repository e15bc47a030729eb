package wording

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

const console = "../../../services/gateway/internal/console/"

// found returns what the pattern's first group matches in these files.
func found(t *testing.T, pattern string, globs ...string) []string {
	t.Helper()
	var matches []string
	for _, glob := range globs {
		names, _ := filepath.Glob(glob)
		for _, name := range names {
			source, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(source), -1) {
				matches = append(matches, match[1])
			}
		}
	}
	if len(matches) == 0 {
		t.Fatalf("nothing in %v matches %s", globs, pattern)
	}
	return matches
}

func TestTheCatalogsHoldTheSameText(t *testing.T) {
	english := maps.Clone(catalogs()[English])
	for _, phrase := range found(t, `(?:\.t\(|\.Say\(|[{( ]t )"([^"]+)"`, console+"*.go", console+"templates/*.html", "bounds.go", "job.go", "outline.go", "tasks.go") {
		english[phrase] = phrase
	}
	// In these files, a phrase is any text that has a name in braces or starts as a sentence does.
	for _, phrase := range found(t, `(?m)(?:return |= |\()"([^"\n]*\{[a-z]+\}[^"\n]*|[A-Z]\w+ [^"\n]+)"`, "steps.go", "actions.go", "tools.go", "../route/kinds.go") {
		english[phrase] = phrase
	}
	values := func(text string) []string { return slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))) }
	for key, text := range english {
		if chinese := catalogs()[Chinese][key]; chinese == "" {
			t.Errorf("%q has no Chinese", key)
		} else if !slices.Equal(values(text), values(chinese)) {
			t.Errorf("%q and %q take different values", text, chinese)
		}
	}
	for key := range catalogs()[Chinese] {
		if english[key] == "" {
			t.Errorf("%q is translated but never used", key)
		}
	}
}

func TestNoTemplateHasWordsOutsideTheCatalogs(t *testing.T) {
	markup := regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	text := regexp.MustCompile(`>[^<>]*\pL[^<>]*<|(?:aria-label|title|alt|data-confirm)="[^"]*\pL[^"]*"`)
	names := regexp.MustCompile(`Ambit|English|简体中文`)
	for _, template := range found(t, `(?s)(.+)`, console+"templates/*.html") {
		for _, stray := range text.FindAllString(names.ReplaceAllString(markup.ReplaceAllString(template, ""), ""), -1) {
			t.Errorf("untranslated: %s", stray)
		}
	}
}

func TestEveryValueOfTheAPIHasATerm(t *testing.T) {
	const source = "../../../api/*.go"
	enum := func(of any, field string) []string {
		declared, _ := reflect.TypeOf(of).FieldByName(field)
		return strings.Split(declared.Tag.Get("enum"), ",")
	}
	terms := map[string][]string{
		"status": slices.Concat(enum(api.Task{}, "Status"), enum(api.DashboardItem{}, "Status"), enum(api.Approval{}, "Status"),
			enum(api.WorkerCredential{}, "State"), enum(api.Todo{}, "State"), enum(api.Endpoint{}, "State")),
		"report": enum(api.Task{}, "Status"),
		"worker": enum(api.WorkerCredential{}, "State"), "role": enum(api.Account{}, "Role"), "kind": enum(api.Task{}, "Kind"),
		"held": enum(api.HeldDelivery{}, "Reason"), "rule": enum(api.RoutingRule{}, "Action"), "scope": enum(api.WideningRecord{}, "Field"),
		"cause": found(t, `TaskCause = "(\w+)"`, source), "end": found(t, `GrantEnd = "(\w+)"`, source),
		"quota": enum(api.Quota{}, "Name"), "when_full": enum(api.Quota{}, "Name"),
		"kept": enum(api.Retention{}, "Kind"), "pruning": enum(api.Retention{}, "Kind"),
		"credential": enum(api.Event{}, "CredentialKind"),
		// The reasons after these deny an action outright, so no card shows them.
		"reason": found(t, `ActionReason = "(\w+)"`, source),
	}
	terms["reason"] = terms["reason"][:slices.Index(terms["reason"], string(api.ReasonSecretField))]
	for _, event := range audit.EventTypes() {
		terms["event"] = append(terms["event"], event.Name)
	}
	for _, spec := range api.Catalog() {
		for _, code := range spec.Errors {
			if spec.Callers&api.Session != 0 {
				terms["refusal"] = append(terms["refusal"], string(code))
			}
		}
	}
	for kind, values := range terms {
		for _, value := range values {
			if !English.Knows(kind, value) {
				t.Errorf("add %s.%s to both terms.json files", kind, value)
			}
		}
	}
}

func TestAValueIsNeverReadAsAPlaceholder(t *testing.T) {
	if got, want := English.Say("{1}, through {2}", "{2}\n\u202e", "{1}"), "{2}↵‹U+202E›, through {1}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
