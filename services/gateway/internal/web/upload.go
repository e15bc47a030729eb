package web

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/share"
)

// StoreFile fills a file that has been begun from a request's body, part by part. If that fails, the file is erased.
func StoreFile(ctx context.Context, conn *bus.Conn, from bus.From, id uuid.UUID, w http.ResponseWriter, body io.Reader) (*api.UploadedFile, error) {
	file, err := sendParts(ctx, conn, from, id, http.NewResponseController(w), body)
	if err != nil {
		// If this fails too, the file expires.
		_, _ = bus.Call(context.WithoutCancel(ctx), conn, internalapi.AbandonUpload, from, api.ByID{ID: id})
	}
	return file, err
}

func sendParts(ctx context.Context, conn *bus.Conn, from bus.From, id uuid.UUID, control *http.ResponseController, body io.Reader) (*api.UploadedFile, error) {
	share.ReadInParts(ctx, api.FilePartBytes)
	// One byte more than a part tells whether that part is the last.
	buffered := bufio.NewReaderSize(body, api.FilePartBytes+1)
	for number := 0; ; number++ {
		// A slow line is given the time of a whole request for each part.
		_ = control.SetReadDeadline(time.Now().Add(api.MaxRequestTime))
		content, err := buffered.Peek(api.FilePartBytes + 1)
		last := errors.Is(err, io.EOF)
		if problem := api.AsError(err); problem != nil {
			return nil, problem
		}
		if err != nil && !last {
			return nil, api.InvalidRequest.Errorf("the body did not arrive whole")
		}
		content = content[:min(len(content), api.FilePartBytes)]
		file, err := bus.Call(ctx, conn, internalapi.AppendUpload, from, internalapi.UploadPart{ID: id, Part: number, Last: last, Body: content})
		if err != nil || last {
			return file, err
		}
		_, _ = buffered.Discard(len(content))
	}
}
