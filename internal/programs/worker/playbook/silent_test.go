package playbook_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
)

func TestAnItemThatSendsNothingIsNoSuccess(t *testing.T) {
	const page = `<input aria-label=Item id=f><button onclick="f.value === 'Shim' ? say('No such thing') : save(f.value)">Book</button>`
	book := func(lines string) steps {
		return written(t, lines, `[{do: each, in: lines, steps: [{do: type, name: Item, text: '{{item}}', repeatable: true}, {do: click, name: Book}]}]`)
	}
	playAll(t, map[string]scenario{
		"after one that did":  {page: page, steps: book("Pin\nShim\nClip"), stored: texts{"Pin"}, failure: "for item 2, although it did for item 1"},
		"before one that did": {page: page, steps: book("Shim\nPin"), stored: texts{"Pin"}, failure: "for item 1, although it did for item 2"},
	})
}

func TestAWriteThatThePageTurnsDownIsNoSuccess(t *testing.T) {
	page := func(onSave string) string {
		return `<p id=m role=status></p>` + saveButton(onSave) + `<button onclick="save('mail')">Send</button>`
	}
	thenSend := steps{commit("Save"), commit("Send"), expect("Saved")}
	playAll(t, map[string]scenario{
		"although the next one would pass": {page: page(`m.textContent = 'Give an amount'`), steps: thenSend, failure: "Give an amount"},
		"unlike one that adds to the page": {page: page(`m.textContent = 'Line added'; say('Pin')`), steps: thenSend, stored: texts{"mail"}},
		"with its check in a branch that is not taken": {
			page:  page(`post('x').then(() => { m.textContent = 'The name is in use' })`),
			steps: steps{commit("Save"), {Do: api.StepIf, Text: "Saved", Then: steps{read("#m")}}}, stored: texts{"x"}, failure: "branch that was not taken",
		},
		"a date that has lost its dashes": {
			page:  nameForm + `<script>f.onkeypress = (event) => event.key !== '-'</script>`,
			steps: thenSave(fill("Name", "2032-05-06")), failure: `it shows "20320506"`,
		},
	})
}

func TestAnIfWaitsForASlowSearch(t *testing.T) {
	find := func(delay string) string {
		return `<button onclick="later(` + delay + `).then(() => say('Vega'))">Find</button>` + saveButton(`save('x')`)
	}
	ifNew := func(seconds int) steps {
		search := touch("Find")
		search.TimeoutSeconds = 1 // Its request is then still open when the step ends.
		return thenSave(search, api.Step{Do: api.StepIf, Text: "Vega", TimeoutSeconds: seconds, Then: steps{{Do: api.StepStop, Note: "It exists"}}})
	}
	playAll(t, map[string]scenario{
		"that finds it":   {page: find("1500"), steps: ifNew(20)},
		"that never ends": {page: find("60000"), steps: ifNew(1), failure: "the site has not answered"},
	})
}
