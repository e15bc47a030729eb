package agentbus_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func randomBytes(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(content)
	return content
}

func (e *employee) upload(name string, content []byte) *api.UploadedFile {
	e.t.Helper()
	return ambittest.Call(e.t, e.Client, api.UploadFile, api.NewFile{Name: name, Body: content})
}

// store sends a download as a worker does, and each part twice, as after a lost answer.
func (w *worker) store(task uuid.UUID, name string, content []byte) (file *api.TaskFile, err error) {
	in := api.FileWriteRequest{Lease: w.lease, TaskID: task, FileID: api.NewID(), As: "export", Name: name}
	for ; err == nil && !in.Last; in.Part++ {
		in.Bytes = content[:min(len(content), api.FilePartBytes)]
		content = content[len(in.Bytes):]
		in.Last = len(content) == 0
		if _, err = send(w, api.WorkerWriteFile, in); err == nil {
			file, err = send(w, api.WorkerWriteFile, in)
		}
	}
	return file, err
}

func (o *office) storedFiles() int {
	return ambittest.Value[int](o.Stack, "select count(*) from agentbus.files")
}

func TestADownloadIsSealedServedAsAnAttachmentAndErasedWithItsTask(t *testing.T) {
	o := newOffice(t)
	w := o.mia.start()
	task := w.gets(o.mia.queue())
	page := []byte("<script>alert('private words')</script>")
	for _, content := range [][]byte{page, {}, randomBytes(api.FilePartBytes), randomBytes(2*api.FilePartBytes + 1)} {
		file, err := w.store(task, `März "1".html`, content)
		is(t, err, nil)
		got := ambittest.Call(t, o.mia.Client, api.GetTaskFile, api.TaskFileRef{ID: task, FileID: file.ID})
		equal(t, bytes.Equal(got.Body, content), true)
	}
	is(t, w.report(task, api.TaskSucceeded), nil)
	listed := o.mia.task(task).Files
	equal(t, len(listed), 4)
	equal(t, listed[0], api.TaskFile{ID: listed[0].ID, As: "export", Name: `März "1".html`, Size: int64(len(page))})
	_, err := w.store(task, "late.txt", page)
	is(t, err, api.TaskNotRunning)

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("%s/v1/tasks/%s/files/%s", o.URL, task, listed[0].ID), nil)
	request.Header.Set("Authorization", "Bearer "+o.mia.Client.Token)
	response, err := o.mia.Client.HTTP.Do(request)
	is(t, err, nil)
	defer response.Body.Close()
	equal(t, response.Header.Get("Content-Type"), "application/octet-stream")
	equal(t, response.Header.Get("X-Content-Type-Options"), "nosniff")
	equal(t, response.Header.Get("Content-Disposition"), `attachment; filename="M_rz _1_.html"; filename*=UTF-8''M%C3%A4rz%20%221%22.html`)
	equal(t, ambittest.Value[int](o.Stack, `select count(*) from agentbus.files f join agentbus.file_parts p on p.file_id = f.id
		where position('private words' in p.sealed_bytes) > 0 or position('.html' in f.sealed_name) > 0`), 0)

	_, channel := o.mia.channel()
	ambittest.Refused(t, api.NotFound, channel, api.GetTaskFile, api.TaskFileRef{ID: task, FileID: listed[0].ID})
	other := w.gets(o.mia.queue())
	ambittest.Refused(t, api.NotFound, o.mia.Client, api.GetTaskFile, api.TaskFileRef{ID: other, FileID: listed[0].ID})
	_, err = send(w, api.WorkerReadFile, api.FileReadRequest{Lease: w.lease, TaskID: other, FileID: listed[0].ID})
	is(t, err, api.NotFound)

	equal(t, len(o.mia.do(api.DeleteTask, task).Files), 0)
	equal(t, o.storedFiles(), 0)
	equal(t, ambittest.Value[int](o.Stack, "select count(*) from agentbus.file_parts"), 0)
}

func TestUploadsKeepToTheirLimitsAndExpire(t *testing.T) {
	o := newOffice(t)
	post := func(media string, body io.Reader) int {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, o.URL+"/v1/files?name=a.bin", body)
		request.Header.Set("Authorization", "Bearer "+o.mia.Client.Token)
		request.Header.Set("Content-Type", media)
		response, err := o.mia.Client.HTTP.Do(request)
		is(t, err, nil)
		defer response.Body.Close()
		return response.StatusCode
	}
	equal(t, post("multipart/form-data; boundary=x", strings.NewReader("--x")), http.StatusBadRequest)
	// With no length announced, the limit is found only at the last byte.
	equal(t, post("application/pdf", io.MultiReader(bytes.NewReader(make([]byte, api.MaxStoredFileBytes+1)))), http.StatusRequestEntityTooLarge)
	equal(t, o.storedFiles(), 0)

	first := o.mia.upload(`C:\scans\offer.pdf`, []byte("%PDF"))
	equal(t, first.Name, "offer.pdf")
	const room = 3
	o.Exec("update agentbus.files set size = $1", api.MaxFileBytesPerOwner-room*api.FilePartBytes)
	var uploads sync.WaitGroup
	for range 10 {
		uploads.Go(func() {
			_, _ = client.Call(t.Context(), o.mia.Client, api.UploadFile, api.NewFile{Name: "a", Body: make([]byte, api.FilePartBytes)})
		})
	}
	uploads.Wait()
	// Uploads that were begun and then refused may have stood in the way of one that fits.
	for o.storedFiles() < 1+room {
		o.mia.upload("a", make([]byte, api.FilePartBytes))
	}
	equal(t, ambittest.Value[int](o.Stack, "select sum(size)::bigint from agentbus.files"), api.MaxFileBytesPerOwner)
	ambittest.Refused(t, api.FileQuotaFull, o.mia.Client, api.UploadFile, api.NewFile{Name: "a", Body: []byte("x")})
	o.hire("noa").upload("a", []byte("x"))

	o.Exec("update agentbus.files set expires_at = now() where owner_id = $1", o.mia.ID)
	o.Restart()
	ambittest.Eventually(t, "the uploads to be erased", func() bool { return o.storedFiles() == 1 })
}

