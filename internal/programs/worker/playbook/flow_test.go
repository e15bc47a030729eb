package playbook_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// written fills in steps as a route's file has them, for a German site. lines has the fields item, count, note and due.
func written(t testing.TB, lines, source string) steps {
	t.Helper()
	definition, err := route.Read(strings.NewReader(`key: a
title: A
kind: playbook
origins: [https://a.example]
params:
  - name: lines
    type: list
    default: ''
    fields: [{name: item}, {name: count, type: number, default: '1'}, {name: note, default: ''}, {name: due, type: date, default: ''}]
steps: ` + source))
	if err != nil {
		t.Fatal(err)
	}
	r, err := route.Compile(definition)
	if err != nil {
		t.Fatal(err)
	}
	values, err := r.Bind(route.Message{}, api.Params{"lines": lines}, notation.Locale{})
	if err != nil {
		t.Fatal(err)
	}
	filled, err := r.Fill(values, map[string]*api.App{"https://a.example": {AppDefinition: api.AppDefinition{Locale: "de-DE"}}})
	if err != nil {
		t.Fatal(err)
	}
	return filled
}

const threeLines = `[{"item": "Bolt", "count": 1.5}, {"item": "{{note}}", "note": "rush"}, {"item": "Nut", "count": 30}]`

// grid adds a row of fields for each line. onAdd runs after that.
func grid(onAdd string) string {
	return `<table id=g></table><button onclick="g.insertRow().innerHTML = '<td><input name=item><td><input name=count><td><input name=note>'; ` + onAdd + `">Add</button>` +
		saveButton(`save([...g.querySelectorAll('input')].map((field) => field.value).join('|'))`)
}

const fillGrid = `[{do: each, in: lines, steps: [
  {do: click, name: Add, repeatable: true},
  {do: type, selector: 'tr:last-child [name=item]', text: '{{item}}', repeatable: true},
  {do: type, selector: 'tr:last-child [name=count]', text: '{{count}}', repeatable: true},
  {do: if, param: note, then: [{do: type, selector: 'tr:last-child [name=note]', text: '{{note}}', repeatable: true}]}]},
  {do: click, name: Save}, {do: expect, text: Saved}]`

// booking stores each item by itself, and numbers it. It refuses nuts.
const booking = `<input aria-label=Item id=f><output id=o></output><script>let n = 0</script>
<button onclick="post(f.value, f.value === 'Nut' ? 'status=409' : '').then((answer) => { if (answer.ok) o.value = 'B-' + ++n })">Book</button>`

const bookEach = `[{do: each, in: lines, steps: [
  {do: type, name: Item, text: '{{item}}', repeatable: true}, {do: click, name: Book}, {do: read, selector: output, as: code}]}]`

func TestLines(t *testing.T) {
	playAll(t, map[string]scenario{
		"each line is typed as the site writes it, and stays text": {
			page: grid(``), steps: written(t, threeLines, fillGrid), stored: texts{"Bolt|1,5||{{note}}|1|rush|Nut|30|"},
		},
		"no lines": {page: grid(``), steps: written(t, ``, fillGrid), stored: texts{""}},
		"a later line spoils an earlier one": {
			page: grid(`if (g.rows.length === 3) g.querySelector('[name=count]').value = 7`), steps: written(t, threeLines, fillGrid), failure: `but it shows "7"`,
		},
		"a write for each line": {
			page: booking, steps: written(t, `[{"item": "Bolt"}, {"item": "Bolt"}]`, bookEach),
			stored: texts{"Bolt", "Bolt"}, output: map[string]string{"code.1": "B-1", "code.2": "B-2"},
		},
		"the browser's own fields take the plain form": {
			page: `<input type=date aria-label=Due id=d><input type=number step=any aria-label=Count id=c>` + saveButton(`save(d.value + ' ' + c.value)`),
			steps: written(t, `[{"item": "Oil", "count": 1.125, "due": "2031-03-04"}]`, `[{do: each, in: lines, steps: [
			  {do: type, name: Due, text: '{{due}}', repeatable: true}, {do: type, name: Count, text: '{{count}}', repeatable: true}, {do: click, name: Save}]}]`),
			stored: texts{"2031-03-04 1.125"},
		},
	})
}

// entryRow has one pair of fields for all lines, which stay filled. Add runs onAdd.
func entryRow(onAdd string) string {
	return `<input aria-label=Item id=i><input aria-label=Count id=c><ul id=u></ul><p id=m></p>
	<script>const add = () => u.insertAdjacentHTML('beforeend', '<li>' + i.value + ' ' + c.value)</script><button onclick="` + onAdd + `">Add</button>` +
		saveButton(`save([...u.children].map((line) => line.textContent).join('|'))`)
}

