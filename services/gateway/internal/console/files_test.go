package console_test

import (
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAFileGoesInAndAFileAndATableComeOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "scan", RouteDefinition: api.RouteDefinition{
		Title: "File a scan", Kind: api.RoutePlaybook, Origins: []string{erp}, Params: []api.Param{{Name: "scan", Type: api.ParamFile}},
		Steps: []api.Step{{Do: api.StepNavigate, URL: erp}, {Do: api.StepUpload, Name: "Attachment", File: "{{scan}}"}},
	}})
	o.grant(o.mia, "scan")
	laptop := o.worker(o.mia)
	send(laptop, api.WorkerHeartbeat, api.HeartbeatRequest{
		InstanceID: laptop.lease.InstanceID, ERPAccount: "mia", Steps: []api.StepKind{api.StepNavigate, api.StepUpload}, StepFields: []string{"file"},
	})
	b := o.tab(o.mia, "/tasks")
	b.press("main", "New task")
	b.fill("#new-task", "route", "scan")
	b.until(`(() => {
		const chosen = new DataTransfer();
		chosen.items.add(new File(["x".repeat(3 << 20)], "März <b>.pdf"));
		return document.querySelector("[data-upload]").files = chosen.files;
	})()`)
	b.press("#new-task", "Show the steps")
	b.sees("#request", "Upload März <b>.pdf through the Attachment", "3,072 KiB")
	b.press("main", "Confirm and run")
	b.sees(".heading", "Queued")

	task := send(laptop, api.WorkerClaim, api.ClaimRequest{Lease: laptop.lease}).Task
	send(laptop, api.WorkerWriteFile, api.FileWriteRequest{
		Lease: laptop.lease, TaskID: task.ID, FileID: api.NewID(), As: "receipt", Name: "R-7.pdf", Last: true, Bytes: []byte("a receipt"),
	})
	send(laptop, api.WorkerResult, api.ResultRequest{Lease: laptop.lease, TaskID: task.ID, Outcome: api.TaskSucceeded, Tables: map[string]api.Table{
		"lines": {Columns: []string{"Item", "Count"}, Rows: [][]string{{"<i>Bolt", "007"}, {"Nut", "12"}}},
	}})
	b.sees("#table-lines", "<i>Bolt", "007")
	follow := func(selector string) string {
		return o.fetch(o.mia.Client.Token, await[string](b, `document.querySelector("`+selector+`").getAttribute("href")`), nil).body
	}
	equal(t, follow("#files a"), "a receipt")
	equal(t, len(follow("#request .files a")), 3<<20)
	contains(t, follow("#table-lines a + a"), "Item,Count\r\n<i>Bolt,007")
}
