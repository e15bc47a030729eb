package route

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
)

const branchingYAML = `key: shelve
title: Shelve an item
kind: playbook
origins: [https://stock.example.com]
params: [{name: bin, default: ''}]
steps:
  - do: if
    param: bin
    then:
      - {do: navigate, url: 'https://stock.example.com/bins/{{bin}}'}
      - {do: read, selector: '#bin', as: place}
    else:
      - {do: hover, name: Bins}
      - {do: read, selector: '#free', as: place}
  - {do: double_click, name: Shelve, id: shelve}
`

func branching(t *testing.T) api.Route {
	t.Helper()
	definition, err := Read(strings.NewReader(branchingYAML))
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

func TestAParameterDecidesItsBranchWhenTheStepsAreFilled(t *testing.T) {
	r := mustCompile(t, branching(t))
	for bin, want := range map[string][]string{"A1": {"1", "2", "3", "shelve"}, "": {"1", "4", "5", "shelve"}} {
		steps, err := r.Fill(Values{Params: map[string]string{"bin": bin}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := CheckKnown(steps); err != nil {
			t.Errorf("a worker would refuse the task: %v", err)
		}
		var run []string
		for _, step := range Flatten(steps) {
			if !step.Skipped {
				run = append(run, step.ID)
			}
		}
		if diff := cmp.Diff(want, run); diff != "" {
			t.Errorf("bin %q: %s", bin, diff)
		}
	}
	if diff := cmp.Diff(branching(t).Steps, r.Steps); diff != "" {
		t.Errorf("filling changed the route: %s", diff)
	}
}

func TestCompileNamesTheWrongFieldOfABranch(t *testing.T) {
	for _, tc := range []struct {
		field string
		spoil func(ifStep *api.Step)
	}{
		{"steps[0]", func(s *api.Step) { s.Param = "" }},
		{"steps[0].param", func(s *api.Step) { s.Param = "{{bin}}" }},
		{"steps[0].param", func(s *api.Step) { s.Text = "Full" }},
		{"steps[0].param", func(s *api.Step) { s.Absent = true }},
		{"steps[0].given", func(s *api.Step) { s.Given = new(true) }},
		{"steps[0].write", func(s *api.Step) { s.Write = true }},
		{"steps[0].then", func(s *api.Step) { s.Then = []api.Step{} }},
		{"steps[0].then[0].url", func(s *api.Step) { s.Then[0].URL = "https://other.example.com/" }},
		{"steps[0].else[0].write", func(s *api.Step) { s.Else[0].Write = true }},
		{"steps[0].else[1].as", func(s *api.Step) { s.Else[0] = s.Else[1] }},
		{"steps[1].id", func(s *api.Step) { s.Else[0].ID = "shelve" }},
		{"steps[0]" + strings.Repeat(".then[0]", api.MaxStepDepth+1), func(s *api.Step) {
			for range api.MaxStepDepth {
				s.Then = []api.Step{{Do: api.StepIf, Text: "More", Then: s.Then}}
			}
		}},
	} {
		definition := branching(t)
		tc.spoil(&definition.Steps[0])
		_, err := Compile(definition)
		wantField(t, err, tc.field)
	}
}

func drawSteps(t *rapid.T, depth int) []api.Step {
	steps := make([]api.Step, rapid.IntRange(0, depth).Draw(t, "count"))
	for i := range steps {
		steps[i] = api.Step{Do: api.StepIf, Then: drawSteps(t, depth-1), Else: drawSteps(t, depth-1)}
	}
	return steps
}

// A worker jumps over a branch by counting its steps, and the server reads the numbers that it reports.
func TestEachBranchIsOneRunOfNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := drawSteps(t, 3)
		AssignIDs(steps)
		all := Flatten(steps)
		if len(all) != Count(steps) {
			t.Fatalf("listed %d steps of %d", len(all), Count(steps))
		}
		for i, step := range all {
			if step.Index != i || step.ID != strconv.Itoa(i+1) {
				t.Fatalf("step %d has the index %d and the id %s", i, step.Index, step.ID)
			}
			if len(step.Then) > 0 && all[i+1].Path != step.Path+".then[0]" {
				t.Fatalf("%s follows %s", all[i+1].Path, step.Path)
			}
			if len(step.Else) > 0 && all[i+1+Count(step.Then)].Path != step.Path+".else[0]" {
				t.Fatalf("the else of %s does not follow its then", step.Path)
			}
		}
	})
}