func TestNoLineIsLost(t *testing.T) {
	const lines = "Bolt;3\nNut;20\nNut;7"
	addEach := written(t, lines, `[{do: each, in: lines, steps: [{do: type, name: Item, text: '{{item}}', repeatable: true},
	  {do: type, name: Count, text: '{{count}}', repeatable: true}, {do: click, name: Add, repeatable: true}]}, {do: click, name: Save}]`)
	const redraw = `g.querySelectorAll('input').forEach((field) => field.setAttribute('value', field.value)); g.innerHTML += '';`
	const reset = `g.querySelector('[name=count]').value = 1`
	inGrid := written(t, lines, fillGrid)
	playAll(t, map[string]scenario{
		"fields that stay filled": {page: entryRow(`add()`), steps: addEach, stored: texts{"Bolt 3|Nut 20|Nut 7"}},
		"a line that is refused": {
			page: entryRow(`c.value > 10 ? m.textContent = 'No more ' + i.value : add()`), steps: addEach, failure: "item 3 was entered over item 2",
		},
		"a grid that is full":        {page: grid(`if (g.rows.length > 2) g.deleteRow(-1)`), steps: inGrid, failure: "item 3 was entered over item 2"},
		"a grid that is drawn anew":  {page: grid(redraw), steps: inGrid, stored: texts{"Bolt|3||Nut|20||Nut|7|"}},
		"and resets the last line":   {page: grid(redraw + `if (g.rows.length === 2) ` + reset), steps: inGrid, failure: "for item 1"},
		"and resets an earlier line": {page: grid(redraw + `if (g.rows.length === 3) ` + reset), steps: inGrid, failure: "for item 1"},
	})
}

func TestAFailedSearchFindsNothingEitherWay(t *testing.T) {
	page := `<button onclick="post('find', 'status=503')">Find</button>` + saveButton(`save('x')`)
	playAll(t, map[string]scenario{"it stops": {
		page: page, steps: thenSave(touch("Find"), api.Step{Do: api.StepIf, Text: "Vega", Then: steps{{Do: api.StepStop, Note: "It exists"}}}),
		stored: texts{"find"}, failure: "answered with 503",
	}})
}

func TestARunThatStopsHalfwaySaysWhichWritesWereMade(t *testing.T) {
	s := newSite(t, booking)
	s.Start()
	r := s.play(t, written(t, `[{"item": "Bolt"}, {"item": "Pin"}, {"item": "Nut"}, {"item": "Cap"}]`, bookEach)...)
	r.wantFailure(t, "for item 3")
	s.wantStored(t, "Bolt", "Pin", "Nut")
	if want := []api.StepPlace{{Step: 3, Item: 1}, {Step: 3, Item: 2}}; !slices.Equal(r.made, want) {
		t.Errorf("made %v, want %v", r.made, want)
	}
}

func TestValuesThatAreRead(t *testing.T) {
	const ticket = `<p id=n>T-7 {{x}}</p><p id=none></p><input aria-label=Reference id=f>`
	copyIt := `[{do: read, selector: '#n', as: it}, {do: type, name: Reference, text: 'Re: {{it}}', repeatable: true}, {do: click, name: Save}]`
	playAll(t, map[string]scenario{
		"typed later": {
			page: ticket + saveButton(`save(f.value)`), steps: written(t, ``, copyIt), stored: texts{"Re: T-7 {{x}}"}, output: map[string]string{"it": "T-7 {{x}}"},
		},
		"a blank one names nothing": {
			page:    ticket + saveButton(`save('x')`),
			steps:   written(t, ``, `[{do: read, selector: '#none', as: it, optional: true}, {do: click, role: button, name: '{{it}}'}]`),
			failure: "it is empty, and the step's name needs it", output: map[string]string{"it": ""},
		},
		"one from the other branch": {
			page:  saveButton(`save('x')`),
			steps: written(t, ``, `[{do: if, text: Old, then: [{do: read, selector: p, as: it}]}, {do: click, name: '{{it}}'}]`), failure: "no step has read it",
		},
		"one that the write did not change is no evidence": {
			page:   `<p id=n>T-7</p>` + saveButton(`post('x')`),
			steps:  written(t, ``, `[{do: click, name: Save}, {do: read, selector: '#n', as: it}, {do: expect, text: '{{it}}', timeout_seconds: 1}]`),
			stored: texts{"x"}, output: map[string]string{"it": "T-7"}, failure: "before the write too",
		},
	})
}

func TestStop(t *testing.T) {
	onlyIfNew := func(outcome string) steps {
		return written(t, ``, `[{do: if, text: Vega, then: [{do: stop, note: It exists, outcome: `+outcome+`}]}, {do: click, name: Save}, {do: expect, text: Saved}]`)
	}
	playAll(t, map[string]scenario{
		"not reached": {page: saveButton(`save('x')`), steps: onlyIfNew("succeeded"), stored: texts{"x"}},
		"failed":      {page: `Vega` + saveButton(`save('x')`), steps: onlyIfNew("failed"), failure: "It exists"},
		"it does not excuse the write before it": {
			page: saveButton(``), steps: written(t, ``, `[{do: click, name: Save}, {do: stop, note: Done}]`), failure: "sent nothing",
		},
	})
	s := newSite(t, `Vega`+saveButton(`save('x')`))
	s.Start()
	if r := s.play(t, onlyIfNew("succeeded")...); r.err != nil || r.note != "It exists" || len(r.announced) > 0 {
		t.Errorf("it ended with %+v", r)
	}
}

func TestKeysWithModifiers(t *testing.T) {
	page := `<input aria-label=A><input aria-label=B><script>
	onkeydown = (e) => { if (e.key === 's' && e.ctrlKey && !e.shiftKey) { e.preventDefault(); save(document.activeElement.ariaLabel) } }</script>`
	playAll(t, map[string]scenario{"back and save": {
		page: page, steps: steps{fill("B", "x"), press("Shift+Tab"), {Do: api.StepPress, Key: "Ctrl+S"}, expect("Saved")}, stored: texts{"A"},
	}})
}
