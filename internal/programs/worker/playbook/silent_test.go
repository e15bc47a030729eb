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
