package link

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Files moves the files of one run between Ambit and the worker, in parts.
type Files struct {
	Link   *Link
	Lease  api.Lease
	TaskID uuid.UUID
}

// Read returns the name and the bytes of one of the task's files.
func (f Files) Read(ctx context.Context, id uuid.UUID) (name string, content []byte, err error) {
	for number := 0; ; number++ {
		part, err := callUntilAnswered(ctx, f.Link, api.WorkerReadFile, api.FileReadRequest{Lease: f.Lease, TaskID: f.TaskID, FileID: id, Part: number})
		if err != nil {
			return "", nil, err
		}
		content = append(content, part.Bytes...)
		if int64(len(content)) >= part.Size {
			return part.Name, content, nil
		}
	}
}

// Write stores a download as one of the task's files.
func (f Files) Write(ctx context.Context, step int, as, name string, content []byte) (*api.TaskFile, error) {
	in := api.FileWriteRequest{Lease: f.Lease, TaskID: f.TaskID, FileID: api.NewID(), Step: step, As: as, Name: name}
	for ; ; in.Part++ {
		in.Bytes = content[:min(len(content), api.FilePartBytes)]
		content = content[len(in.Bytes):]
		in.Last = len(content) == 0
		file, err := callUntilAnswered(ctx, f.Link, api.WorkerWriteFile, in)
		if err != nil || in.Last {
			return file, err
		}
	}
}

// callUntilAnswered is Call for a verb that may be repeated, through an outage or while other uploads fill the line.
func callUntilAnswered[In, Out any](ctx context.Context, l *Link, op api.Op[In, Out], in In) (*Out, error) {
	for {
		out, err := Call(ctx, l, op, in)
		if !errors.Is(err, api.Unavailable) && !errors.Is(err, api.RateLimited) {
			return out, err
		}
		if !Pause(ctx, RetryPause) {
			return nil, context.Cause(ctx)
		}
	}
}
