package gateway

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

// batchPageRows is how many of a batch's rows the gateway and the service hold at once.
const batchPageRows = 1000

// forwardWithAllRows serves an operation that answers with a batch. Unless the caller gives a limit,
// the answer has every row. It is then written a page at a time, so that memory does not grow with them.
func (g *Gateway) forwardWithAllRows(spec *api.Spec) answerer {
	return func(ctx context.Context, w http.ResponseWriter, from bus.From, input api.Input) bus.Reply {
		if input.Params.Get("limit") != "" {
			return g.bus.Send(ctx, spec, from, input)
		}
		input.Params.Set("limit", strconv.Itoa(batchPageRows))
		first := g.bus.Send(ctx, spec, from, input)
		if first.Err() != nil {
			return first
		}
		batch, err := api.GetBatch.DecodeOutput(first.Body)
		if err != nil || batch.NextRow == 0 {
			return first
		}
		out := web.NewStream(w, "application/json")
		out.Status = spec.Status
		rest := api.BatchQuery{ID: batch.ID, FromRow: batch.NextRow, Status: input.Params.Get("status")}
		if err := g.writeAllRows(ctx, from, batch, rest, out); err == nil {
			return bus.Reply{}
		}
		if out.Begun() {
			panic(http.ErrAbortHandler)
		}
		// A token may be allowed to send a file, and not to read batches. The first page says that more follow.
		return first
	}
}

// writeAllRows writes a batch with its first page of rows and the rest. It writes nothing unless it can read on.
func (g *Gateway) writeAllRows(ctx context.Context, from bus.From, batch *api.TaskBatch, rest api.BatchQuery, out *web.Stream) error {
	firstRows, err := api.Marshal(batch.Rows)
	if err != nil {
		return err
	}
	batch.Rows = nil
	batch.NextRow = 0
	head, err := api.Marshal(batch)
	if err != nil {
		return err
	}
	// The object and its array of rows are left open, for the later rows to be added.
	pending := bytes.NewBuffer(bytes.TrimSuffix(head, []byte("}")))
	pending.WriteString(`,"rows":`)
	pending.Write(bytes.TrimSuffix(firstRows, []byte("]")))
	const pieceBytes = 64 << 10
	err = g.eachBatchRow(ctx, from, rest, func(row api.BatchRow) error {
		encoded, err := api.Marshal(row)
		pending.WriteByte(',')
		pending.Write(encoded)
		if err == nil && pending.Len() > pieceBytes {
			_, err = pending.WriteTo(out)
		}
		return err
	})
	if err != nil {
		return err
	}
	pending.WriteString("]}")
	_, err = pending.WriteTo(out)
	return err
}

// eachBatchRow visits rows a page at a time. Every page checks the credential again.
func (g *Gateway) eachBatchRow(ctx context.Context, from bus.From, query api.BatchQuery, visit func(api.BatchRow) error) error {
	query.Limit = batchPageRows
	for {
		batch, err := bus.Call(ctx, g.bus, api.GetBatch, from, query)
		if err != nil {
			return err
		}
		for _, row := range batch.Rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if batch.NextRow == 0 {
			return nil
		}
		query.FromRow = batch.NextRow
	}
}
