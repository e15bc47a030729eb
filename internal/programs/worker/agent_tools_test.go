package worker_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

// The parts share one task, which takes a while to start.
func TestAnAgentsTools(t *testing.T) {
	shared := newAgent(t).enter()
	for name, test := range map[string]func(*agent){
		"form": (*agent).testForm, "pointer": (*agent).testPointer, "long text": (*agent).testLongText, "prompt": (*agent).testPrompt,
		"keys": (*agent).testKeys, "tabs": (*agent).testTabs, "upload": (*agent).testUpload, "download": (*agent).testDownload,
		"find": (*agent).testFindAndWait,
	} {
		t.Run(name, func(t *testing.T) {
			shared.t = t
			test(shared)
		})
	}
	shared.t = t
}

// use calls a tool that is an action.
func use[In any](a *agent, op api.Op[In, api.AgentResult], in In) *api.AgentResult {
	a.t.Helper()
	return ambittest.Call(a.t, a.channel, op, in)
}

func (a *agent) shows(text string) {
	a.t.Helper()
	wantText(a.t, a.snapshot().Snapshot, text)
}

// approve checks what a card says and why it asks, and has Mia approve it.
func (a *agent) approve(pending *api.AgentResult, reason api.ActionReason, words string) *api.AgentResult {
	a.t.Helper()
	card := a.card(pending)
	wantText(a.t, string(card.Reason), string(reason))
	wantText(a.t, wording.English.Action(card.Action, card.Element).String(), words)
	return a.want(api.AgentDone, a.answer(pending, api.ApproveOnce, ""))
}

// found returns the ref that a search gives to a text.
func (a *agent) found(text string) string {
	a.t.Helper()
	lines := ambittest.Call(a.t, a.channel, api.FindInPage, api.FindRequest{AgentTask: a.task, Text: strings.ToUpper(text)}).Snapshot
	ref := regexp.MustCompile(regexp.QuoteMeta(text) + `" \[(\w+)\]`).FindStringSubmatch(lines)
	if ref == nil {
		a.t.Fatalf("%q has no ref in\n%s", text, lines)
	}
	return ref[1]
}

func (a *agent) fillForm(namesAndValues ...string) *api.AgentResult {
	a.t.Helper()
	request := api.FillFormRequest{AgentAction: a.now()}
	for i := 0; i < len(namesAndValues); i += 2 {
		request.Fields = append(request.Fields, api.FormValue{Ref: a.ref(namesAndValues[i]), Value: namesAndValues[i+1]})
	}
	return use(a, api.FillForm, request)
}

func (a *agent) testForm() {
	page := `<form id=f oninput="out.textContent = [...new FormData(f).values()].join()">
		<label>Site <select name=s><option>Leeds<option>Porto</select></label><label><input type=checkbox name=c> Low</label>`
	values := []string{"Site", "Porto", "Low", "true"}
	for i := range 8 {
		page += fmt.Sprintf(`<label>Bin %d <input name=b></label>`, i)
		values = append(values, fmt.Sprint("Bin ", i), fmt.Sprint(i))
	}
	a.visit(page + `</form><p id=out></p><input aria-label=Contact type=email><input aria-label=Code type=password>
		<input aria-label=Redraws oninput="later.replaceWith(later.cloneNode())"><input id=later aria-label=Later>
		<input aria-label=Quantity oninput="fetch('/stock/autosave', {method: 'POST', body: this.value})">`)
	wantText(a.t, a.want(api.AgentDone, a.fillForm(values...)).Via, api.ViaTaskGrant)
	a.shows(`"Porto,on,0,1,2,3,4,5,6,7"`)

	a.approve(a.fillForm("Bin 0", "9", "Low", "false", "Contact", "jo@example.com"), api.ReasonSensitiveField, `Untick the "Low" box · Type "jo@example.com"`)
	a.shows(`"Porto,9,1,`)
	a.want(api.AgentDenied, a.fillForm("Bin 0", "8", "Code", "x"))
	a.shows(`"Porto,9,1,`)
	wantText(a.t, a.want(api.AgentFailed, a.fillForm("Redraws", "1", "Later", "2")).Detail, "first 1 of 2 fields were filled")

	held := a.fillForm("Quantity", "4", "Bin 1", "5")
	wantText(a.t, string(a.card(held).Action.Kind), string(api.ActionSendRequest))
	a.want(api.AgentDenied, a.answer(held, api.DenyAction, ""))
	if a.requested(home + "/stock/autosave") {
		a.t.Error("a form's write got past the gate")
	}
}

