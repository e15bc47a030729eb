package route

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
)

var cssEscape = regexp.MustCompile(`\\([0-9a-f]+) `)

// checkStaysText fills value into an address, a selector and a name, and reads each back.
func checkStaysText(t rapid.TB, r *Route, value string) {
	steps, err := r.Fill(Values{Params: map[string]string{"item": value, "bin": value, "count": value}}, nil)
	if err != nil {
		if strings.Trim(value, ".") != "" && len(value) <= api.MaxTaskText {
			t.Fatalf("%q was refused: %v", value, err)
		}
		return
	}
	address, err := weburl.Parse(steps[0].URL)
	if err != nil {
		t.Fatal(err)
	}
	visited, _ := url.Parse(address.String())
	if address.Origin() != "https://stock.example.com" || visited.Path != "/items/"+value || visited.Fragment != "" ||
		strings.Count(visited.EscapedPath(), "/") != 2 || !cmp.Equal(visited.Query(), url.Values{"bin": {value}}) {
		t.Fatalf("%q led to %s", value, address)
	}
	quoted := strings.TrimSuffix(strings.TrimPrefix(steps[1].Selector, `tr[data-item="`), `"] input`)
	read := cssEscape.ReplaceAllStringFunc(quoted, func(escape string) string {
		code, _ := strconv.ParseInt(strings.Trim(escape, `\ `), 16, 32)
		return string(rune(code))
	})
	if read != value || strings.ContainsAny(quoted, "\"'\n]") {
		t.Fatalf("%q made the selector %s", value, steps[1].Selector)
	}
	if steps[1].Text != value || steps[2].Name != "Restock "+value {
		t.Fatalf("%q made %+v", value, steps)
	}
}

func TestParametersStayText(t *testing.T) {
	r := mustCompile(t, restock())
	pieces := rapid.SampledFrom([]string{".", "/", `\`, "%2e", "?", "#", "&", "@", `"`, "'", "]", " ", "\n", "{{bin}}", "$1", "7", "a", "螺"})
	rapid.Check(t, func(t *rapid.T) {
		checkStaysText(t, r, strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), ""))
	})
}

func FuzzFill(f *testing.F) {
	for _, seed := range []string{"bolts", "..", `"], a[href="`, "{{count}}", "a&b=c#d"} {
		f.Add(seed)
	}
	r := mustCompile(f, restock())
	f.Fuzz(func(t *testing.T, value string) {
		if utf8.ValidString(value) {
			checkStaysText(t, r, value)
		}
	})
}

// FuzzAddressTemplate holds every template that can be saved to the route's origins.
func FuzzAddressTemplate(f *testing.F) {
	f.Add("https://stock.example.com/{{item}}", "x")
	f.Add("https://{{item}}@stock.example.com/", "x")
	f.Add("https://stock.example.com#/{{item}}?{{item}}", "..")
	f.Fuzz(func(t *testing.T, address, value string) {
		definition := restock()
		definition.Steps[0].URL = address
		r, err := Compile(definition)
		if err != nil {
			return
		}
		steps, err := r.Fill(Values{Params: map[string]string{"item": value, "bin": value, "count": value}}, nil)
		if err != nil {
			return
		}
		if origin, _ := weburl.Origin(steps[0].URL); origin != r.Origins[0] {
			t.Fatalf("%q with %q left for %s", address, value, steps[0].URL)
		}
	})
}

func TestFillMarksWritesAndLeavesTheRouteAlone(t *testing.T) {
	r := mustCompile(t, restock())
	steps, err := r.Fill(Values{Params: map[string]string{"item": "bolts", "bin": "A1", "count": "3"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range steps {
		if step.Write != (i == 2) || IsWrite(step) != step.Write {
			t.Errorf("step %d: write is %v", i, step.Write)
		}
	}
	if diff := cmp.Diff(restock().Steps, r.Steps); diff != "" {
		t.Error(diff)
	}
}

func TestFillRefusesWhatWouldMatchAnythingOrGrowUnbounded(t *testing.T) {
	definition := restock()
	definition.Steps[2].Name = "{{count}}"
	definition.Steps[1].Text = strings.Repeat("{{count}}", 100)
	r := mustCompile(t, definition)
	_, err := r.Fill(Values{Params: map[string]string{"item": "bolts"}}, nil)
	wantField(t, err, "params.count")
	_, err = r.Fill(Values{Params: map[string]string{"item": "bolts", "count": strings.Repeat("9", api.MaxTaskText)}}, nil)
	wantField(t, err, "params")
}
