package api

import "time"

// Limits on files and tables.
const (
	// MaxStoredFileBytes is the largest file that can be uploaded, or that a task can download.
	MaxStoredFileBytes = 25 << 20
	// MaxFileNameBytes is the longest name of such a file.
	MaxFileNameBytes = 255
	// FilePartBytes is the size of the parts in which a file is stored, and travels to and from a worker.
	FilePartBytes = 256 << 10
	// MaxFileBytesPerOwner is how much an employee's files may take together.
	MaxFileBytesPerOwner = 1 << 30
	// MinFileCharge is how much of that even the smallest file counts for.
	MinFileCharge = 16 << 10
	// MaxOpenUploads is how many uploads an employee may have under way, and as many for each of their channels.
	MaxOpenUploads = 16
	// UnusedFileLifetime is how long an upload is kept if no task takes it.
	UnusedFileLifetime = time.Hour
	// MaxTaskFiles is how many files one task may be given, and how many it may download.
	MaxTaskFiles = 500
	// MaxTaskTablesBytes is the most that the tables of one task may take, as JSON.
	MaxTaskTablesBytes = 1 << 20
)
