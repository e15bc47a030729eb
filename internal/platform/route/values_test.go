package route

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

const orderYAML = `key: order
title: Enter an order
kind: playbook
origins: [https://erp.example.com]
match: ['(?s)^order by (?P<due>\S+): (?P<lines>.+)$']
params:
  - {name: due, type: date}
  - {name: discount, type: number, default: '0.5'}
  - {name: scan, type: file, default: ''}
  - name: lines
    type: list
    each: '(?P<count>[\d.,]*\d) x (?P<item>[^,;\s]+)'
    fields: [{name: count, type: number}, {name: note, default: ''}]
steps:
  - {do: navigate, url: 'https://erp.example.com/new?due={{due}}'}
  - {do: type, name: Terms, text: '{{discount}} by {{due}}', repeatable: true}
`

func order(t testing.TB, moreSteps string) api.Route {
	t.Helper()
	definition, err := Read(strings.NewReader(orderYAML + moreSteps))
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

func decodeParams(t *testing.T, text string) (params api.Params) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &params); err != nil {
		t.Fatal(err)
	}
	return params
}

func TestValuesAreReadTheSameFromTextAndFromParams(t *testing.T) {
	r := mustCompile(t, order(t, ""))
	german, _ := notation.ParseLocale("de-DE")
	want := Values{
		Params: map[string]string{"due": "2027-03-04", "discount": "0.5", "scan": ""},
		Lists:  map[string][]api.Item{"lines": {{"count": "1.125", "item": "螺栓（镀锌）", "note": ""}, {"count": "1250", "item": "7", "note": ""}}},
	}
	passedOn, err := api.Marshal(r.Exact(want))
	if err != nil {
		t.Fatal(err)
	}
	for text, given := range map[string]api.Params{
		"order by 4.3.2027: 1,125 x 螺栓（镀锌）， and 1.250 x 7": nil,
		"json":  decodeParams(t, `{"due": "2027-03-04", "lines": [{"count": 1.125, "item": "螺栓（镀锌）"}, {"count": "1.250", "item": 7}]}`),
		"flag":  {"due": "04/03/27", "lines": `[{"count": "1,125", "item": "螺栓（镀锌）"}, {"count": 1.25e3, "item": "7"}]`},
		"exact": decodeParams(t, string(passedOn)),
	} {
		got, err := r.Bind(NewMessage(text), given, german)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestBindNamesTheWrongValue(t *testing.T) {
	r := mustCompile(t, order(t, ""))
	for given, field := range map[string]string{
		`{"due": "03/04/2027"}`:                                             "params.due",
		`{"due": [{"a": "b"}]}`:                                             "params.due",
		`{"discount": "1,250"}`:                                             "params.discount",
		`{"scan": "scan.pdf"}`:                                              "params.scan",
		`{"lines": []}`:                                                     "params.lines",
		`{"lines": "2 x bolts, -20 x nuts"}`:                                "params.lines",
		`{"lines": "2 x bolts, +20 x nuts"}`:                                "params.lines",
		`{"lines": 3}`:                                                      "params.lines",
		`{"lines": "2 x bolts, three nuts, 4 x pins"}`:                      "params.lines",
		`{"lines": [{"count": 1}, {"item": "nuts"}]}`:                       "params.lines[1].count",
		`{"lines": [{"count": 1, "colour": "yellow"}]}`:                     "params.lines[0].colour",
		`{"lines": "` + strings.Repeat("1 x a;", api.MaxListItems+1) + `"}`: "params.lines",
	} {
		_, err := r.Bind(NewMessage("order by 2027-03-04: 2 x bolts"), decodeParams(t, given), notation.Locale{})
		wantField(t, err, field)
	}
}

func TestCompileNamesTheWrongFieldOfAParameter(t *testing.T) {
	for field, spoil := range map[string]func(p []api.Param){
		"params[0].type":           func(p []api.Param) { p[0].Type = "money" },
		"params[1].default":        func(p []api.Param) { p[1].Default = new("1,250") },
		"params[2].default":        func(p []api.Param) { p[2].Default = new("scan.pdf") },
		"params[3].type":           func(p []api.Param) { p[3].Type = "" },
		"params[3].each":           func(p []api.Param) { p[3].Each = `\d+` },
		"params[3].fields":         func(p []api.Param) { p[3].Fields[1].Name = "due" },
		"params[3].fields[0].type": func(p []api.Param) { p[3].Fields[0].Type = api.ParamList },
	} {
		definition := order(t, "")
		spoil(definition.Params)
		_, err := Compile(definition)
		wantField(t, err, field)
	}
	_, err := Compile(order(t, "  - {do: type, name: Note, text: '{{lines}}'}"))
	wantField(t, err, "steps[2].text")
}

func TestValuesAreTypedAsTheSiteWritesThem(t *testing.T) {
	r := mustCompile(t, order(t, ""))
	values := Values{Params: map[string]string{"due": "2027-03-04", "discount": "1.5"}}
	for want, site := range map[string]*api.App{
		"1.5 by 2027-03-04": nil,
		"1,5 by 04.03.2027": {AppDefinition: api.AppDefinition{Locale: "de-DE"}},
		"1,5 by 4 Mar 27":   {AppDefinition: api.AppDefinition{Locale: "fr", DateFormat: "D MMM YY"}},
	} {
		steps, err := r.Fill(values, map[string]*api.App{"https://erp.example.com": site})
		if err != nil || steps[1].Text != want || !strings.HasSuffix(steps[0].URL, "due=2027-03-04") {
			t.Errorf("want %s, got %+v, %v", want, steps, err)
		}
	}
}

func TestAListWithNoPatternIsReadFromRows(t *testing.T) {
	definition := order(t, "")
	definition.Params[3].Each = ""
	r := mustCompile(t, definition)
	want := []api.Item{{"count": "2", "note": "a; b"}, {"count": "1.5", "note": ""}}
	for _, rows := range []string{"2\ta; b\r\n\t\r\n1,5\t\r\n", "2;\"a; b\"\n1.5"} {
		got, err := r.Bind(Message{}, api.Params{"due": "2027-03-04", "lines": rows}, notation.Locale{})
		if diff := cmp.Diff(want, got.Lists["lines"]); diff != "" {
			t.Errorf("%q: %v %s", rows, err, diff)
		}
	}
	for _, rows := range []string{"2; a; b", `[{"count": 2}`, "2;\"a\n3;b"} {
		_, err := r.Bind(Message{}, api.Params{"due": "2027-03-04", "lines": rows}, notation.Locale{})
		wantField(t, err, "params.lines")
	}
}
