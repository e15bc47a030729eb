package api

import (
	"time"

	"github.com/google/uuid"
)

// FileQuotaFull refuses a file for which its owner has no room.
var FileQuotaFull = defineCode("file_quota_full", 409, "The employee's files take all the room that they may. Deleting finished tasks frees it.")

// TaskFile is a file that a task was given, or has downloaded.
type TaskFile struct {
	ID   uuid.UUID `json:"id" format:"uuid"`
	As   string    `json:"as" doc:"The parameter that named it, or the as of the step that downloaded it."`
	Name string    `json:"name"`
	Size int64     `json:"size" doc:"In bytes."`
}

// NewFile is the input of an upload.
type NewFile struct {
	Name string `json:"-" query:"name" required:"true" maxLength:"1000" doc:"The name that a page is given with the file, such as offer.pdf."`
	Body []byte `json:"-" body:"raw"`
}

// UploadedFile is a file that waits for a task.
type UploadedFile struct {
	ID        uuid.UUID `json:"id" format:"uuid" doc:"The value to give a parameter of type file."`
	Name      string    `json:"name"`
	Size      int64     `json:"size" doc:"In bytes."`
	ExpiresAt time.Time `json:"expires_at" doc:"When it is erased, unless a task has taken it."`
}

var uploadErrors = []Code{TooLarge, FileQuotaFull, RateLimited}

// UploadFile stores a file for a task that the caller is about to create.
var UploadFile = define[NewFile, UploadedFile](Spec{
	Name: "file.upload", Service: Gateway, Method: "POST", Path: "/v1/files", Status: 201,
	Summary: "Upload a file for a task", Description: "The body is the file's bytes, and no form.",
	Callers: People, Permission: TaskWrite, MaxBody: MaxStoredFileBytes, Errors: uploadErrors,
})

// UploadChannelFile stores a file that only this channel can give to a task.
var UploadChannelFile = define[NewFile, UploadedFile](Spec{
	Name: "agentbus.file", Service: Gateway, Method: "POST", Path: "/v1/agentbus/files", Status: 201,
	Summary: "Upload a file for a task that this channel will send", Description: "The body is the file's bytes, and no form.",
	Callers: ChannelToken, MaxBody: MaxStoredFileBytes, Errors: uploadErrors,
})

// TaskFileRef names one of a task's files.
type TaskFileRef struct {
	ID     uuid.UUID `json:"-" path:"id" format:"uuid" doc:"The id of the task."`
	FileID uuid.UUID `json:"-" path:"file_id" format:"uuid"`
}

// GetTaskFile returns a file's bytes, always as an attachment.
var GetTaskFile = define[TaskFileRef, File](Spec{
	Name: "task.file", Service: Gateway, Method: "GET", Path: "/v1/tasks/{id}/files/{file_id}",
	Summary: "Download a file that a task was given or has fetched", Description: "A channel reaches only the tasks that it sent.",
	Callers: People | ChannelToken, Permission: TaskRead, Media: "application/octet-stream", Stream: true,
})

// TaskTableRef names one of a task's tables.
type TaskTableRef struct {
	ID     uuid.UUID `json:"-" path:"id" format:"uuid" doc:"The id of the task."`
	Table  string    `json:"-" path:"table" doc:"The as of the step that read it."`
	Format string    `json:"-" query:"format" enum:"csv,xlsx" doc:"csv unless given."`
}

// ExportTaskTable returns a table as a spreadsheet.
var ExportTaskTable = define[TaskTableRef, File](Spec{
	Name: "task.table", Service: Gateway, Method: "GET", Path: "/v1/tasks/{id}/tables/{table}",
	Summary: "Export a table that a task has read, as CSV or XLSX", Description: "A channel reaches only the tasks that it sent.",
	Callers: People | ChannelToken, Permission: TaskRead, Media: "text/csv", Stream: true, Errors: []Code{TooLarge},
})

// Table is a table as a page shows it. Each row has a cell for each column.
type Table struct {
	Columns []string   `json:"columns" doc:"The headings, which must differ."`
	Rows    [][]string `json:"rows"`
}

// Table returns a table that the task has read, with its columns in the page's order.
func (t *Task) Table(name string) (table Table, found bool) {
	table.Columns, found = t.TableColumns[name]
	for _, byHeading := range t.Tables[name] {
		cells := make([]string, len(table.Columns))
		for i, heading := range table.Columns {
			cells[i] = byHeading[heading]
		}
		table.Rows = append(table.Rows, cells)
	}
	return table, found
}

// FileReadRequest asks for one part of a file of the running task.
type FileReadRequest struct {
	Lease
	TaskID uuid.UUID `json:"task_id" format:"uuid"`
	FileID uuid.UUID `json:"file_id" format:"uuid"`
	Part   int       `json:"part" minimum:"0" maximum:"1000" doc:"Counted from 0."`
}

// FilePart is 256 KiB of a file, or its end.
type FilePart struct {
	Name  string `json:"name"`
	Size  int64  `json:"size" doc:"Of the whole file."`
	Bytes []byte `json:"bytes"`
}

// WorkerReadFile gives a worker a file of the task that it runs, and no other.
var WorkerReadFile = define[FileReadRequest, FilePart](Spec{
	Name: "worker.read_file", Service: AgentBus, Callers: WorkerToken, Summary: "Read a part of one of the task's files",
	Errors: []Code{StaleWorker, ERPMismatch, TaskNotRunning, RouteDenied, WorkPaused, NotFound}, AllowNUL: true,
})

// FileWriteRequest stores one part of a download. Parts come in order, and may be sent again.
type FileWriteRequest struct {
	Lease
	TaskID uuid.UUID `json:"task_id" format:"uuid"`
	FileID uuid.UUID `json:"file_id" format:"uuid" doc:"A new id, the same for all parts."`
	Step   int       `json:"step" minimum:"0" doc:"Counted from 0."`
	As     string    `json:"as" maxLength:"100"`
	Name   string    `json:"name" maxLength:"1000"`
	Part   int       `json:"part" minimum:"0" maximum:"1000" doc:"Counted from 0. Each but the last has 256 KiB."`
	Last   bool      `json:"last,omitzero"`
	Bytes  []byte    `json:"bytes,omitzero"`
}

// WorkerWriteFile stores a download. With its last part it becomes one of the task's files.
var WorkerWriteFile = define[FileWriteRequest, TaskFile](Spec{
	Name: "worker.write_file", Service: AgentBus, Callers: WorkerToken, Summary: "Store a part of a download",
	Errors:  []Code{StaleWorker, TaskNotRunning, TooLarge, FileQuotaFull, Conflict},
	MaxBody: 2 * FilePartBytes, AllowNUL: true, MendText: true,
})