func (a *agent) testPointer() {
	// The margin keeps it all away from where another part may have left the pointer.
	a.visit(`<style>body {margin-left: 700px} .menu ul, .tool span {display: none} .menu:hover ul, .tool:hover span {display: block}
			.more {position: relative; left: -9999em} tr:hover .more {left: 0}</style>
		<script>const say = (text) => out.textContent = text</script><p id=out></p>
		<div class=menu>Views<ul><li><button onclick="say('by month')">Month</button></ul></div>
		<table><tr><td>Bolts <div class=more><button onclick="say('about bolts')">Details</button></div></table>
		<button class=tool title="Show list" style="width: 99px; height: 30px" onclick="say('the list')"><span>Show list</span></button>
		<div role=menuitem><button style="display: block; width: 100%" onclick="say('wrapped')">Open</button></div>
		<table><tr><td id=cell>Hex nuts</table><script>cell.addEventListener('dblclick', () => say('editing'))</script>
		<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card one</p>
		<p ondragover="return false" ondrop="say('dropped ' + event.dataTransfer.getData('text'))">Done lane</p>`)
	a.shows(`shows "Month"`)
	a.want(api.AgentDone, use(a, api.HoverElement, api.HoverRequest{AgentAction: a.now(), Ref: a.ref("Views")}))
	for _, step := range [][2]string{{"Month", "by month"}, {"Details", "about bolts"}, {"Show list", "the list"}, {"Open", "wrapped"}} {
		a.want(api.AgentDone, a.click(step[0]))
		a.shows(step[1])
	}
	a.want(api.AgentDone, use(a, api.ClickElement, api.ClickRequest{AgentAction: a.now(), Ref: a.found("Hex nuts"), DoubleClick: true}))
	a.shows("editing")
	a.approve(use(a, api.DragElement, api.DragRequest{AgentAction: a.now(), StartRef: a.found("Card one"), EndRef: a.found("Done lane")}), api.ReasonCommit, `onto the "Done lane"`)
	a.shows("dropped card")
}

func (a *agent) testLongText() {
	a.visit(`<textarea id=t aria-label=Notes></textarea><script>t.value = 'one 行 line '.repeat(1500) + 'THE END'</script>
		<div contenteditable aria-label=Letter>Dear <b>Jo</b> Doe, hello</div>
		<div><textarea aria-label=Query style="width: 1px; height: 1px; opacity: 0" oninput="code.textContent = this.value + code.textContent"></textarea><pre id=code>old</pre></div>`)
	if snapshot := a.snapshot(); !snapshot.Partial || !strings.Contains(snapshot.Snapshot, "cut: 2000 of 16507 characters") {
		a.t.Errorf("got %+v", snapshot)
	}
	read := func(offset int) *api.AgentText {
		return ambittest.Call(a.t, a.channel, api.ReadText, api.ReadRequest{AgentTask: a.task, Ref: a.ref("Notes"), Offset: offset})
	}
	edit := func(name, old, text string) *api.AgentResult {
		return use(a, api.EditText, api.EditRequest{AgentAction: a.now(), Ref: a.ref(name), OldText: old, NewText: text})
	}
	a.want(api.AgentFailed, a.fillForm("Notes", "short"))
	wantText(a.t, a.want(api.AgentFailed, edit("Notes", "line", "row")).Detail, "more than once")
	a.want(api.AgentDone, edit("Notes", "THE END", "the close"))
	a.want(api.AgentDone, edit("Notes", "", " and more"))
	a.want(api.AgentDone, edit("Notes", " and", ""))
	a.want(api.AgentFailed, a.press("Control+a"))
	first := read(0)
	wantText(a.t, a.want(api.AgentFailed, a.fill("Notes", "short")).Detail, "not all read")
	if rest := read(first.NextOffset); first.Text+rest.Text != strings.Repeat("one 行 line ", 1500)+"the close more" || rest.NextOffset != 0 {
		a.t.Errorf("the text ends in %q", rest.Text[len(rest.Text)-40:])
	}
	a.want(api.AgentDone, a.fill("Notes", "short"))

	a.want(api.AgentDone, edit("Letter", "Jo Doe", "Al"))
	a.shows(`"Dear Al, hello"`)
	wantText(a.t, a.want(api.AgentFailed, a.fill("Query", "new")).Detail, "did not take the text in place of its own")
}

