package api

import "time"

// Limits on batches.
const (
	// MaxBatchRows is the most rows in one batch.
	MaxBatchRows = 10_000
	// MaxBatchFileBytes is the largest CSV or XLSX file of a batch.
	MaxBatchFileBytes = 7 << 20
	// MaxBatchSheetBytes is the largest that one sheet of an XLSX file may be, unpacked.
	MaxBatchSheetBytes = 48 << 20
	// MaxBatchTextBytes is the most text in an XLSX file, and in all the values of a batch.
	MaxBatchTextBytes = 16 << 20
	// MaxBatchReadTime is how much longer than any other call the reading of a batch's file may take.
	MaxBatchReadTime = 30 * time.Second
	// MaxLinesAboveHeadings is how many lines that are not blank may stand above a table's headings.
	MaxLinesAboveHeadings = 50
	// MaxBatchPageBytes is the size at which a page of a batch's rows ends early, so that it fits one reply.
	MaxBatchPageBytes = 4 << 20
	// MaxBatchFailures is how many rows may fail one after another before their batch pauses.
	MaxBatchFailures = 3
	// MaxOpenBatches is how many unfinished batches an employee may have.
	MaxOpenBatches = 20
	// MaxStoredBatchBytes is how much the rows of all of an employee's batches may take.
	MaxStoredBatchBytes = 256 << 20
	// MaxBatchPause is how long a batch may stay paused before it is cancelled.
	MaxBatchPause = 90 * 24 * time.Hour
)

// Limits on standing consent.
const (
	// MaxStandingConsents is how many standing consents an employee may have in force.
	MaxStandingConsents = 100
	// MaxConsentTasks is the most tasks that one standing consent may allow.
	MaxConsentTasks = 100_000
	// MaxConsentLifetime is how long a standing consent may last.
	MaxConsentLifetime = 366 * 24 * time.Hour
	// MaxMissedListed is how many of a schedule's latest missed occurrences are listed. All are counted.
	MaxMissedListed = 200
)
