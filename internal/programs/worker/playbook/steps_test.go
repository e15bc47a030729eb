package playbook_test

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"

	"github.com/ambitworks/ambit/api"
)

func TestDialogsOfTheBrowser(t *testing.T) {
	asking := saveButton(`save(prompt('Why?', 'Damaged'))`)
	warning := nameForm + `<a href=/list>List</a><script>onbeforeunload = (event) => event.preventDefault()</script>`
	playAll(t, map[string]scenario{
		"a prompt's own text": {page: asking, steps: steps{touch("Save"), expect("Why?"), commit("OK"), expect("Saved")}, stored: texts{"Damaged"}},
		"a prompt's text replaced": {
			page: asking, steps: steps{touch("Save"), fill("Why?", "Late"), commit("OK"), expect("Saved")}, stored: texts{"Late"},
		},
		"a prompt that no step answers": {page: asking, steps: thenSave(), failure: `the page asks "Why?"`},
		"a question after the write's click": {
			page: saveButton(`confirm('Sure?') && save('x')`), steps: steps{commit("Save"), commit("OK"), expect("Saved")}, stored: texts{"x"},
		},
		"an old message behind a question": {
			page: `<p>Saved</p>` + saveButton(`confirm('Sure?')`), steps: steps{touch("Save"), commit("OK"), inVain(expect("Saved"))}, failure: "sent nothing",
		},
		"a warning about unsaved changes": {page: warning, steps: steps{fill("Name", "Vega"), touch("List")}, failure: "Leave this page?"},
		"a warning after saving":          {page: warning, steps: append(thenSave(fill("Name", "Vega")), touch("List")), stored: texts{"Vega"}},
		"printing":                        {page: saveButton(`print(); save('x')`), steps: thenSave(), stored: texts{"x"}},
	})
}

func TestBranches(t *testing.T) {
	buttons := `<p>New customer</p><button onclick="save('created')">Create</button><button onclick="save('updated')">Update</button>`
	either := func(condition api.Step) steps {
		condition.Do = api.StepIf
		condition.Then = steps{commit("Create")}
		condition.Else = steps{commit("Update")}
		return steps{condition, expect("Saved")}
	}
	playAll(t, map[string]scenario{
		"then":           {page: buttons, steps: either(api.Step{Text: "New customer"}), stored: texts{"created"}},
		"else":           {page: buttons, steps: either(api.Step{Selector: "table"}), stored: texts{"updated"}},
		"by a parameter": {page: buttons, steps: either(api.Step{Param: "note", Given: new(false)}), stored: texts{"updated"}},
		"a write is judged although a later one is left out": {
			page:  saveButton(``),
			steps: steps{commit("Save"), {Do: api.StepIf, Text: "Again", Then: steps{commit("Save")}}}, failure: "sent nothing",
		},
	})
}

func TestAnAddressForASiteThatIsNotUTF8(t *testing.T) {
	for name, c := range map[string]struct {
		decode  func(string) string
		stored  texts
		failure string
	}{
		"it reads its own encoding": {stored: texts{"大阪"}, decode: func(raw string) string {
			text, _ := japanese.ShiftJIS.NewDecoder().String(raw)
			return text
		}},
		"it reads UTF-8":    {stored: texts{"大阪"}, decode: func(raw string) string { return raw }},
		"it cannot be told": {failure: "may have misread the address", decode: func(string) string { return "" }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.HandleFunc("GET /form", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/html; charset=shift_jis")
				page := prelude + `<input id=f value="` + html.EscapeString(c.decode(r.URL.Query().Get("town"))) + `">` + saveButton(`save(f.value)`)
				_, _ = io.WriteString(encoding.HTMLEscapeUnsupported(japanese.ShiftJIS.NewEncoder()).Writer(w), page)
			})
			s.Start()
			r := s.play(t, thenSave(api.Step{Do: api.StepNavigate, URL: s.URL + "/form?town=" + url.QueryEscape("大阪")})...)
			r.wantFailure(t, c.failure)
			s.wantStored(t, c.stored...)
		})
	}
}

func TestAnUnknownFieldStopsEvenTheFirstStep(t *testing.T) {
	var later api.Step
	if err := json.Unmarshal([]byte(`{"do": "click", "name": "Save", "only_if_new": true}`), &later); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, saveButton(`save('x')`))
	s.Start()
	s.play(t, commit("Save"), later).wantFailure(t, "only_if_new")
	s.wantStored(t)
}
