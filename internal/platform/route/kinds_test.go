package route

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
)

func TestTheAPIDeclaresTheKindsOfTheTable(t *testing.T) {
	do, _ := reflect.TypeFor[api.Step]().FieldByName("Do")
	if got, want := do.Tag.Get("enum"), strings.ReplaceAll(kindList(), " ", ""); got != want {
		t.Errorf("the enum of api.Step.Do is %s, want %s", got, want)
	}
	for _, k := range kinds {
		for _, name := range slices.Concat(k.required, k.optional) {
			if !slices.Contains(fieldNames, name) {
				t.Errorf("%s takes %s, which api.Step does not have", k.name, name)
			}
		}
	}
}

func TestTheManualHasEachKindWithItsFieldsAndWriteRule(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/routes.md")
	if err != nil {
		t.Fatal(err)
	}
	rules := map[writeRule]string{writeUnlessRepeatable: "Unless", writeIfMarked: "Only if", neverWrite: "Never"}
	for _, k := range kinds {
		name := "`" + string(k.name) + "`"
		row := regexp.MustCompile(`(?m)^\| ` + name + ` \|([^|]*)\|[^|\n]+\|$`).FindSubmatch(manual)
		if row == nil {
			t.Errorf("the table of steps has no row for %s", name)
			continue
		}
		for _, field := range slices.Concat(k.required, k.optional) {
			if !strings.Contains(string(row[1]), "`"+field) {
				t.Errorf("the row of %s lacks the field %s", name, field)
			}
		}
		if !regexp.MustCompile(`(?m)^\|[^|]*` + name + `[^|]*\| ` + rules[k.write] + `[^|]*\|$`).Match(manual) {
			t.Errorf("the table of writes does not say %q of %s", rules[k.write], name)
		}
	}
}

func TestWhichStepsAreWrites(t *testing.T) {
	// Whether a step is a write when it is plain, marked repeatable and marked write.
	acts := [3]bool{true, false, true}
	want := map[api.StepKind][3]bool{
		"navigate": {false, false, true},
		"click":    acts, "type": acts, "select": acts, "check": acts, "press": acts,
		"upload": acts, "download": acts,
		"double_click": acts, "hover": {}, "expect": {}, "read": {}, "if": {}, "choose": acts, "each": {}, "stop": {},
	}
	got := map[api.StepKind][3]bool{}
	for _, do := range Kinds() {
		got[do] = [3]bool{IsWrite(api.Step{Do: do}), IsWrite(api.Step{Do: do, Repeatable: true}), IsWrite(api.Step{Do: do, Write: true})}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !IsWrite(api.Step{Do: "teleport", Repeatable: true}) {
		t.Error("an unknown kind was taken to be harmless")
	}
}

func decodeSteps(t *testing.T, text string) []api.Step {
	t.Helper()
	var steps []api.Step
	if err := json.Unmarshal([]byte(text), &steps); err != nil {
		t.Fatal(err)
	}
	return steps
}

func TestAnUnknownFieldSurvivesEveryHandAndIsRefused(t *testing.T) {
	steps := decodeSteps(t, `[{"do": "press", "key": "Tab"}, {"do": "click", "name": "Delete", "only_in": {"text": "Row 7"}}]`)
	passedOn, err := api.Marshal(steps)
	if err != nil || !strings.Contains(string(passedOn), `"only_in":{"text":"Row 7"}`) {
		t.Fatalf("passed on as %s: %v", passedOn, err)
	}
	wantField(t, CheckKnown(steps), "steps[1].only_in")
	definition := restock()
	definition.Steps = steps
	_, err = Compile(definition)
	wantField(t, err, "steps[1].only_in")

	wantField(t, CheckKnown(decodeSteps(t, `[{"do": "teleport"}]`)), "steps[0].do")
	wantField(t, CheckKnown(decodeSteps(t, `[{"do": "click", "name": "Save", "exact": true}]`)), "steps[0].exact")
	if err := CheckKnown(steps[:1]); err != nil {
		t.Error(err)
	}
}

func TestNeeds(t *testing.T) {
	kinds, fields := Needs(decodeSteps(t, `[
		{"id": "1", "do": "click", "name": "Save", "write": true, "timeout_seconds": 5},
		{"do": "if", "text": "Sure?", "then": [{"do": "expect", "text": "Yes", "exact": true, "later": 1}], "else": []}]`))
	if !slices.Equal(kinds, []api.StepKind{"click", "expect", "if"}) || !slices.Equal(fields, []string{"exact", "later", "then"}) {
		t.Errorf("got %v and %v", kinds, fields)
	}
	if added := AddedFields(); !slices.Contains(added, "exact") || slices.Contains(added, "id") {
		t.Errorf("the added fields are %v", added)
	}
}
