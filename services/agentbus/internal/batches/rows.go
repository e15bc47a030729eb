package batches

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/spreadsheet"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

// rowValues is what is sealed of a row.
type rowValues struct {
	Params api.Params `json:"params"`
	Error  string     `json:"error,omitempty"`
}

// rowField binds a row's sealed values to its place in the batch.
func rowField(number int32) string { return "row " + strconv.Itoa(int(number)) }

func columnsOf(r routes.Preparer) []spreadsheet.Column {
	var columns []spreadsheet.Column
	for _, p := range r.Parameters() {
		columns = append(columns, spreadsheet.Column{Name: p.Name, Aliases: []string{p.Label, p.Description}, Required: p.Default == nil})
	}
	return columns
}

// readRow checks a row's cells as the values of any request are checked.
func readRow(row spreadsheet.Row, parameters []api.Param, r routes.Preparer) rowValues {
	given := api.Params{}
	problem := row.Problem
	for i, p := range parameters {
		cell := row.Cells[i]
		switch {
		case cell.Problem != "":
			problem = cmp.Or(problem, p.Name+": "+cell.Problem)
		case p.Type == api.ParamNumber && cell.Number != "":
			given.SetNumber(p.Name, cell.Number)
		case p.Type == api.ParamDate && cell.Date != "":
			given[p.Name] = cell.Date
		case strings.TrimSpace(cell.Text) != "":
			given[p.Name] = cell.Text
		case p.Default == nil:
			problem = cmp.Or(problem, p.Name+": is required, and its cell is empty")
		}
	}
	if problem == "" {
		kept, err := r.Keep(given)
		if err == nil {
			return rowValues{Params: kept}
		}
		problem = strings.TrimPrefix(err.Error(), "params.")
	}
	written := api.Params{}
	for i, p := range parameters {
		written[p.Name] = tasks.Shorten(row.Cells[i].Text, api.MaxTaskText)
	}
	return rowValues{Params: written, Error: problem}
}

// Rows are stored in groups of this many, or of this size, so that memory does not grow with the file.
const (
	groupRows  = 500
	groupBytes = 512 << 10
	// rowOverhead is about what a row takes on disk besides its values.
	rowOverhead = 200
)

// storeRows stores a table's rows, and writes their counts and their digest into the batch.
func (s *server) storeRows(ctx context.Context, tx *pg.Tx, b *store.CreateBatchParams, table *spreadsheet.Table, r routes.Preparer) error {
	group := store.InsertRowsParams{BatchID: b.ID, OwnerID: b.OwnerID}
	var textBytes, storedTextBytes int
	flush := func() error {
		err := store.New(tx).InsertRows(ctx, group)
		group = store.InsertRowsParams{BatchID: b.ID, OwnerID: b.OwnerID}
		storedTextBytes = textBytes
		return err
	}
	parameters := r.Parameters()
	written := &habits{table: table, parameters: parameters, locale: r.Locale}
	scope := slices.Concat(b.OwnerID[:], []byte(b.Route))
	allValues := sha256.New()
	for row, err := range table.Rows() {
		if err != nil {
			return badFile(err)
		}
		for column := range row.Cells {
			written.settle(column, &row.Cells[column])
		}
		values := readRow(row, parameters, r)
		plain, err := api.Marshal(values)
		if err != nil {
			return err
		}
		b.RowCount++
		textBytes += len(plain)
		switch {
		case b.RowCount > api.MaxBatchRows:
			return api.TooLarge.Errorf("the file has more than %d rows; split it", api.MaxBatchRows)
		case textBytes > api.MaxBatchTextBytes:
			return api.TooLarge.Errorf("the file's values take more than %d MiB; split it", api.MaxBatchTextBytes>>20)
		}
		// A sheet and its CSV may spell a number differently, as 1 and 1.00.
		canonical := jsontext.Value(slices.Clone(plain))
		if err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
			return err
		}
		digest := s.Vault.Digest(slices.Concat(scope, canonical))
		allValues.Write(digest)
		if values.Error != "" {
			b.InvalidCount++
			digest = []byte{}
		}
		number := int32(row.Number) //nolint:gosec // A file within its size limit has fewer lines.
		group.Numbers = append(group.Numbers, number)
		group.Digests = append(group.Digests, digest)
		group.SealedValues = append(group.SealedValues, s.Vault.Seal(b.ID, rowField(number), plain))
		if len(group.Numbers) == groupRows || textBytes-storedTextBytes > groupBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if b.RowCount == 0 {
		return badFile(errors.New("there are no rows under the headings"))
	}
	b.ValuesDigest = allValues.Sum(nil)
	b.StoredBytes = int64(textBytes) + int64(b.RowCount)*rowOverhead + int64(len(b.SealedDetails))
	if err := flush(); err != nil {
		return err
	}
	var err error
	b.RepeatCount, err = markRepeats(ctx, tx, b.ID, b.OwnerID)
	return err
}

// markRepeats marks the rows that another batch has run or is to run, and returns how many were not marked yet.
func markRepeats(ctx context.Context, tx *pg.Tx, batch, owner uuid.UUID) (int32, error) {
	marked, err := store.New(tx).MarkRepeats(ctx, store.MarkRepeatsParams{BatchID: batch, OwnerID: owner})
	return int32(marked), err //nolint:gosec // A batch has at most api.MaxBatchRows.
}
