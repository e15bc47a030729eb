package playbook_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
)

func saveButton(script string) string { return `<button onclick="` + script + `">Save</button>` }

// answered is a form whose post is answered with that page.
func answered(html string) string {
	return `<form method=post action="/store?html=` + url.QueryEscape(html) + `"><input name=n aria-label=Name><button>Save</button></form>`
}

func TestAWriteSucceedsOnEvidence(t *testing.T) {
	playAll(t, map[string]scenario{
		"an answer alone":    {page: saveButton(`post('x')`), steps: steps{commit("Save")}, stored: texts{"x"}},
		"a link":             {page: `<a href=/approved>Approve</a>`, steps: steps{commit("Approve")}},
		"a form's next page": {page: answered(`<p>Saved`), steps: thenSave(fill("Name", "Vega")), stored: texts{"n=Vega"}},
		"a save that is put off": {
			page: saveButton(`say('Saved'); setTimeout(() => post('x'), 3100)`), steps: thenSave(), stored: texts{"x"},
		},
		"a field that saves when it is left": {
			page:  `<input aria-label=Name onchange="save(value)">`,
			steps: steps{{Do: api.StepType, Name: "Name", Text: "Vega"}, expect("Saved")}, stored: texts{"Vega"},
		},
		"an alert": {page: saveButton(`post('x').then(() => alert('Saved'))`), steps: append(thenSave(), touch("OK")), stored: texts{"x"}},
		"something gone": {
			page:  `<p id=row>Draft 7</p>` + saveButton(`post('x').then(() => row.remove())`),
			steps: steps{commit("Save"), {Do: api.StepExpect, Text: "Draft 7", Absent: true}}, stored: texts{"x"},
		},
		"the same message, said again": {
			page:  `<p id=note role=status></p>` + saveButton(`post('x').then(() => { note.textContent = 'Saved' })`),
			steps: thenSave(thenSave()...), stored: texts{"x", "x"},
		},
		"a message that soon goes": {
			page:  `<p id=note class=toast></p>` + saveButton(`post('x').then(() => { note.textContent = 'Saved as 41'; setTimeout(() => note.remove(), 1500) })`),
			steps: append(thenSave(), read("#note")), stored: texts{"x"}, output: map[string]string{"it": "Saved as 41"},
		},
		"a link in a message that soon goes": {
			page: `<p id=note class=toast hidden><button onclick="say('Order 41')">View</button></p>` +
				saveButton(`post('x').then(() => { note.hidden = false; setTimeout(() => note.remove(), 2900) })`),
			steps: steps{commit("Save"), touch("View"), expect("Order 41")}, stored: texts{"x"},
		},
		"a value that comes with the answer": {
			page:  `<h1 id=heading>Draft</h1>` + saveButton(`post('x', 'ms=200').then(() => { heading.textContent = 'N-9' })`),
			steps: steps{commit("Save"), read("h1")}, stored: texts{"x"}, output: map[string]string{"it": "N-9"},
		},
		"a value that a poll brings": {
			page: `<h1 id=heading>Draft</h1>` + saveButton(`post('x').then(() => { number = 'N-9' })`) + `<script>let number = 'Draft';
				setInterval(() => later(0).then(() => setTimeout(() => { heading.textContent = number })), 150)</script>`,
			steps: steps{commit("Save"), read("h1")}, stored: texts{"x"}, output: map[string]string{"it": "N-9"},
		},
		"an optional read that is empty": {
			page:  `<input>` + saveButton(`save('x')`),
			steps: append(thenSave(), api.Step{Do: api.StepRead, Selector: "input", As: "it", Optional: true}), stored: texts{"x"}, output: map[string]string{"it": ""},
		},
		"a refusal that was a question": {
			page: `<dialog id=d>Over the limit <button onclick="d.close(); save('sure')">Go on</button></dialog>` +
				saveButton(`post('x', 'status=409').then(() => d.showModal())`),
			steps: steps{commit("Save"), commit("Go on"), expect("Saved")}, stored: texts{"x", "sure"},
		},
	})
}

