package playbook_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// store has a file for any id, and keeps what a run gives it.
type store struct {
	downloads []browser.File
	tables    []api.Table
}

func (s *store) Fetch(id string) (*browser.File, error) {
	if id == "large.bin" {
		return &browser.File{Name: id, Bytes: largeFile()}, nil
	}
	return &browser.File{Name: id, Bytes: []byte("bytes of " + id)}, nil
}

func (s *store) KeepFile(_ int, _ string, file browser.File) error {
	s.downloads = append(s.downloads, file)
	return nil
}

func (s *store) KeepTable(_ string, table api.Table) { s.tables = append(s.tables, table) }

// largeFile takes several messages to the page, and has bytes that are no text.
func largeFile() []byte { return bytes.Repeat([]byte("\x00\xff\x80ab"), 500_000) }

func attach(name, file string) api.Step {
	return api.Step{Do: api.StepUpload, Name: name, File: file, Repeatable: true}
}

func TestUploads(t *testing.T) {
	const script = `<script>
		const describe = (files) => Promise.all([...files].map(async (f) => f.name + ' ' + f.type + ' ' + await f.text())).then((all) => all.join('; '));
		const send = (field) => describe(field.files).then(save);
	</script>`
	const saveButton = `<button onclick="send(f)">Save</button>` + script
	const offer = "offer.pdf application/pdf bytes of offer.pdf"
	playAll(t, map[string]scenario{
		"a plain field": {
			page: `<label>Offer <input id=f type=file></label>` + saveButton, steps: thenSave(attach("Offer", "offer.pdf")), stored: texts{offer},
		},
		"a field that is hidden behind its label": {
			page: `<label for=f>Offer</label><input id=f type=file hidden>` + saveButton, steps: thenSave(attach("Offer", "offer.pdf")), stored: texts{offer},
		},
		"a button that makes its own field, and sends at once": {
			page:  `<button onclick="const f = Object.assign(document.createElement('input'), {type: 'file', onchange: () => send(f)}); f.click()">Attach</button>` + script,
			steps: steps{{Do: api.StepUpload, Name: "Attach", File: "offer.pdf"}, expect("Saved")}, stored: texts{offer},
		},
		"two files for a form's one field": {
			page:  `<form><label>Offer <input id=f name=f type=file multiple></label></form>` + saveButton,
			steps: thenSave(attach("Offer", "offer.pdf"), attach("Offer", "plan.png")), stored: texts{offer + "; plan.png image/png bytes of plan.png"},
		},
		"a page that turns the file down": {
			page:  `<label>Offer <input id=f type=file onchange="alert('Too large'); this.value = ''"></label>` + saveButton,
			steps: thenSave(attach("Offer", "offer.pdf")), failure: "Too large",
		},
		"a site that turns the file down": {
			page:  `<label>Offer <input id=f type=file onchange="post('file', 'status=413')"></label>` + saveButton,
			steps: thenSave(attach("Offer", "offer.pdf")), stored: texts{"file"}, failure: "413",
		},
		"a later choice that clears the field": {
			page:  `<label>Offer <input id=f type=file></label><select aria-label=Kind onchange="f.value = ''"><option><option>Bid</select>` + saveButton,
			steps: thenSave(attach("Offer", "offer.pdf"), choose("Kind", "Bid")), failure: "dropped the file",
		},
		"a form that is cleared once it is saved": {
			page:  `<label>Offer <input id=f type=file></label><button onclick="send(f); f.value = ''">Add</button><button onclick="save('done')">Close</button>` + script,
			steps: steps{attach("Offer", "offer.pdf"), commit("Add"), commit("Close")}, stored: texts{offer, "done"},
		},
		"a button that asks for no file": {
			page: `<button>Attach</button>` + saveButton, steps: thenSave(attach("Attach", "offer.pdf")), failure: "opened none",
		},
	})
}

func TestALargeFileArrivesWholeAndOnceWithItsForm(t *testing.T) {
	s := newSite(t, `<form method=post action=/file enctype=multipart/form-data><input aria-label=Scan name=scan type=file><button>Save</button></form>`)
	sums := make(chan [sha256.Size]byte, 2)
	s.HandleFunc("POST /file", func(w http.ResponseWriter, r *http.Request) {
		if file, _, err := r.FormFile("scan"); err == nil {
			content, _ := io.ReadAll(file)
			sums <- sha256.Sum256(content)
		}
		_, _ = io.WriteString(w, "<p>Saved")
	})
	s.Start()
	s.play(t, thenSave(attach("Scan", "large.bin"))...).wantFailure(t, "")
	if len(sums) != 1 || <-sums != sha256.Sum256(largeFile()) {
		t.Error("the site did not get the file whole and once")
	}
}

