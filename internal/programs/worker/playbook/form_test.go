package playbook_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook"
)

func TestTypingReplacesTheWholeValue(t *testing.T) {
	playAll(t, map[string]scenario{
		"with a person's keys": {
			page: `<input aria-label=Name onkeydown="keys += event.key" onkeyup="keys += '.'"><button onclick="save(keys)">Save</button>
				<script>let keys = ''</script>`,
			steps: thenSave(fill("Name", "aB é")), stored: texts{"a.B. .é."},
		},
		"with keys for a listener further out, added late": {
			page: `<input aria-label=Name onfocus="window.addEventListener('keyup', (event) => { keys += event.key })"><button onclick="save(keys)">Save</button>
				<script>let keys = ''</script>`,
			steps: thenSave(fill("Name", "ab")), stored: texts{"ab"},
		},
		"with keys for a form's own handler": {
			page:  `<form onkeypress="keys += event.key"><input aria-label=Name></form><button onclick="save(keys)">Save</button><script>let keys = ''</script>`,
			steps: thenSave(fill("Name", "ab")), stored: texts{"ab"},
		},
		"in a field that changes on focus": {
			page:  nameForm + `<script>f.value = '9,100'; f.onfocus = () => setTimeout(() => { f.value = '9100' }, 30)</script>`,
			steps: thenSave(fill("Name", "64")), stored: texts{"64"},
		},
		"under a mask that is slower than the keys": {
			page: nameForm + `<script>f.oninput = () => {
				if (f.value.length !== 3) return;
				f.value += '-';
				f.setSelectionRange(0, 0);
				setTimeout(() => f.setSelectionRange(9, 9));
			}</script>`,
			steps: thenSave(fill("Name", "5550117")), stored: texts{"555-0117"},
		},
		"in rich text": {
			page:  `<div id=f role=textbox aria-label=Name contenteditable><b>Old</b> words</div><button onclick="save(f.textContent)">Save</button>`,
			steps: thenSave(fill("Name", "- new")), stored: texts{"- new"},
		},
		"in a code editor": {
			page: `<div id=editor><div style="height:0;overflow:hidden"><textarea id=keys></textarea></div><pre id=drawn>old</pre></div>` + saveButton(`save(drawn.textContent)`) + `<script>
				let all = false;
				keys.onkeydown = (event) => { if (all && event.key === 'Backspace') drawn.textContent = ''; all = event.ctrlKey };
				keys.oninput = () => { drawn.textContent += keys.value; keys.value = '' };
			</script>`,
			steps: thenSave(api.Step{Do: api.StepType, Selector: "#editor", Text: "a(\nb)", Repeatable: true}), stored: texts{"a(\nb)"},
		},
		"with no line break or tab as a key": {
			page:  `<form onsubmit="save('too soon'); return false"><input id=f aria-label=Name></form><button onclick="save(f.value)">Save</button>`,
			steps: thenSave(fill("Name", "a\nb\tc")), stored: texts{"a b\tc"},
		},
		"with a decimal comma in a number field": {
			page:  nameForm + `<script>f.type = 'number'</script>`,
			steps: thenSave(fill("Name", "7,25")), stored: texts{"7.25"},
		},
	})
}

// lookUp suggests its entries after a pause, and Enter takes the first.
func lookUp(entries string) string {
	return nameForm + `<ul id=list></ul><script>
		let pause;
		const take = (entry) => { f.value = entry; list.replaceChildren() };
		f.oninput = () => { clearTimeout(pause); pause = setTimeout(() => list.replaceChildren(...[` + entries + `].map((entry) =>
			Object.assign(document.createElement('li'), {textContent: entry, role: 'option', onclick: () => take(entry)}))), 120) };
		f.onkeydown = (event) => { if (event.key === 'Enter') take(list.firstChild.textContent) };
	</script>`
}