func TestATableComesBackAsRowsAndAsASpreadsheet(t *testing.T) {
	o := newOffice(t)
	w := o.mia.start()
	task := w.gets(o.mia.queue())
	report := func(table api.Table) error {
		_, err := send(w, api.WorkerResult, api.ResultRequest{Lease: w.lease, TaskID: task, Outcome: api.TaskSucceeded, Tables: map[string]api.Table{"bins": table}})
		return err
	}
	is(t, report(api.Table{Columns: []string{"a", "a"}}), api.InvalidRequest)
	is(t, report(api.Table{Columns: []string{"a"}, Rows: [][]string{{}}}), api.InvalidRequest)
	is(t, report(api.Table{Columns: []string{strings.Repeat("h", api.MaxTaskTablesBytes/2)}, Rows: [][]string{{""}, {""}}}), api.TooLarge)
	is(t, report(api.Table{Columns: []string{"Item", "Count"}, Rows: [][]string{{"=cmd()", "007"}}}), nil)
	equal(t, fmt.Sprint(o.mia.task(task).Tables), "map[bins:[map[Count:007 Item:=cmd()]]]")

	csv := ambittest.Call(t, o.mia.Client, api.ExportTaskTable, api.TaskTableRef{ID: task, Table: "bins"})
	equal(t, string(csv.Body), "\ufeffItem,Count\r\n'=cmd(),007\r\n")
	xlsx := ambittest.Call(t, o.mia.Client, api.ExportTaskTable, api.TaskTableRef{ID: task, Table: "bins", Format: "xlsx"})
	equal(t, string(xlsx.Body[:2]), "PK")
	ambittest.Refused(t, api.NotFound, o.mia.Client, api.ExportTaskTable, api.TaskTableRef{ID: task, Table: "other"})
}

func TestATaskGetsOnlyItsSendersFiles(t *testing.T) {
	o := newOffice(t)
	scan := api.RouteChange{Key: "scan", RouteDefinition: api.RouteDefinition{
		Title: "File a scan", Kind: api.RoutePlaybook, Origins: []string{originOf("stock")}, Params: []api.Param{{Name: "scan", Type: api.ParamFile}},
	}}
	for _, step := range []api.Step{{Do: api.StepUpload, Name: "Scan", File: "/home/mia/payslip.pdf"}, {Do: api.StepType, Name: "Scan", Text: "{{scan}}"}} {
		scan.Steps = []api.Step{step}
		ambittest.Refused(t, api.InvalidRequest, o.Admin.Client, api.SaveRoute, scan)
	}
	scan.Steps = []api.Step{{Do: api.StepUpload, Name: "Scan", File: "{{scan}}"}}
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, scan)
	o.mia.grant("scan")
	with := func(file uuid.UUID) api.NewTask {
		return api.NewTask{IdempotencyKey: uuid.NewString(), TaskRequest: api.TaskRequest{Text: "file it", Route: "scan", Params: api.Params{"scan": strings.ToUpper(file.String())}}}
	}
	_, chat := o.mia.channel()
	_, otherChat := o.mia.channel()
	hers := o.mia.upload("hers.pdf", []byte("hers")).ID
	chats := ambittest.Call(t, chat, api.UploadChannelFile, api.NewFile{Name: "chat.pdf", Body: []byte("chat")}).ID
	expired := o.mia.upload("old.pdf", nil).ID
	o.Exec("update agentbus.files set expires_at = now() where id = $1", expired)
	for _, file := range []uuid.UUID{o.hire("noa").upload("a", nil).ID, expired, uuid.New()} {
		equal(t, ambittest.Refused(t, api.InvalidRequest, o.mia.Client, api.CreateTask, with(file)).Field, "params.scan")
	}
	ambittest.Refused(t, api.InvalidRequest, chat, api.SendMessage, api.ChannelMessage(with(hers)))
	ambittest.Refused(t, api.InvalidRequest, otherChat, api.SendMessage, api.ChannelMessage(with(chats)))

	first := ambittest.Call(t, chat, api.SendMessage, api.ChannelMessage(with(chats)))
	second := ambittest.Call(t, o.mia.Client, api.CreateTask, with(chats))
	equal(t, first.Uploads[0], api.TaskFile{ID: chats, As: "scan", Name: "chat.pdf", Size: 4})
	equal(t, first.Steps[0].File, chats.String())
	for _, task := range []*api.Task{first, second} {
		equal(t, string(ambittest.Call(t, o.mia.Client, api.GetTaskFile, api.TaskFileRef{ID: task.ID, FileID: chats}).Body), "chat")
		o.mia.do(api.CancelTask, task.ID)
		o.mia.do(api.DeleteTask, task.ID)
	}
	equal(t, ambittest.Value[int](o.Stack, "select count(*) from agentbus.files where id = $1", chats), 0)
}