func TestDownloads(t *testing.T) {
	s := newSite(t, `<a href=/export>Attachment</a> <a href=/export target=_blank>New tab</a> <a href=/plain download=named.txt>Attribute</a>
		<a href=/invoice.pdf target=_blank>Shown</a> <form method=post action=/export><button>Form</button></form>
		<iframe srcdoc="<a href=/export>Framed</a>"></iframe>
		<button onclick="later(50).then(() => { const a = Object.assign(document.createElement('a'), {download: 'made.csv', href: window.URL.createObjectURL(new Blob(['a;b']))});
			a.click(); window.URL.revokeObjectURL(a.href) })">Script</button>
		<a href=/endless>Endless</a> <a href=/cut>Cut</a> <a href=/ download=list.csv>Page</a> <button>Nothing</button>`)
	serve := func(pattern, body string, headers ...string) {
		s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			for i := 0; i < len(headers); i += 2 {
				w.Header().Set(headers[i], headers[i+1])
			}
			_, _ = io.WriteString(w, body)
		})
	}
	const disposition = "Content-Disposition"
	serve("GET /export", "a;b", disposition, "attachment; filename*=UTF-8''M%C3%A4rz.csv")
	serve("POST /export", "a;b", disposition, "attachment; filename=posted.csv")
	serve("GET /plain", "a;b")
	serve("GET /invoice.pdf", "a;b", "Content-Type", "application/pdf", disposition, `inline; filename="R-7.pdf"`)
	serve("GET /endless", strings.Repeat("x", 4096), disposition, "attachment", "Content-Length", fmt.Sprint(api.MaxStoredFileBytes+1))
	serve("GET /cut", strings.Repeat("x", 4096), disposition, "attachment", "Content-Length", "9000")
	s.Start()
	fetch := func(name string) api.Step { return api.Step{Do: api.StepDownload, Name: name, As: "it"} }

	r := s.play(t, fetch("Attachment"), fetch("New tab"), fetch("Attribute"), fetch("Shown"), fetch("Framed"), fetch("Form"), fetch("Script"))
	r.wantFailure(t, "")
	var got []string
	for _, file := range r.store.downloads {
		got = append(got, file.Name+"="+string(file.Bytes))
	}
	if want := "[März.csv=a;b März.csv=a;b named.txt=a;b R-7.pdf=a;b März.csv=a;b posted.csv=a;b made.csv=a;b]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
	for failure, step := range map[string]api.Step{
		"above the limit": fetch("Endless"), "broke off": fetch("Cut"), "a web page in place of": fetch("Page"),
		"no download began": inVain(fetch("Nothing")), "only a download step": touch("Attachment"),
	} {
		r := s.play(t, step)
		if r.wantFailure(t, failure); len(r.store.downloads) > 0 {
			t.Errorf("%s: something was kept", step.Name)
		}
	}
}

func TestTables(t *testing.T) {
	cases := []struct{ page, want string }{
		{`<table><thead><tr><th><input type=checkbox><th>Item<th>Count<th>Count<th><th></thead>
			<tr><td><input type=checkbox><td><a href=#>Hex <b>bolt</b></a><td>007<td><input value=2><td>Edit<td><a href=#>More</a>
			<tr hidden><td><td>Unseen<tr><td><td>=1+1<br>two<td><td><select><option>A<option selected>B</select><td>
			<tfoot><tr><td><td>Total<td>7</table>`, `["Item" "Count" "Count (2)" "Column 4"] [["Hex bolt" "007" "2" "Edit"] ["=1+1 two" "" "B" ""]]`},
		{`<table><tr><th colspan=3>Stock<tr><th rowspan=2>Site<th colspan=2>Count<tr><th>In<th>Out
			<tr><td rowspan=2>Leeds<td>1<td>2<tr><td colspan=2>none</table>`, `["Site" "Count In" "Count Out"] [["Leeds" "1" "2"] ["Leeds" "none" ""]]`},
		{`<div role=grid><div role=row><span role=columnheader>A</span><span role=columnheader>B</span></div>
			<div><div role=row><span role=gridcell>1</span><span role=gridcell><input type=password value=hunter2></span></div></div></div>`, `["A" "B"] [["1" ""]]`},
		{`<table><tr><th>A<th>B</table><table><tr><td>1<td><table><tr><td>x<td>y</table></table>`, `["A" "B"] [["1" "x y"]]`},
		{`<table><tr><td><b>A</b><td><b>B</b><tr><td>1<td>2</table>`, `["A" "B"] [["1" "2"]]`},
		{`<table><tr><th>Paid<th>Sent<tr><td><img alt=Yes><td><span aria-label=No></span></table>`, `["Paid" "Sent"] [["Yes" "No"]]`},
		{`<table><tr><td>1<td>2</table>`, `["Column 1" "Column 2"] [["1" "2"]]`},
		{`<table><tr><th>A<th>B<tr><td colspan=2>No records</table>`, `["A" "B"] []`},
	}
	var page strings.Builder
	var reads steps
	for i, c := range cases {
		fmt.Fprintf(&page, "<div id=t%d>%s</div>", i, c.page)
		reads = append(reads, api.Step{Do: api.StepRead, Selector: fmt.Sprintf("#t%d", i), As: "it", Table: true, Optional: true})
	}
	s := newSite(t, page.String()+`<div id=two><table><tr><th>A<tr><td>1</table><table><tr><th>B<tr><td>2</table></div>
		<div id=virtual style="height:99px;overflow:auto"><table><tr><th>A<tr><td>1<tr style="height:9000px"><td></table></div>`)
	s.Start()
	r := s.play(t, reads...)
	r.wantFailure(t, "")
	for i, table := range r.store.tables {
		if got := fmt.Sprintf("%q %q", table.Columns, table.Rows); got != cases[i].want {
			t.Errorf("got %s, want %s", got, cases[i].want)
		}
	}
	for selector, failure := range map[string]string{"#two": "more than one table", "#virtual": "only some of its rows"} {
		s.play(t, inVain(api.Step{Do: api.StepRead, Selector: selector, As: "it", Table: true})).wantFailure(t, failure)
	}
}
