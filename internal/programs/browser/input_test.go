package browser_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/programs/browser"
)

func TestTypedTextStaysText(t *testing.T) {
	v := open(t, `<form onsubmit="out.textContent = 'submitted'; return false"><input id=line value=old><textarea id=area>old</textarea>
		<div id=rich contenteditable>old</div><input id=day type=date><input id=short maxlength=3><input id=count type=number></form><p id=out>open`)
	const awkward = `"'); <b>{{x}}</b> 日本 🙂`
	for _, c := range []struct{ selector, text, want string }{
		{"#line", awkward, awkward}, {"#line", "a\nb\n", "a b"}, {"#line", "", ""},
		{"#area", "a\nb", "a\nb"}, {"#rich", awkward, awkward}, {"#day", "2030-01-31", "2030-01-31"},
	} {
		must(t, v.look(css(c.selector), "").Type(v.ctx, c.text, nil))
		v.wantText(c.selector, c.want)
	}
	v.wantText("#out", "open")
	wantError(t, v.look(css("#short"), "").Type(v.ctx, "12345", nil), "at most 3 characters")
	wantError(t, v.look(css("#count"), "").Type(v.ctx, "12 boxes", nil), "only a number")
	wantError(t, v.look(css("#day"), "").Type(v.ctx, "31/01/2030", nil), "standard form")

	must(t, v.look(css("#line"), "Enter").Press(v.ctx, nil))
	must(t, v.look(browser.Query{}, "Tab").Press(v.ctx, nil))
	if kind := v.look(browser.Query{}, "").FieldKind; kind != "multiline" {
		t.Errorf("Tab moved the focus to a %q field", kind)
	}
}

func TestSelectAndStyledCheckbox(t *testing.T) {
	v := open(t, `<select onchange="out.textContent = value"><option value=1>One<option value=2> Two </select><p id=out>none</p>
		<input id=c type=checkbox hidden><label for=c>Urgent</label>`)
	must(t, v.look(css("select"), "").Select(v.ctx, "Two", nil))
	v.wantText("#out", "2")
	wantError(t, v.look(css("select"), "").Select(v.ctx, "2", nil), `no option "2", only "One", "Two"`)

	box := browser.Query{Role: "checkbox", Name: "Urgent"}
	must(t, v.click(box))
	if !v.look(box, "").Checked {
		t.Error("the box is not checked")
	}
}

func TestNothingElseIsClicked(t *testing.T) {
	const out = `<p id=out>untouched</p>`
	const harm = ` onclick="out.textContent = 'harmed'"`
	for name, c := range map[string]struct{ html, want string }{
		"covered":          {`<button id=b>Go</button><div style="position:fixed;inset:0"` + harm + `></div>`, "covers it"},
		"disabled":         {`<button id=b aria-disabled=true` + harm + `>Go</button>`, "disabled"},
		"renamed on hover": {`<button id=b onmouseover="this.textContent = 'Pay'"` + harm + `>Go</button>`, "changed"},
		"covered on hover": {`<button id=b onmouseover="trap.hidden = false">Go</button><div id=trap hidden style="position:fixed;inset:0"` + harm + `></div>`, "changed"},
		"filled by a button": {
			`<div id=b role=link style="display:flex"><button style="flex:1"` + harm + `>Delete</button></div>`, "covers it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := open(t, c.html+out)
			wantError(t, v.click(css("#b")), c.want)
			v.wantText("#out", "untouched")
		})
	}
	t.Run("a tooltip is no change", func(t *testing.T) {
		v := open(t, `<button id=b title=Hint onmouseover="this.title = ''" onclick="out.textContent = 'clicked'">Go</button>`+out)
		must(t, v.click(css("#b")))
		v.wantText("#out", "clicked")
	})
	t.Run("no permit", func(t *testing.T) {
		v := open(t, `<button id=b`+harm+`>Go</button>`+out)
		wantError(t, v.look(css("#b"), "").Click(v.ctx, func() error { return errors.New("too late") }), "too late")
		v.wantText("#out", "untouched")
	})
}

func TestAReadingGoesStale(t *testing.T) {
	for name, change := range map[string]string{
		"label": "b.textContent = 'Pay'", "row": "who.textContent = 'Beta'", "form value": "qty.value = 400",
		"target": "b.form.setAttribute('action', '/other')", "address": "history.pushState(0, '', '/elsewhere')", "removed": "b.remove()",
	} {
		t.Run(name, func(t *testing.T) {
			v := open(t, `<form><input id=qty name=qty value=40><table><tr><td id=who>Acme<td><button id=b>Go</button></table></form>
				<button id=change onclick="`+change+`">Change</button>`)
			before := v.look(css("#b"), "")
			must(t, v.click(css("#change")))
			if err := before.Click(v.ctx, nil); !errors.Is(err, browser.ErrChanged) {
				t.Fatalf("got %v, want ErrChanged", err)
			}
		})
	}
}

func TestFactsAreOutOfThePagesReach(t *testing.T) {
	v := open(t, `<div role=dialog aria-label=Basket lang=de><form action="/pay"><input name=action><input name=elements><input name=parentNode>
		<button aria-label=Continue title=Next><span id=part>Pay 12 €</span><i hidden>Hidden</i></button></form></div>
		<input id=shown autocomplete=current-password><input id=code autocomplete=one-time-code><input id=card name=cardNumber>
		<a href="../x?y" download>File</a>
		<script>Element.prototype.getAttribute = () => 'Harmless'; JSON.stringify = () => ''; window.getComputedStyle = null</script>`)
	for _, facts := range []browser.Facts{v.look(css("#part"), "").Facts, v.look(css("[name=action]"), "Enter").Facts} {
		for _, label := range []string{"Continue", "Next", "Pay 12 €", "Pay 12 €Hidden"} {
			if !slices.Contains(facts.Labels, label) {
				t.Errorf("labels %q lack %q", facts.Labels, label)
			}
		}
		if !facts.Submits || facts.TargetURL != home+"/pay" || !strings.HasPrefix(facts.Dialog, "Basket") || facts.Page.Lang != "de" {
			t.Errorf("got %+v", facts)
		}
	}
	for selector, want := range map[string]string{"#shown": "password", "#code": "one_time_code", "#card": "payment", "[name=action]": "text"} {
		if got := v.look(css(selector), "").FieldKind; got != want {
			t.Errorf("%s is a %q field, want %q", selector, got, want)
		}
	}
	if link := v.look(css("a"), ""); link.TargetURL != home+"/x?y" || !link.Download {
		t.Errorf("got %+v", link.Facts)
	}
}

func TestDialogs(t *testing.T) {
	v := open(t, `<button onclick="alert('Careful'); out.textContent = prompt('Why?', 'Because') + ' ' + confirm('Really?')">Go</button><p id=out></p>`)
	for want, accept := range map[string]bool{"Because true": true, "null false": false} {
		must(t, v.click(button("Go")))
		for _, question := range []string{"Why?", "Really?"} {
			dialog := v.Dialog()
			if dialog == nil || dialog.Message != question {
				t.Fatalf("got dialog %+v, want %q", dialog, question)
			}
			if _, err := v.Snapshot(v.ctx, 1000); !errors.Is(err, browser.ErrDialog) {
				t.Fatalf("got %v, want ErrDialog", err)
			}
			must(t, v.Answer(v.ctx, dialog, accept, nil))
		}
		v.wantText("#out", want)
	}
	if notes := strings.Join(v.Notes(), " "); !strings.Contains(notes, "Careful") {
		t.Errorf("got notes %q", notes)
	}
}
