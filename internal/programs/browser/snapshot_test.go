package browser_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

var refs = regexp.MustCompile(`d\d+e\d+`)

func TestSnapshot(t *testing.T) {
	v := open(t, `<h1>Stock</h1><p>Two <b>items</b> left.</p><p hidden>Unseen</p><p>button "Forged" [x]</p>
		<input type=password aria-label=Password value=hunter2><input name=otp aria-label=Code value=123456>
		<label><input type=checkbox checked> Low</label><select aria-label=Site><option>Leeds<option selected>Porto</select>
		<table><tr><th>SKU<th>Item<tr><td>P-1<td><a href="/stock/1">Bolt</a></table>
		<iframe title=Map src="`+publish(partner+"/map", `<button disabled>Zoom</button>`)+`"></iframe>`)
	want := `heading "Stock"
"Two items left."
"button \"Forged\" [x]"
textbox "Password" [ref] (value withheld)
textbox "Code" [ref] (value withheld)
checkbox "Low" [ref] checked
combobox "Site" [ref] value="Porto" options="Leeds","Porto"
table
  row: "SKU" | "Item"
  row: "P-1" | link "Bolt" [ref] url="/stock/1"
iframe "Map"
  button "Zoom" [ref] disabled
`
	outline := v.outline()
	if diff := cmp.Diff(want, refs.ReplaceAllString(outline, "ref")); diff != "" {
		t.Fatal(diff)
	}

	all := refs.FindAllString(outline, -1)
	zoom, err := v.ByRef(v.ctx, all[len(all)-1])
	must(t, err)
	reading, err := zoom.Read(v.ctx, "")
	must(t, err)
	if reading.FrameURL != partner+"/map" || reading.Page.URL != home+"/t/TestSnapshot" {
		t.Errorf("got %+v", reading.Facts)
	}

	must(t, v.Navigate(v.ctx, home+"/t/TestSnapshot", nil))
	v.outline()
	if _, err := v.ByRef(v.ctx, all[0]); !errors.Is(err, browser.ErrChanged) {
		t.Errorf("a ref of the last page gave %v, want ErrChanged", err)
	}
}

func TestScreenshotOfATabInTheBackground(t *testing.T) {
	v := open(t, `<body style="background:red">`)
	must(t, chromium.Show(v.ctx, "about:blank"))
	for range 3 {
		shot, err := v.Screenshot(v.ctx)
		must(t, err)
		picture, err := jpeg.Decode(bytes.NewReader(shot))
		must(t, err)
		if red, green, _, _ := picture.At(300, 300).RGBA(); red < 0xf000 || green > 0x1000 {
			t.Fatalf("the picture of %v is not of the red page", picture.Bounds())
		}
	}
}

func longTable(rows int) string {
	var html strings.Builder
	html.WriteString("<table>")
	for i := range rows {
		fmt.Fprintf(&html, `<tr><td>Row %d.<td><a href="/stock/%d">Steel bolt</a><td>Leeds<td>%d<td><button>Details</button>`, i, i, i*7)
	}
	return html.String() + "</table>"
}

func TestALongPageIsOutlinedWhereItIsScrolledTo(t *testing.T) {
	v := open(t, longTable(1000))
	must(t, v.Scroll(v.ctx, nil, 0, 1000, nil))
	snapshot, err := v.Snapshot(v.ctx, api.MaxSnapshotBytes)
	must(t, err)
	if o := snapshot.Outline; !snapshot.Partial || !strings.Contains(o, "Row 999.") || strings.Contains(o, "Row 0.") {
		t.Errorf("got partial %v with\n%s", snapshot.Partial, o)
	}
	small, err := v.Snapshot(v.ctx, 500)
	must(t, err)
	if len(small.Outline) > 500 || small.Outline == "" {
		t.Errorf("got %d bytes, want at most 500", len(small.Outline))
	}
}

func TestAListsSnapshotLeavesOutWhatIsHiddenOrRepeated(t *testing.T) {
	var rows strings.Builder
	for i := range 25 {
		fmt.Fprintf(&rows, `<tr><td><a href="/notes/%d">Note %[1]d</a><div class=more><a href="/notes/%[1]d/edit">Edit</a> | <a href="/notes/%[1]d/trash">Trash</a></div>
			<td><a href="/people/7">Jo Doe</a><td>Draft`, i)
	}
	v := open(t, `<style>.more {position: relative; left: -9999em} tr:hover .more {left: 0}</style><table>`+rows.String()+`</table>`)
	outline := v.outline()
	for text, want := range map[string]int{`link "Note `: 25, `"Jo Doe"`: 25, `link "Jo Doe"`: 1, `"Trash"`: 1, "url=": 0} {
		if got := strings.Count(outline, text); got != want {
			t.Errorf("%s is there %d times, want %d, in\n%s", text, got, want, outline)
		}
	}
	found, err := v.Search(v.ctx, "note 24", api.MaxFoundBytes)
	must(t, err)
	if !strings.Contains(found.Outline, `url="/notes/24/trash"`) || strings.Contains(found.Outline, "Note 23") {
		t.Errorf("the search gave\n%s", found.Outline)
	}
}
