package browser_test

import (
	"testing"

	"github.com/ambitworks/ambit/internal/programs/browser"
)

// marks is a button that says whether a real click reached it.
const marks = `<button id=b onclick='this.textContent = event.isTrusted ? "Clicked" : "Faked"'>Go</button>`

func TestFindsAndClicksEverywhere(t *testing.T) {
	const below = `<div style="height:3000px"></div>`
	shadow := func(mode string) string {
		return `<x-box></x-box><script>customElements.define("x-box", class extends HTMLElement {
			constructor() { super(); this.attachShadow({mode: "` + mode + `"}).innerHTML = ` + "`" + marks + "`" + ` } })</script>`
	}
	inner := publish(home+"/inner", marks)
	across := publish(partner+"/inner", below+marks)
	for name, html := range map[string]string{
		"far down":           below + marks,
		"late":               "<body><script>setTimeout(() => document.body.innerHTML = `" + marks + "`, 300)</script>",
		"beside a hidden":    `<button hidden>Go</button><iframe hidden src="` + inner + `"></iframe>` + marks,
		"open shadow":        shadow("open"),
		"closed shadow":      shadow("closed"),
		"frame":              below + `<iframe style="border:20px solid;padding:30px;transform:scale(.7)" src="` + inner + `"></iframe>`,
		"cross-origin frame": below + `<iframe src="` + across + `"></iframe>`,
		"nested frames":      `<iframe width=600 height=400 src="` + publish(partner+"/middle", `<p>Text</p><iframe src="`+inner+`"></iframe>`) + `"></iframe>`,
	} {
		t.Run(name, func(t *testing.T) {
			v := open(t, html)
			must(t, v.click(button(" Go ")))
			v.wantText("#b", "Clicked")
		})
	}
}

func TestAccessibleNames(t *testing.T) {
	v := open(t, `
		<label for=a>Customer <span aria-hidden=true>*</span></label><input id=a value=a>
		<label>Quantity <input type=number value=2></label>
		<span id=l>Due</span><span id=m hidden>date</span><input aria-labelledby="l m" value=c>
		<input type=submit value="Send it"><input placeholder=Notes value=e>
		<table><tr><td><a href=#><img alt=Open> <b>it</b>em</a></table>`)
	for query, want := range map[browser.Query]string{
		{Role: "textbox", Name: "Customer"}:    "a",
		{Role: "spinbutton", Name: "Quantity"}: "2",
		{Name: "Due date"}:                     "c",
		{Role: "button"}:                       "Send it",
		{Role: "textbox", Name: "Notes"}:       "e",
		{Name: "Open item"}:                    "item",
	} {
		element, err := v.Find(v.ctx, query)
		must(t, err)
		if got, _ := element.Text(v.ctx); got != want {
			t.Errorf("%v has %q, want %q", query, got, want)
		}
	}
}

func TestRefusesToGuess(t *testing.T) {
	v := open(t, marks+`<iframe src="`+publish(partner+"/twin", marks)+`"></iframe>`)
	_, err := v.Find(v.ctx, button("Go"))
	wantError(t, err, `more than one button named "Go"`)
	_, err = v.Find(v.ctx, button("G"))
	wantError(t, err, `no button named "G", only "Go"`)
	_, err = v.Find(v.ctx, css("]["))
	wantError(t, err, "not a valid selector")
}

func TestAMissNamesWhatWasProbablyMeant(t *testing.T) {
	v := open(t, `<label>Tool <input></label><label>Days * <input type=number></label>`)
	_, err := v.Find(v.ctx, browser.Query{Role: "textbox", Name: "days"})
	wantError(t, err, `only spinbutton "Days *"`)
	_, err = v.Find(v.ctx, browser.Query{Role: "textbox", Name: "Shelf"})
	wantError(t, err, `only "Tool"`)
}

func TestALabelIsReadAfresh(t *testing.T) {
	v := open(t, `<label for=a>Name</label><input id=a value=a><input id=b value=b>
		<button onclick="document.querySelector('label').htmlFor = 'b'">Move</button>`)
	for _, want := range []string{"a", "b"} {
		field, err := v.Find(v.ctx, browser.Query{Role: "textbox", Name: "Name"})
		must(t, err)
		if got, _ := field.Text(v.ctx); got != want {
			t.Errorf("the label names %q, want %q", got, want)
		}
		must(t, v.click(button("Move")))
	}
}
