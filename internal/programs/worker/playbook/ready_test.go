package playbook_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
)

// nameForm saves its one field.
const nameForm = `<input id=f aria-label=Name><button onclick="save(f.value)">Save</button>`

func TestAStepWaitsForWhatTheLastOneStarted(t *testing.T) {
	// Each of these ends by emptying the field, so a name that is typed too early is lost.
	after := func(script string) scenario {
		return scenario{
			page:  `<button onclick="` + script + `">New</button>` + nameForm + `<script>const wipe = () => { f.value = '' }</script>`,
			steps: thenSave(touch("New"), fill("Name", "Vega")), stored: texts{"Vega"},
		}
	}
	playAll(t, map[string]scenario{
		"a chain of requests":         after(`later(80).then(() => later(80)).then(wipe)`),
		"a timer":                     after(`setTimeout(wipe, 250)`),
		"a timer after a reply":       after(`later(50).then(() => setTimeout(() => later(50).then(wipe), 120))`),
		"an XMLHttpRequest":           after(`const x = new XMLHttpRequest(); x.open('GET', '/wait?ms=150'); x.onload = wipe; x.send()`),
		"an interval that ticks once": after(`const id = setInterval(() => { clearInterval(id); wipe() }, 250)`),
		"a redraw":                    after(`requestAnimationFrame(() => requestAnimationFrame(wipe))`),
		"a script that it loads":      after(`const s = document.createElement('script'); s.src = '/wait?ms=150'; s.onload = s.onerror = wipe; document.head.append(s)`),
		"a mask over the field": {
			page: nameForm + `<div id=mask style="position:fixed;inset:0"></div>
				<script>const clock = setInterval(() => { clearInterval(clock); f.value = 'old'; mask.remove() }, 400)</script>`,
			steps: thenSave(fill("Name", "Vega")), stored: texts{"Vega"},
		},
	})
}

func TestWhatNeverEndsHoldsNothingUp(t *testing.T) {
	beside := func(script string) scenario {
		return scenario{page: nameForm + `<i id=clock></i><script>` + script + `</script>`, steps: thenSave(fill("Name", "Vega")), stored: texts{"Vega"}}
	}
	playAll(t, map[string]scenario{
		"a clock and a poll":       beside(`setInterval(() => { clock.textContent = Date.now(); later(300) }, 200)`),
		"a timer that sets itself": beside(`function poll() { later(10).then(() => setTimeout(poll, 150)) } poll()`),
		"a spinner":                beside(`function spin() { clock.textContent = Math.random(); requestAnimationFrame(spin) } spin()`),
		"a poll that fails":        beside(`setInterval(() => fetch('/nowhere', {method: 'POST'}), 150)`),
	})
}

func TestFindingElements(t *testing.T) {
	playAll(t, map[string]scenario{
		"not behind a modal dialog": {
			page: `<input aria-label=Name><button>Save</button><div style="position:fixed;inset:0"></div>
				<div role=dialog style="position:fixed;top:90px">` + nameForm + `</div>`,
			steps: thenSave(fill("Name", "Vega")), stored: texts{"Vega"},
		},
		"not behind a backdrop": {
			page:  `<button>Save</button><div style="position:fixed;inset:0"></div><div style="position:fixed;top:90px">` + nameForm + `</div>`,
			steps: thenSave(), stored: texts{""},
		},
		"under a calendar that typing opened": {
			page: nameForm + `<div id=days hidden style="position:absolute;inset:0 0 auto 150px;height:200px"></div>
				<script>f.oninput = () => { days.hidden = false }; onmousedown = () => { days.hidden = true }</script>`,
			steps: thenSave(fill("Name", "1 May")), stored: texts{"1 May"},
		},
		"no twin that nobody can see": {
			page:  `<button style="position:absolute;left:-999px">Save</button><p style="opacity:0"><button>Save</button></p>` + nameForm,
			steps: thenSave(), stored: texts{""},
		},
		"by the name that Chrome shows": {
			page:  `<button style="text-transform:uppercase" onclick="save('sent')">Send</button>`,
			steps: steps{commit("SEND")}, stored: texts{"sent"},
		},
		"under a frozen column": {
			page: `<div style="width:500px;overflow:auto"><div style="display:flex;width:2000px">
				<b style="position:sticky;left:0;flex:0 0 380px;background:#fff">Row</b>
				<button style="margin-left:900px" onclick="save('far')">Save</button></div></div>`,
			steps: thenSave(), stored: texts{"far"},
		},
		"under the pointer": {
			page: `<style>nav:not(:hover) button { display: none }</style>
				<nav><a href=/away>Books</a><button ondblclick="save('closed')">Close</button></nav>`,
			steps:  steps{{Do: api.StepHover, Name: "Books"}, {Do: api.StepDoubleClick, Name: "Close"}},
			stored: texts{"closed"},
		},
	})
}