// searchedList is a drop-down with a search field, in which Enter takes the first entry that holds the text.
const searchedList = `<div id=c role=combobox aria-label=Carrier onclick="p.hidden = false; ariaExpanded = true">Road</div>
	<button onclick="save(c.textContent)">Save</button>
	<div id=p hidden style="position:absolute"><input id=q aria-label=Find><ul role=listbox></ul></div><script>
	q.onkeydown = (event) => {
		if (event.key !== 'Enter') return;
		c.textContent = ['Research vessel', 'Rail freight'].find((entry) => entry.toLowerCase().includes(q.value)) || c.textContent;
		c.ariaExpanded = false;
		p.hidden = true;
	};
	</script>`

func TestASearchInADropDown(t *testing.T) {
	seek := func(text string) steps { return thenSave(touch("Carrier"), fill("Find", text), press("Enter")) }
	playAll(t, map[string]scenario{
		"finds its entry": {page: searchedList, steps: seek("rail"), stored: texts{"Rail freight"}},
		"finds another":   {page: searchedList, steps: seek("sea"), failure: `confirmed as "sea", but it shows "Research vessel"`},
		"finds none":      {page: searchedList, steps: seek("air"), failure: `confirmed as "air", but it shows "Road"`},
	})
}

func TestAValueThatStillMeansTheSameIsWritten(t *testing.T) {
	playAll(t, map[string]scenario{
		"formatted on leaving": {
			page:  nameForm + `<script>f.onblur = () => { f.value = '$' + Number(f.value).toLocaleString('en', {minimumFractionDigits: 2}) }</script>`,
			steps: thenSave(fill("Name", "4300")), stored: texts{"$4,300.00"},
		},
		"a look-up's entry, by key":   {page: lookUp(`'Vega Marine'`), steps: thenSave(fill("Name", "Vega"), press("Enter")), stored: texts{"Vega Marine"}},
		"a look-up's entry, by click": {page: lookUp(`'Lyra', 'Vega Marine'`), steps: thenSave(fill("Name", "C-17"), touch("Vega Marine")), stored: texts{"Vega Marine"}},
		"a search that has been used": {
			page:  `<input id=q aria-label=Find><button onclick="q.value = ''; f.value = 'V'">Vega Marine</button>` + nameForm,
			steps: thenSave(fill("Find", "veg"), touch("Vega Marine")), stored: texts{"V"},
		},
		"moved into a line": {
			page:  `<button onclick="row.textContent = f.value + '.00'; f.value = ''">Add</button><p id=row></p><input id=f aria-label=Name><button onclick="save(row.textContent)">Save</button>`,
			steps: thenSave(fill("Name", "12"), touch("Add")), stored: texts{"12.00"},
		},
		"typed again after a reset": {
			page:  nameForm + `<select aria-label=Kind onchange="f.value = ''"><option>A<option>B</select>`,
			steps: thenSave(fill("Name", "Vega"), choose("Kind", "B"), fill("Name", "Vega")), stored: texts{"Vega"},
		},
		"in a form that empties itself after each record": {
			page:  `<input id=f aria-label=Name><input id=g aria-label=Town><button onclick="post(f.value + g.value).then(() => { f.value = g.value = '' })">Save</button>`,
			steps: steps{fill("Name", "Vega"), fill("Town", "Oslo"), commit("Save"), fill("Name", "Lyra"), commit("Save")}, stored: texts{"VegaOslo", "Lyra"},
		},
		"a choice in a form that is redrawn when a field is left": {
			page: `<input aria-label=Name onblur="later(30).then(() => { s.value = kind })"><select id=s aria-label=Kind onchange="later(60).then(() => { kind = value })">
				<option>A<option>B</select><button onclick="save(kind)">Save</button><script>let kind = 'A'</script>`,
			steps: thenSave(fill("Name", "Vega"), choose("Kind", "B")), stored: texts{"B"},
		},
		"several choices in a list": {
			page:  `<select id=f multiple aria-label=Days><option>Mon<option>Tue<option>Wed</select><button onclick="save([...f.selectedOptions].map((o) => o.text))">Save</button>`,
			steps: thenSave(choose("Days", "Mon"), choose("Days", "Wed")), stored: texts{"Mon,Wed"},
		},
		"a second thought among radio buttons": {
			page:  `<input type=radio name=r aria-label=Air><input id=f type=radio name=r aria-label=Sea><button onclick="save(f.checked)">Save</button>`,
			steps: thenSave(tick("Air", true), tick("Sea", true)), stored: texts{"true"},
		},
		"a half-ticked box": {
			page:  `<input id=f type=checkbox aria-label=All><button onclick="save([f.checked, f.indeterminate])">Save</button><script>f.indeterminate = true</script>`,
			steps: thenSave(tick("All", false)), stored: texts{"false,false"},
		},
	})
}

