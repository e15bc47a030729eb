package internalapi

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// A file is larger than a message may be, so the gateway passes it on in parts.
// Each call carries the user's credential, which is therefore checked for every part.

// BeginUpload and BeginChannelUpload make an empty file, before any of the body is read.
var (
	BeginUpload = api.NewOp[api.NewFile, api.UploadedFile](api.Spec{
		Name: "file.begin", Service: api.AgentBus, Method: "POST", Summary: "Begin an upload", Callers: api.People, Permission: api.TaskWrite,
	})
	BeginChannelUpload = api.NewOp[api.NewFile, api.UploadedFile](api.Spec{
		Name: "file.begin_as_channel", Service: api.AgentBus, Method: "POST", Summary: "Begin a channel's upload", Callers: api.ChannelToken,
	})
)

// UploadPart is the input of AppendUpload.
type UploadPart struct {
	ID   uuid.UUID `json:"-" query:"id"`
	Part int       `json:"-" query:"part"`
	Last bool      `json:"-" query:"last"`
	Body []byte    `json:"-" body:"raw"`
}

// AppendUpload stores the next part. The last one makes the file usable.
var AppendUpload = api.NewOp[UploadPart, api.UploadedFile](api.Spec{
	Name: "file.append", Service: api.AgentBus, Method: "POST", Summary: "Store a part of an upload",
	Callers: api.People | api.ChannelToken, Permission: api.TaskWrite, MaxBody: api.FilePartBytes,
})

// AbandonUpload erases an upload that did not arrive whole.
var AbandonUpload = api.NewOp[api.ByID, api.Empty](api.Spec{
	Name: "file.abandon", Service: api.AgentBus, Summary: "Erase an unfinished upload",
	Callers: api.People | api.ChannelToken, Permission: api.TaskWrite,
})

// DescribeTaskFile returns the name and size of a task's file.
var DescribeTaskFile = api.NewOp[api.TaskFileRef, api.TaskFile](api.Spec{
	Name: "file.describe", Service: api.AgentBus, Summary: "Describe a task's file",
	Callers: api.People | api.ChannelToken, Permission: api.TaskRead,
})

// TaskFilePart is the input of ReadTaskFile.
type TaskFilePart struct {
	api.TaskFileRef
	Part int `json:"-" query:"part"`
}

// ReadTaskFile returns one part of a task's file.
var ReadTaskFile = api.NewOp[TaskFilePart, api.File](api.Spec{
	Name: "file.part", Service: api.AgentBus, Summary: "Read a part of a task's file",
	Callers: api.People | api.ChannelToken, Permission: api.TaskRead,
})

// TableExport is a table with what its export needs.
type TableExport struct {
	api.Table
	// FileName has no extension.
	FileName string `json:"file_name"`
}

// ReadTaskTable returns one of a task's tables.
var ReadTaskTable = api.NewOp[api.TaskTableRef, TableExport](api.Spec{
	Name: "task.table.read", Service: api.AgentBus, Summary: "Read a task's table",
	Callers: api.People | api.ChannelToken, Permission: api.TaskRead,
})
