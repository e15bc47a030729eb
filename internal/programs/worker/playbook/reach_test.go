package playbook_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
)

func inRow(text string, step api.Step) api.Step {
	step.Within.Text = text
	return step
}

// rows is a table with a button in each row, which stores the row's name.
func rows(names ...string) string {
	page := `<table>`
	for _, name := range names {
		page += `<tr><td>` + name + `<td>Open<td><button onclick="save(closest('tr').cells[0].textContent)">Close</button>`
	}
	return page + `</table>`
}

// longList draws ten of 400 rows. fill gets a function that writes them, and may put that off.
func longList(fill string) string {
	return `<div id=v style="height:200px;overflow:auto;position:relative"><div style="height:8000px"></div></div><script>
	const pool = Array.from({length: 11}, () => v.appendChild(Object.assign(document.createElement('div'), {role: 'row', style: 'position:absolute;height:20px'})));
	const write = () => pool.forEach((row, i) => {
	  const n = Math.min(399, Math.floor(v.scrollTop / 20) + i);
	  row.style.top = n * 20 + 'px';
	  row.innerHTML = '<span>R' + n + '</span> <button onclick="save(' + n + ')">Close</button>';
	});
	v.onscroll = () => ` + fill + `; write()</script>`
}

func TestWithin(t *testing.T) {
	closeIt := func(name string) steps { return steps{inVain(inRow(name, commit("Close"))), expect("Saved")} }
	dialog := api.StepScope{Role: "dialog", Name: "Line"}
	playAll(t, map[string]scenario{
		"the row of exactly that name":  {page: rows("Acme Holdings", "Acme", "<b>Acme</b> North"), steps: closeIt("Acme"), stored: texts{"Acme"}},
		"never a longer name":           {page: rows("Acme Holdings", "<b>Acme</b> North"), steps: closeIt("Acme"), failure: `within a row that holds "Acme"`},
		"a code among words":            {page: rows("Order A-71 late", "Order A-7 late"), steps: closeIt("A-7"), stored: texts{"Order A-7 late"}},
		"a code that is only mentioned": {page: rows("A-9 replaces A-7"), steps: closeIt("A-7"), failure: "there is no"},
		"two such rows":                 {page: rows("Acme", "Acme"), steps: closeIt("Acme"), failure: "more than one"},
		"a row without the button":      {page: rows("Birch") + `<ul><li>Acme</ul>`, steps: closeIt("Acme"), failure: "there is no"},
		"a text in another row": {
			page: rows("Acme") + `<ul><li>Birch</ul>`, steps: steps{inRow("Acme", expect("Open")), inVain(inRow("Birch", expect("Open")))}, failure: "step 3",
		},
		"a dialog with a frame": {
			page:  saveButton(`save('page')`) + `<div role=dialog aria-label=Line><iframe srcdoc="<button onclick='parent.eval(&quot;save(1)&quot;)'>Save</button>"></iframe></div>`,
			steps: steps{{Do: api.StepClick, Name: "Save", Within: dialog}, expect("Saved")}, stored: texts{"1"},
		},
	})
}

func TestControlsThatAreNotInSight(t *testing.T) {
	closeIt := func(name string) steps { return steps{inRow(name, commit("Close")), expect("Saved")} }
	playAll(t, map[string]scenario{
		"shown by a style under the pointer": {
			page: `<style>tr:not(:hover) button { display: none }</style>` + rows("Acme", "Birch"), steps: closeIt("Birch"), stored: texts{"Birch"},
		},
		"faded in under the pointer": {
			page:  `<style>button { transition: opacity 50ms } tr:not(:hover) button { opacity: 0; pointer-events: none }</style>` + rows("Acme", "Birch"),
			steps: closeIt("Birch"), stored: texts{"Birch"},
		},
		"made under the pointer": {
			page:  `<ul><li>Acme<li onmouseenter="insertAdjacentHTML('beforeend', '<button onclick=save(2)>Close</button>')">Birch</ul>`,
			steps: closeIt("Birch"), stored: texts{"2"},
		},
		"in a menu within a menu": {
			page:  `<style>li:not(:hover) > ul { display: none }</style><ul><li>File<ul><li>More<ul><li>` + saveButton(`save('x')`) + `</ul></ul></ul>`,
			steps: thenSave(), stored: texts{"x"},
		},
		"the pointer never picks the row": {
			page: `<style>tr:not(:hover) button { display: none }</style>` + rows("Acme", "Birch"), steps: steps{inVain(commit("Close"))}, failure: "there is no",
		},
		"far down a list":             {page: longList(`write()`), steps: closeIt("R377"), stored: texts{"377"}},
		"in a list that fetches rows": {page: longList(`later(5).then(write)`), steps: closeIt("R45"), stored: texts{"45"}},
	})
}