func (a *agent) testPrompt() {
	a.visit(`<button onclick="out.textContent = 'got ' + prompt('Folder name', 'New')">Show name</button>
		<button onclick="out.textContent = 'got ' + prompt('Your password')">Show more</button><p id=out></p>`)
	answer := func(accept bool, text string) *api.AgentResult {
		return use(a, api.AnswerPrompt, api.DialogRequest{AgentAction: a.now(), Accept: accept, PromptText: &text})
	}
	wantText(a.t, fmt.Sprint(a.want(api.AgentDone, a.click("Show name")).Prompt), "Folder name New")
	wantText(a.t, ambittest.Refused(a.t, api.DialogOpen, a.channel, api.SnapshotPage, a.task).Detail, "browser_handle_dialog")
	a.approve(answer(true, "Invoices"), api.ReasonPageDialog, `Answer "Invoices"`)
	a.shows("got Invoices")
	a.click("Show name")
	a.want(api.AgentDone, answer(false, ""))
	a.shows("got null")
	a.click("Show more")
	wantText(a.t, string(a.want(api.AgentDenied, answer(true, "hunter2")).Reason), string(api.ReasonSecretField))
}

func (a *agent) testKeys() {
	a.visit(`<input aria-label=Bin onkeydown="if (event.ctrlKey && event.key == 's') { out.textContent = 'kept ' + this.value; return false }"><p id=out></p>`)
	a.fill("Bin", "abc")
	a.want(api.AgentDone, a.press("Shift+ArrowLeft"))
	a.want(api.AgentDone, a.press("Backspace"))
	a.approve(a.press("Control+s"), api.ReasonCommit, "Press Control+s")
	a.shows(`"kept ab"`)
	for _, key := range []string{"Control+v", "Shift+a", "Space", "x"} {
		ambittest.Refused(a.t, api.InvalidRequest, a.channel, api.PressKey, api.PressRequest{AgentAction: a.now(), Key: key})
	}
}

func (a *agent) testTabs() {
	a.publish(home+"/stock/second", `<title>Second</title><a href=/stock/third>Next</a>`)
	a.publish(home+"/stock/third", `<title>Third</title>`)
	a.visit(`<title>First</title><a href=/stock/second target=_blank>Details</a>`)
	tabs := func(action string, index *int) *api.AgentResult {
		return use(a, api.ManageTabs, api.TabsRequest{AgentAction: a.now(), Action: action, Index: index})
	}
	a.click("Details")
	a.click("Next")
	wantText(a.t, a.want(api.AgentDone, use(a, api.NavigateBack, a.now())).Page.Title, "Second")
	a.shows(`link "Next"`)
	wantText(a.t, fmt.Sprint(tabs("select", new(0)).Tabs), "First true} {1 "+home+"/stock/second Second false}]")
	a.shows(`link "Details"`)
	a.want(api.AgentFailed, tabs("close", nil))
	a.want(api.AgentDone, tabs("close", new(1)))
	if left := tabs("list", nil).Tabs; len(left) != 1 {
		a.t.Errorf("%v are left", left)
	}
}