func TestAWriteWithoutEvidenceIsNoSuccess(t *testing.T) {
	playAll(t, map[string]scenario{
		"nothing was sent": {page: saveButton(`say('Fill in the town')`), steps: steps{commit("Save")}, failure: `sent nothing to the site`},
		"the page's words are given": {
			page: saveButton(`say('Fill in the town')`), steps: steps{commit("Save"), inVain(expect("Saved"))}, failure: `The page says "Fill in the town"`,
		},
		"a cheerful page over a refusal": {
			page: saveButton(`post('x', 'status=500'); say('Saved')`), steps: thenSave(), stored: texts{"x"}, failure: "the site answered 500",
		},
		"an error under status 200": {
			page:  saveButton(`save('x', 'json=` + url.QueryEscape(`{"error":{"message":"The year is closed"}}`) + `')`),
			steps: thenSave(), stored: texts{"x"}, failure: "The year is closed",
		},
		"a second request is refused": {
			page:  saveButton(`save('head').then(() => post('lines', 'status=422'))`),
			steps: thenSave(), stored: texts{"head", "lines"}, failure: "the site answered 422",
		},
		"the answer is still to come": {
			page:  saveButton(`post('x', 'ms=60000'); say('Saved')`),
			steps: steps{{Do: api.StepClick, Name: "Save", TimeoutSeconds: 2}, expect("Saved")}, stored: texts{"x"}, failure: "did not finish",
		},
		"the text was there before": {
			page: `<p>Saved</p>` + saveButton(`post('x')`), steps: steps{commit("Save"), inVain(expect("Saved"))}, stored: texts{"x"}, failure: "before the write too",
		},
		"the value was there before": {
			page: `<h1>Draft</h1>` + saveButton(`post('x')`), steps: steps{commit("Save"), inVain(read("h1"))}, stored: texts{"x"}, failure: "before the write too",
		},
		"only a clock has moved": {
			page:  `<h1 id=heading>Draft 9:00:00</h1>` + saveButton(`post('x'); heading.textContent = 'Draft 9:00:01'`),
			steps: steps{commit("Save"), inVain(read("h1"))}, stored: texts{"x"}, failure: "before the write too",
		},
		"a text that changes by itself is read": {
			page:  `<h1 id=age>Updated 0 ticks ago</h1><script>let n = 0; setInterval(() => { age.textContent = 'Updated ' + ++n + ' ticks ago' }, 150)</script>` + saveButton(`post('x')`),
			steps: steps{commit("Save"), inVain(read("h1"))}, stored: texts{"x"}, failure: "before the write too",
		},
		"the page's own refusal is read": {
			page: saveButton(`say('Fill in the town')`), steps: steps{commit("Save"), inVain(read("p"))}, failure: "sent nothing",
		},
		"an earlier message between two writes": {
			page:  `<p role=status>Saved</p>` + saveButton(``) + `<button onclick="post('posted')">Post</button>`,
			steps: append(thenSave(), commit("Post")), failure: "only an earlier message",
		},
		"an empty read": {page: `<input>` + saveButton(`post('x')`), steps: steps{commit("Save"), inVain(read("input"))}, stored: texts{"x"}, failure: "it is empty"},
		"a message that nobody can see": {
			page:  saveButton(`post('x').then(() => { say('Saved'); document.body.lastChild.style.opacity = 0 })`),
			steps: steps{commit("Save"), inVain(expect("Saved"))}, stored: texts{"x"}, failure: "does not show that text",
		},
		"its opposite": {
			page:  saveButton(`post('x').then(() => say('The order was not saved'))`),
			steps: steps{commit("Save"), inVain(expect("saved"))}, stored: texts{"x"}, failure: "The order was not saved",
		},
		"more than the exact text": {
			page:  saveButton(`post('x').then(() => say('Saved in part'))`),
			steps: steps{commit("Save"), inVain(api.Step{Do: api.StepExpect, Text: "Saved", Exact: true})}, stored: texts{"x"}, failure: "does not show",
		},
		"a form that comes back with an error": {
			page:  answered(`<h1>Vega</h1><p class=error>The name is taken`),
			steps: steps{fill("Name", "Vega"), commit("Save"), expect("Vega")}, stored: texts{"n=Vega"}, failure: "The name is taken",
		},
		"an alert that nobody expects": {
			page: saveButton(`post('x').then(() => alert('Over the limit'))`), steps: steps{commit("Save")}, stored: texts{"x"}, failure: "Over the limit",
		},
		"a value that the page showed and never took": {
			page:  `<input id=f aria-label=Name><input id=g aria-label=Day>` + saveButton(`save(f.value).then(() => { g.value = '' })`),
			steps: thenSave(fill("Name", "Vega"), fill("Day", "31/02/2031")), stored: texts{"Vega"}, failure: "no request carried that value",
		},
		"a web worker's request is refused": {
			page: saveButton(`new Worker(window.URL.createObjectURL(new Blob([source]))).postMessage(location.origin); say('Saved')`) +
				`<script>const source = "onmessage = (e) => fetch(e.data + '/store?status=500', {method: 'POST', body: 'x'})"</script>`,
			steps: thenSave(), stored: texts{"x"}, failure: "the site answered 500",
		},
		"a sign-in page": {
			page: answered(`<input type=password>`), steps: steps{commit("Save")}, stored: texts{"n="}, failure: "asking for a password",
		},
		"another page, after a write that sent nothing": {
			page:  saveButton(``) + `<button onclick="say('All orders')">List</button>`,
			steps: steps{commit("Save"), touch("List"), inVain(expect("All orders"))}, failure: "sent nothing",
		},
	})
}

func TestTheReceiptShowsWhatWasSentButNoSecret(t *testing.T) {
	s := newSite(t, `<form method=post action="/store?status=201"><input name=who aria-label=Name><input name=word type=password aria-label=Word>
		<input name=csrf_token type=hidden value=garnet><button>Save</button></form>`)
	s.Start()
	r := s.play(t, fill("Name", "Vega"), fill("Word", "opal"), commit("Save"))
	r.wantFailure(t, "")
	if len(r.receipt) != 1 {
		t.Fatalf("got receipt %+v", r.receipt)
	}
	sent := r.receipt[0]
	fields := fmt.Sprint(sent.Fields)
	if sent.Step != 3 || sent.Method != http.MethodPost || sent.URL != s.URL+"/store" || sent.Status != 201 || !strings.Contains(fields, "who Vega") {
		t.Errorf("got %+v", sent)
	}
	if strings.Contains(fields, "opal") || strings.Contains(fields, "garnet") {
		t.Errorf("the fields hold a secret: %s", fields)
	}
}
