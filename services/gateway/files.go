package gateway

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/sheet"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

func (g *Gateway) mountFiles() {
	g.mountUpload(api.UploadFile.Spec, internalapi.BeginUpload)
	g.mountUpload(api.UploadChannelFile.Spec, internalapi.BeginChannelUpload)
	g.mountAttachment(api.GetTaskFile.Spec, g.sendFile)
	g.mountAttachment(api.ExportTaskTable.Spec, g.sendTable)
}

// relay passes a request's parameters on unread, so that the service judges the caller before the input.
func relay[In, Out any](ctx context.Context, g *Gateway, op api.Op[In, Out], from bus.From, input api.Input) (*Out, error) {
	reply := g.bus.Send(ctx, op.Spec, from, input)
	if err := reply.Err(); err != nil {
		return nil, err
	}
	return op.DecodeOutput(reply.Body)
}

// mountUpload serves an upload. It holds one part of the body at a time, and none before the caller is known.
func (g *Gateway) mountUpload(spec *api.Spec, begin api.Op[api.NewFile, api.UploadedFile]) {
	g.router.MethodFunc(spec.Method, spec.Path, func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		ctx, span := telemetry.StartServer(r.Context(), spec.Method+" "+spec.Path, r.Header.Get("Traceparent"))
		if id := r.Header["X-Request-Id"]; id != nil {
			w.Header()["X-Request-Id"] = id
		}
		reply, err := g.upload(ctx, w, r, spec, begin)
		if err != nil {
			// To keep the connection, net/http would wait for the rest of the body before it answers.
			w.Header().Set("Connection", "close")
			reply = web.Refusal(err)
		}
		web.WriteReply(w, "", reply)
		telemetry.EndWithStatus(span, reply.Status)
		telemetry.ObserveRequest(string(api.Gateway), spec.Name, reply.Status, started)
	})
}

func (g *Gateway) upload(ctx context.Context, w http.ResponseWriter, r *http.Request, spec *api.Spec, begin api.Op[api.NewFile, api.UploadedFile]) (bus.Reply, error) {
	params, err := readParams(r, spec)
	switch {
	case err != nil:
		return bus.Reply{}, err
	case r.ContentLength > int64(spec.MaxBody):
		return bus.Reply{}, api.TooLarge.Errorf("the file is above the limit of %d MiB", spec.MaxBody>>20)
	case strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/form-data"):
		return bus.Reply{}, api.InvalidRequest.Errorf("send the file's bytes as the body, and no form; with curl, use --data-binary @FILE")
	}
	from := bus.From{Token: web.BearerToken(r)}
	file, err := relay(ctx, g, begin, from, api.Input{Params: params})
	if err != nil {
		return bus.Reply{}, err
	}
	file, err = web.StoreFile(ctx, g.bus, from, file.ID, w, r.Body)
	if err != nil {
		return bus.Reply{}, err
	}
	return bus.Success(spec, file)
}

// attachmentSender writes a download. It calls open once it knows what it will send.
type attachmentSender func(ctx context.Context, from bus.From, input api.Input, open func(name, media string, size int64) io.Writer) error

// mountAttachment serves a download. A failure half way cuts the connection, so that half a file never looks whole.
func (g *Gateway) mountAttachment(spec *api.Spec, send attachmentSender) {
	g.mount(spec, func(ctx context.Context, w http.ResponseWriter, from bus.From, input api.Input) bus.Reply {
		var out *web.Stream
		err := send(ctx, from, input, func(name, media string, size int64) io.Writer {
			out = web.NewStream(w, media)
			out.FileName = name
			if size > 0 {
				w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
			}
			return out
		})
		if err == nil {
			return bus.Reply{}
		}
		if out != nil && out.Begun() {
			panic(http.ErrAbortHandler)
		}
		w.Header().Del("Content-Length")
		return web.Refusal(err)
	})
}

func (g *Gateway) sendFile(ctx context.Context, from bus.From, input api.Input, open func(string, string, int64) io.Writer) error {
	file, err := relay(ctx, g, internalapi.DescribeTaskFile, from, input)
	if err != nil {
		return err
	}
	named, err := apischema.Decode(api.GetTaskFile, input)
	if err != nil {
		return err
	}
	out := open(file.Name, api.GetTaskFile.Media, file.Size)
	for number := 0; number == 0 || int64(number)*api.FilePartBytes < file.Size; number++ {
		part, err := bus.Call(ctx, g.bus, internalapi.ReadTaskFile, from, internalapi.TaskFilePart{TaskFileRef: *named, Part: number})
		if err != nil {
			return err
		}
		if _, err := out.Write(part.Body); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gateway) sendTable(ctx context.Context, from bus.From, input api.Input, open func(string, string, int64) io.Writer) error {
	table, err := relay(ctx, g, internalapi.ReadTaskTable, from, input)
	if err != nil {
		return err
	}
	format := cmp.Or(sheet.Format(input.Params.Get("format")), sheet.CSV)
	rows := sheet.New(open(table.FileName+"."+string(format), format.Media(), 0), format, table.Columns...)
	for _, row := range table.Rows {
		if err := rows.Row(row...); err != nil {
			return err
		}
	}
	return rows.Close()
}
