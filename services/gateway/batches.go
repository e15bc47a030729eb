package gateway

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/sheet"
)

// sendBatchResults writes a row for each row of a batch. Its values stand under the
// parameters' names, so that rows which are corrected there can be sent as a new batch.
func (g *Gateway) sendBatchResults(ctx context.Context, from bus.From, input api.Input, open func(string, string, int64) io.Writer) error {
	// The service judges the caller before any input is read here.
	batch, err := relay(ctx, g, api.GetBatch, from, api.Input{Params: url.Values{"id": input.Params["id"], "limit": {"1"}}})
	if err != nil {
		return err
	}
	in, err := apischema.Decode(api.ExportBatch, input)
	if err != nil {
		return err
	}
	// The headings come first, and only the rows that have run say what was read.
	read := map[string]bool{}
	err = g.eachBatchRow(ctx, from, api.BatchQuery{ID: in.ID, Status: "succeeded,failed,outcome_unknown"}, func(row api.BatchRow) error {
		for name := range row.Output {
			read[name] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	outputs := slices.Sorted(maps.Keys(read))
	headings := []string{"Batch row", "Batch outcome", "Batch task", "Batch error", "Batch note"}
	for _, p := range batch.Parameters {
		headings = append(headings, p.Name)
	}
	for _, name := range outputs {
		headings = append(headings, "Read: "+name)
	}
	format := cmp.Or(sheet.Format(in.Format), sheet.CSV)
	rows := sheet.New(open(batch.Route+"-results."+string(format), format.Media(), 0), format, headings...)
	err = g.eachBatchRow(ctx, from, api.BatchQuery{ID: in.ID}, func(row api.BatchRow) error {
		task := ""
		if row.TaskNumber != 0 {
			task = strconv.FormatInt(row.TaskNumber, 10)
		}
		cells := []string{strconv.Itoa(row.Row), string(row.Status), task, row.Error, row.Note}
		for _, p := range batch.Parameters {
			text := row.Params.Text(p.Name)
			if _, isNumber := row.Params.Number(p.Name); isNumber {
				text = notation.WriteNumber(text, batch.DecimalMark)
			}
			cells = append(cells, text)
		}
		for _, name := range outputs {
			cells = append(cells, row.Output[name])
		}
		return rows.Row(cells...)
	})
	if err != nil {
		return err
	}
	return rows.Close()
}
