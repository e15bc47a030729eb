package rules

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
)

const issue = `{"action":"opened","id":9007199254740993,"total":1250,"pick":1,"none":null,
	"issue":{"title":"Printer on FIRE","labels":[{"name":"bug"},{"name":"urgent"}]}}`

func evaluate(t *testing.T, text, payload string) (bool, error) {
	t.Helper()
	condition, err := Compile(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	index, err := FirstMatch([]*Condition{condition}, "issues", []byte(payload))
	return index == 0 && err == nil, err
}

func TestConditionsMeanWhatTheyMeanInJq(t *testing.T) {
	for text, want := range map[string]bool{
		`$event == "issues" and .action == "opened"`:            true,
		`.action | IN("closed", "edited")`:                      false,
		`.issue.labels[].name == "urgent"`:                      true,
		`any(.issue.labels[]; .name == "wontfix")`:              false,
		`.issue.labels | map(.name) | contains(["bug"])`:        true,
		`[.issue.labels[].name] | index("urgent") == 1`:         true,
		`.issue.labels[.pick].name | startswith("urg")`:         true,
		`.issue.title | test("fire"; "i")`:                      true,
		`.issue.title | ascii_downcase | split(" ")[0] == "x"`:  false,
		`.id == 9007199254740993 and .id != 9007199254740992`:   true,
		`.total / 100 > 12 and .total % 2 == 0 and -.total < 0`: true,
		`.none[]?`:                                         false,
		`.missing.deeper // false`:                         false,
		`.action as $a | $a + "!" == "opened!"`:            true,
		`.. | strings | endswith("FIRE")`:                  true,
		`contains({issue: {labels: [{name: "bug"}]}})`:     true,
		`if .none then false elif .pick then 1 else 0 end`: true,
		`try (.action | keys) catch false`:                 false,
	} {
		if got, err := evaluate(t, text, issue); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestWhatCannotBeBoundedOrReadsOutsideIsRefused(t *testing.T) {
	for _, text := range []string{
		``, `.a ==`, `env.HOME`, `$ENV.HOME`, `{$ENV}`, `$__meter`, `{$__meter}`, `1 as $__meter | [1]`, `$nothing`, `input`, `now`,
		`halt`, `import "a" as a; 1`, `def f: f; f`, `repeat(1)`, `[range(1e9)]`, `reduce .[] as $x (0; .)`, `.[1e9] = 1`,
		`"\(.)\(.)"`, `.["\(env)"]`, `@base64`, `contains(.)`, `contains({a})`, `test(.a)`, `test("(")`, `test(["a"])`, `_number`,
		`test("a{1000}b{1000}c{1000}")`, `. as [$a] | 1`, `.[env]`, `{(env): 1}`, `select(env)`, `-env`, `add(., .)`,
	} {
		if _, err := Compile(text); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestCostlyConditionsFaultWithinBoundedMemory(t *testing.T) {
	wide := "[" + strings.Repeat("0,", 200_000) + "0]"
	long := `"` + strings.Repeat("7", 4<<20) + `"`
	for text, payload := range map[string]string{
		strings.Repeat(`. + . | `, 60) + `false`:                    `"x"`,
		strings.Repeat(`[., .] | `, 60) + `. == .`:                  `1`,
		strings.Repeat(`{a: ., b: .} | `, 60) + `tostring`:          `1`,
		strings.Repeat(`map([., .]) | `, 60) + `flatten`:            `[1]`,
		`. as $x | ` + strings.Repeat(`$x[] | `, 100) + `false`:     wide,
		`. as $x | try ([$x[] | $x[]] | false) catch true`:          wide,
		`. as $x | [(1,2,3,4,5,6,7,8,9,0) | $x | ascii_upcase] | 1`: long,
		`tonumber`:          long,
		`split("")`:         long,
		`test("7{1,900}x")`: long,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := evaluate(t, text, payload)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errTooCostly) || allocated > 4*budget {
			t.Errorf("%.60s: %v after %d MiB", text, err, allocated>>20)
		}
	}
}

func TestOtherFaults(t *testing.T) {
	for text, payload := range map[string]string{
		`. * 1e9`: `"x"`,
		`. - .`:   `[1]`,
		`.a.b`:    `{"a":1}`,
		`true`:    "[" + strings.Repeat("0,", api.MaxRuleValues) + "0]",
	} {
		if _, err := evaluate(t, text, payload); err == nil {
			t.Errorf("%s did not fault", text)
		}
	}
}