func TestAChangedValueIsNotWritten(t *testing.T) {
	playAll(t, map[string]scenario{
		"by a mask": {
			page:  nameForm + `<script>f.oninput = () => { f.value = f.value.replace(/\D/g, '') }</script>`,
			steps: thenSave(fill("Name", "3,5")), failure: `the field "Name" was confirmed as "3,5", but it shows "35"`,
		},
		"as the focus leaves for the button": {
			page:  nameForm + `<script>f.onblur = () => { f.value = Math.min(f.value, 100) }</script>`,
			steps: thenSave(fill("Name", "180")), failure: `confirmed as "180", but it shows "100"`,
		},
		"by a redraw": {
			page:  `<p id=box><input id=f aria-label=Name></p><select aria-label=Kind onchange="later(30).then(() => { box.innerHTML += '' })"><option>A<option>B</select><button onclick="save(f.value)">Save</button>`,
			steps: thenSave(fill("Name", "Vega"), choose("Kind", "B")), failure: `confirmed as "Vega", but it is empty`,
		},
		"by a click that resets the form": {
			page:  nameForm + `<button onclick="f.value = ''; say('Line 2')">More</button>`,
			steps: thenSave(fill("Name", "Vega"), touch("More")), failure: `confirmed as "Vega", but it is empty`,
		},
		"by a page that quotes it as it overrules it": {
			page:  nameForm + `<button onclick="say(f.value + ' ordered, less in stock'); f.value = 3">Check</button>`,
			steps: thenSave(fill("Name", "5"), touch("Check")), failure: `confirmed as "5", but it shows "3"`,
		},
		"in a dialog that has closed since": {
			page: `<dialog id=d open><input id=f aria-label=Name oninput="value = value.slice(0, 2)"><button onclick="d.close()">Keep</button></dialog>
				<button onclick="save(f.value)">Save</button>`,
			steps: thenSave(fill("Name", "125"), touch("Keep")), failure: `confirmed as "125", but it shows "12"`,
		},
		"in a cell, once its editor has gone": {
			page: `<table><td id=c ondblclick="innerHTML = '<input aria-label=Name>'; firstChild.onblur = (e) => { textContent = e.target.value.replace(',', '') }">1</table>
				<button onclick="save(c.textContent)">Save</button>`,
			steps:   thenSave(api.Step{Do: api.StepDoubleClick, Selector: "td", Repeatable: true}, fill("Name", "3,5")),
			failure: `confirmed as "3,5", but it shows "35"`,
		},
		"by the form's encoding": {
			page:  `<form method=post action=/store accept-charset=windows-1252><input name=n aria-label=Name><button>Save</button></form>`,
			steps: thenSave(fill("Name", "Győr")), failure: "cannot spell",
		},
		"by a mask with three decimals": {
			page:  nameForm + `<script>f.onblur = () => { f.value = (f.value / 1000).toFixed(3) }</script>`,
			steps: thenSave(fill("Name", "4500")), failure: `it shows "4.500"`,
		},
		"a look-up that goes back to its old entry": {
			page:  nameForm + `<script>f.role = 'combobox'; f.value = 'Vega Air'; f.onblur = () => { f.value = 'Vega Air' }</script>`,
			steps: thenSave(fill("Name", "Vega")), failure: `it shows "Vega Air"`,
		},
		"a field that a tick takes away": {
			page:  nameForm + `<input type=checkbox aria-label=Anonymous onchange="f.disabled = true">`,
			steps: thenSave(fill("Name", "Vega"), tick("Anonymous", true)), failure: "taken out of the form",
		},
		"in a frame, as the focus leaves it": {
			page:  `<iframe srcdoc="<input aria-label=Name onchange='value = 0'>"></iframe>` + saveButton(`save('x')`),
			steps: thenSave(fill("Name", "8")), failure: `it shows "0"`,
		},
		"a choice": {
			page:  nameForm + `<select id=s aria-label=Kind><option>A<option>B</select><script>f.oninput = () => { s.value = 'A' }</script>`,
			steps: thenSave(choose("Kind", "B"), fill("Name", "Vega")), failure: `the field "Kind" was confirmed as "B", but it shows "A"`,
		},
		"a tick": {
			page:  nameForm + `<input id=b type=checkbox aria-label=Urgent><script>f.oninput = () => { b.checked = false }</script>`,
			steps: thenSave(tick("Urgent", true), fill("Name", "Vega")), failure: `the box "Urgent" was confirmed as ticked, but it is not ticked`,
		},
		"a drop-down of the page's own making": {
			page: nameForm + `<div id=c role=combobox aria-label=Carrier onclick="l.hidden = false; ariaExpanded = true">Road</div>
				<div id=l hidden role=listbox><div role=option onclick="c.textContent = 'Sea'; c.ariaExpanded = false; l.hidden = true">Sea</div></div>
				<script>f.oninput = () => { c.textContent = 'Road' }</script>`,
			steps:   thenSave(touch("Carrier"), api.Step{Do: api.StepClick, Role: "option", Name: "Sea", Repeatable: true}, fill("Name", "Vega")),
			failure: `the field "Carrier" was confirmed as "Sea", but it shows "Road"`,
		},
		"a look-up that takes an unrelated entry": {
			page: lookUp(`'Lyra'`), steps: thenSave(fill("Name", "Vega"), press("Enter")), failure: `confirmed as "Vega", but it shows "Lyra"`,
		},
		"a look-up that passes over the exact entry": {
			page: lookUp(`'Vega Marine', 'Vega'`), steps: thenSave(fill("Name", "Vega"), press("Enter")), failure: `it shows "Vega Marine"`,
		},
		"a secret, which is not shown": {
			page:  nameForm + `<script>f.type = 'password'; f.onblur = () => { f.value = 'other' }</script>`,
			steps: thenSave(fill("Name", "opal")), failure: `the field "Name" no longer holds the secret`,
		},
	})
}

func TestAWrongValueLeavesNoDoubtAboutTheOutcome(t *testing.T) {
	s := newSite(t, nameForm+`<script>f.onblur = () => { f.value = '0' }</script>`)
	s.Start()
	r := s.play(t, thenSave(fill("Name", "5"))...)
	r.wantFailure(t, `it shows "0"`)
	if len(r.announced) > 0 {
		t.Errorf("steps %v were announced as writes", r.announced)
	}
}

func TestAFieldThatSavesOnLeavingNeedsThePermitToo(t *testing.T) {
	s := newSite(t, `<input aria-label=Name onchange="post(value)"><button onclick="say('Saved')">Save</button>`)
	s.Start()
	_, err := playbook.Try(t.Context(), s.openTab(t), thenSave(api.Step{Do: api.StepNavigate, URL: s.URL}, fill("Name", "Vega")), nil, func(route.Numbered) {})
	result{err: err}.wantFailure(t, "stopped before the first write")
	s.wantStored(t)

	s.play(t, thenSave(fill("Name", "Vega"))...).wantFailure(t, "")
	s.wantStored(t, "Vega")
}