func (a *agent) testUpload() {
	received := make(chan string, 1)
	a.pages.Store(home+"/stock/files", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	}))
	a.visit(`<label for=f>Photo</label><input id=f type=file hidden onchange="fetch('/stock/files', {method: 'POST', body: this.files[0]})">`)
	request := api.FileUploadRequest{AgentAction: a.now(), Ref: a.ref("Photo")}
	request.FileIDs = []uuid.UUID{ambittest.Call(a.t, a.mia.Client, api.UploadFile, api.NewFile{Name: "payslip.pdf"}).ID}
	ambittest.Refused(a.t, api.InvalidRequest, a.channel, api.UploadToPage, request)
	request.FileIDs[0] = ambittest.Call(a.t, a.channel, api.UploadChannelFile, api.NewFile{Name: "bolt.png", Body: []byte("a picture")}).ID
	a.approve(use(a, api.UploadToPage, request), api.ReasonFileTransfer, `Upload "bolt.png"`)
	wantText(a.t, <-received, "a picture")
	a.shows(`files="bolt.png"`)
}

func (a *agent) testDownload() {
	a.pages.Store(home+"/stock/list", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=stock.csv")
		_, _ = io.WriteString(w, "bolts;7")
	}))
	a.visit(`<a href=/stock/list>Details</a> <a href=/stock/list download>More</a>`)
	stored := func() int {
		return len(ambittest.Call(a.t, a.mia.Client, api.GetTask, api.TaskWatch{ID: a.task.TaskID}).Files)
	}
	// Nothing says that the first link is a download, so the grant covers the click and not the file.
	a.want(api.AgentDenied, a.answer(a.click("Details"), api.DenyAction, ""))
	if stored() != 0 {
		a.t.Error("a download was kept that the employee had denied")
	}
	a.approve(a.click("Details"), api.ReasonFileTransfer, `the download "stock.csv"`)
	a.approve(a.click("More"), api.ReasonFileTransfer, `Click the "More" link`)
	result := a.approve(use(a, api.DownloadFile, api.DownloadRequest{AgentAction: a.now(), Ref: a.ref("Details")}), api.ReasonFileTransfer, "its download")
	if stored() != 3 {
		a.t.Fatalf("%d files were kept, want 3", stored())
	}
	wantText(a.t, ambittest.Call(a.t, a.channel, api.ReadText, api.ReadRequest{AgentTask: a.task, FileID: result.Files[0].ID}).Text, "bolts;7")
}

func (a *agent) testFindAndWait() {
	var rows strings.Builder
	for i := range 300 {
		fmt.Fprintf(&rows, `<tr><td>Part %d<td><button onclick="out.textContent = 'Loading'; setInterval(() => out.textContent = 'part %[1]d', 200)">Details</button>`, i)
	}
	a.visit(`<p id=out></p><table>` + rows.String() + `</table>`)
	if snapshot := a.snapshot(); !snapshot.Partial || strings.Contains(snapshot.Snapshot, "Part 299") {
		a.t.Error("the whole of a long page is in its snapshot")
	}
	lines := ambittest.Call(a.t, a.channel, api.FindInPage, api.FindRequest{AgentTask: a.task, Text: "part 299"}).Snapshot
	a.want(api.AgentDone, a.clickRef(regexp.MustCompile(`"Details" \[(\w+)`).FindStringSubmatch(lines)[1]))
	a.want(api.AgentDone, use(a, api.WaitFor, api.WaitRequest{AgentTask: a.task, TextGone: "Loading"}))
	a.want(api.AgentFailed, use(a, api.WaitFor, api.WaitRequest{AgentTask: a.task, Text: "Part 300", Seconds: 1}))
	wantText(a.t, ambittest.Call(a.t, a.channel, api.ReadText, api.ReadRequest{AgentTask: a.task}).Text, "part 299")
}