// autocomplete suggests names after a pause, with the typed part in bold. onPick gets the entry as li.
func autocomplete(onPick string) string {
	return `<input aria-label=Customer id=f><ul id=l style="position:absolute;background:white"></ul><p>Acme</p><script>
	let timer;
	f.oninput = () => { clearTimeout(timer); timer = setTimeout(() => {
	  l.innerHTML = ['Acme Holdings', 'Acme', 'Acme North'].filter((name) => name.startsWith(f.value))
	    .map((name) => '<li><b>' + f.value + '</b>' + name.slice(f.value.length)).join('') }, 50) };
	l.onclick = (event) => { const li = event.target.closest('li'); ` + onPick + ` }</script>` + saveButton(`save(f.dataset.id)`)
}

func TestChoose(t *testing.T) {
	pick := func(option string) api.Step {
		return api.Step{Do: api.StepChoose, Name: "Customer", Option: option, Repeatable: true, TimeoutSeconds: 2}
	}
	const take = `f.dataset.id = f.value = li.textContent; l.innerHTML = ''`
	const widget = `<div role=combobox aria-label=Customer id=w tabindex=0 onclick="l.hidden = false">None</div>
	<div id=l hidden style="position:absolute;background:white" onclick="w.textContent = event.target.textContent; hidden = true; taken()">
	<div role=option>Acme Holdings</div><div role=option>Acme</div></div>`
	const replaced = `<label for=s>Customer</label><select id=s hidden><option>None<option>Acme</select><span id=w onclick="d.hidden = false">None</span>
	<div id=d hidden style="position:absolute;background:white"><input oninput="r.innerHTML = '<div>' + value + ' Holdings</div><div>' + value + '</div>'">
	<div id=r onclick="s.value = w.textContent = event.target.textContent; d.hidden = true"></div></div>`
	saving := pick("Acme")
	saving.Repeatable = false
	playAll(t, map[string]scenario{
		"a plain list": {
			page: `<select aria-label=Customer id=f><option>Acme Holdings<option>Acme</select>` + saveButton(`save(f.value)`), steps: thenSave(pick("Acme")), stored: texts{"Acme"},
		},
		"an autocomplete":        {page: autocomplete(take), steps: thenSave(pick("Acme")), stored: texts{"Acme"}},
		"only longer entries":    {page: autocomplete(take), steps: thenSave(inVain(pick("Acme N"))), failure: `no entry "Acme N", only "Acme North"`},
		"the page takes another": {page: autocomplete(`f.value = 'Acme North'; l.innerHTML = ''`), steps: thenSave(pick("Acme")), failure: `it shows "Acme North"`},
		"the page takes none":    {page: autocomplete(``), steps: thenSave(inVain(pick("Acme"))), failure: "did not take the entry"},
		"a widget": {
			page: widget + `<script>taken = () => {}</script>` + saveButton(`save(w.textContent)`), steps: thenSave(pick("Acme")), stored: texts{"Acme"},
		},
		"a widget that saves": {page: widget + `<script>taken = () => save(w.textContent)</script>`, steps: steps{saving, expect("Saved")}, stored: texts{"Acme"}},
		"a choice that is undone later": {
			page:  widget + `<script>taken = () => {}</script><input aria-label=Town oninput="w.textContent = 'None'">` + saveButton(`save(w.textContent)`),
			steps: thenSave(pick("Acme"), fill("Town", "Leith")), failure: `it shows "None"`,
		},
		"a list that a script has replaced": {page: replaced + saveButton(`save(s.value)`), steps: thenSave(pick("Acme")), stored: texts{"Acme"}},
	})
}
