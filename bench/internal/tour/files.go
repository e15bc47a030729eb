package tour

import (
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

var (
	scan   = api.NewFile{Name: "scan.pdf", Body: make([]byte, 100<<10)}
	tables = map[string]api.Table{"lines": {
		Columns: []string{"Item", "Quantity", "Price"}, Rows: slices.Repeat([][]string{{"Steel hex bolt", "40", "0.12"}}, 100),
	}}
)

// files moves a file each way, for a task that is running.
func (t *Tour) files(task uuid.UUID) {
	call(t, t.employee, api.UploadFile, scan)
	id := ask(t, api.WorkerWriteFile, api.FileWriteRequest{
		Lease: t.worker.Lease, TaskID: task, FileID: api.NewID(), As: "scan", Name: scan.Name, Last: true, Bytes: scan.Body,
	}).ID
	ask(t, api.WorkerReadFile, api.FileReadRequest{Lease: t.worker.Lease, TaskID: task, FileID: id})
	call(t, t.employee, api.GetTaskFile, api.TaskFileRef{ID: task, FileID: id}, "task", "file", task, "scan", "-")
}
