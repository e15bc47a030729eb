package route

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

func restock() api.Route {
	return api.Route{Key: "restock", RouteDefinition: api.RouteDefinition{
		Title: "Restock an item", Kind: api.RoutePlaybook, Origins: []string{"HTTPS://Stock.Example.com:443/"},
		Match:  []string{`(?i)^restock (?P<count>\d+) of (?P<item>.+)$`, `^补货:(?P<count>[\d.]+)个(?P<item>.+)$`},
		Params: []api.Param{{Name: "count", Pattern: `\d+|\d+\.\d+`}, {Name: "item"}, {Name: "bin", Default: new("A1")}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: "https://stock.example.com/items/{{item}}?bin={{ bin }}"},
			{Do: api.StepType, Selector: `tr[data-item="{{item}}"] input`, Text: "{{count}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Restock {{item}}"},
			{Do: api.StepRead, Selector: "#total", As: "total"},
		},
	}}
}

func mustCompile(t testing.TB, definition api.Route) *Route {
	t.Helper()
	r, err := Compile(definition)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantField(t *testing.T, err error, field string) {
	t.Helper()
	if got, ok := errors.AsType[*FieldError](err); !ok || got.Field != field {
		t.Errorf("got %v, want an error in %s", err, field)
	}
}

func TestCompileStoresTheNormalForm(t *testing.T) {
	r := mustCompile(t, restock())
	if !*r.Enabled || !cmp.Equal(r.Origins, []string{"https://stock.example.com"}) {
		t.Errorf("enabled %v, origins %v", *r.Enabled, r.Origins)
	}
}

func TestCompileNamesTheWrongField(t *testing.T) {
	for _, tc := range []struct {
		field string
		spoil func(*api.Route)
	}{
		{"key", func(r *api.Route) { r.Key = "a b" }},
		{"title", func(r *api.Route) { r.Title = " " }},
		{"kind", func(r *api.Route) { r.Kind = "script" }},
		{"timeout_seconds", func(r *api.Route) { r.TimeoutSeconds = -1 }},
		{"origins", func(r *api.Route) { r.Origins = nil }},
		{"origins[0]", func(r *api.Route) { r.Origins[0] = "stock.example.com" }},
		{"origins[0]", func(r *api.Route) { r.Origins[0] = "https://*.example.com" }},
		{"origins[0]", func(r *api.Route) { r.Origins[0] = "https://stock.example.com/items" }},
		{"origins[0]", func(r *api.Route) { r.Origins[0] = "https://me@stock.example.com" }},
		{"match[0]", func(r *api.Route) { r.Match[0] = "(?=x)" }},
		{"match[0]", func(r *api.Route) { r.Match[0] = "\brestock" }},
		{"params[1].name", func(r *api.Route) { r.Params[1].Name = "count" }},
		{"params[0].pattern", func(r *api.Route) { r.Params[0].Pattern = "a)|(b" }},
		{"params[0].default", func(r *api.Route) { r.Params[0].Default = new("many") }},
		{"steps", func(r *api.Route) { r.Kind = api.RouteAgent }},
		{"steps", func(r *api.Route) { r.Steps = nil }},
		{"steps[0].do", func(r *api.Route) { r.Steps[0].Do = "eval" }},
		{"steps[0].url", func(r *api.Route) { r.Steps[0].URL = "https://other.example.com/" }},
		{"steps[0].url", func(r *api.Route) { r.Steps[0].URL = "https://stock.example.com{{item}}" }},
		{"steps[0].url", func(r *api.Route) { r.Steps[0].URL = "https://stock.example.com/%2{{item}}" }},
		{"steps[0].url", func(r *api.Route) { r.Steps[0].URL = "/items" }},
		{"steps[1].text", func(r *api.Route) { r.Steps[1].Text = "{{cuont}}" }},
		{"steps[1].text", func(r *api.Route) { r.Steps[1].Text = "{{count}" }},
		{"steps[1].selector", func(r *api.Route) { r.Steps[1].Selector = `[a='{{item}}"{{item}}'] {{item}}` }},
		{"steps[1].selector", func(r *api.Route) { r.Steps[1].Selector = `#a{{item}}-{{item}}:{{item}}` }},
		{"steps[0].url", func(r *api.Route) { r.Steps[0].URL = "https://stock.example.com/{{item}}%{{item}}" }},
		{"steps[1].selector", func(r *api.Route) { r.Steps[1].Selector = `[a="b"] {{item}}` }},
		{"steps[1].selector", func(r *api.Route) { r.Steps[1].Selector = `[a="\{{item}}"]` }},
		{"steps[1].selector", func(r *api.Route) { r.Steps[1].Role = "textbox" }},
		{"steps[1].write", func(r *api.Route) { r.Steps[1].Write = true }},
		{"steps[2]", func(r *api.Route) { r.Steps[2] = api.Step{Do: api.StepClick} }},
		{"steps[2].text", func(r *api.Route) { r.Steps[2].Text = "Save" }},
		{"steps[2].key", func(r *api.Route) { r.Steps[2] = api.Step{Do: api.StepPress, Key: "{{item}}"} }},
		{"steps[2].exact", func(r *api.Route) { r.Steps[2] = api.Step{Do: api.StepExpect, Selector: "#total", Exact: true} }},
		{"steps[2].text", func(r *api.Route) { r.Steps[2] = api.Step{Do: api.StepExpect, Absent: true} }},
		{"steps[2].optional", func(r *api.Route) { r.Steps[2].Optional = true }},
		{"steps[2].then", func(r *api.Route) { r.Steps[2].Then = r.Steps[:1] }},
		{"steps[2].id", func(r *api.Route) { r.Steps[2].ID = "1" }},
		{"steps[2].id", func(r *api.Route) { r.Steps[2].ID = "save it" }},
		{"steps[2].id", func(r *api.Route) {
			r.Steps[0].ID = "save"
			r.Steps[2].ID = "save"
		}},
		{"steps[3].as", func(r *api.Route) { r.Steps[2] = r.Steps[3] }},
	} {
		definition := restock()
		tc.spoil(&definition)
		_, err := Compile(definition)
		wantField(t, err, tc.field)
	}
}

func TestMessagesMatchAsPeopleTypeThem(t *testing.T) {
	r := mustCompile(t, restock())
	for text, want := range map[string][2]string{
		"restock 12 of bolts":                  {"12", "bolts"},
		"Restock １２ of bolts\r\n":              {"12", "bolts"},
		"\ufeffrestock\u00a012\u3000of bolts ": {"12", "bolts"},
		"restock 3 of tile 10m²":               {"3", "tile 10m²"},
		"restock 3 of \u202estlob":             {"3", "stlob"},
		"补货：１．５个螺栓（镀锌）":                        {"1.5", "螺栓（镀锌）"},
	} {
		m := NewMessage(text)
		got, err := r.Bind(m, nil, notation.Locale{})
		if !r.Matches(m) || err != nil || !cmp.Equal(got.Params, map[string]string{"count": want[0], "item": want[1], "bin": "A1"}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	if r.Matches(NewMessage("restock 10² of bolts")) {
		t.Error("10² was read as a number")
	}
}

func TestBindRefuses(t *testing.T) {
	r := mustCompile(t, restock())
	for field, given := range map[string]map[string]string{
		"params.count": {"count": "12\n; 13", "item": "bolts"},
		"params.item":  {"count": "1"},
		"params.size":  {"size": "L"},
		"params.bin":   {"count": "1", "item": "bolts", "bin": "\x1b[2J"},
	} {
		_, err := r.Bind(NewMessage(""), given, notation.Locale{})
		wantField(t, err, field)
	}
}

func TestFullWidthTextMatchesLikePlainText(t *testing.T) {
	r := mustCompile(t, restock())
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`restock \d{1,6} of [a-z0-9]{1,9}`).Draw(t, "text")
		wide := strings.Map(func(c rune) rune {
			if c != ' ' && rapid.Bool().Draw(t, "widen") {
				return c + 0xfee0
			}
			return c
		}, text)
		want, _ := r.Bind(NewMessage(text), nil, notation.Locale{})
		if got, err := r.Bind(NewMessage(wide+"\n"), nil, notation.Locale{}); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("%q: got %v, %v; want %v", wide, got, err, want)
		}
	})
}

func TestAPatternMayHoldAPastedSpace(t *testing.T) {
	definition := restock()
	definition.Match = []string{"^restock\u00a0all\u3000bins$"}
	if !mustCompile(t, definition).Matches(NewMessage("restock all bins")) {
		t.Error("it does not match")
	}
}
