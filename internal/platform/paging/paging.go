// Package paging turns a request for one page of a list into a query's bounds, and its rows into the page.
package paging

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// Before returns the id that every row of the page is below. Lists run from the highest id down.
func Before(cursor api.Cursor) uuid.UUID {
	if cursor.IsZero() {
		return uuid.Max
	}
	return uuid.UUID(cursor)
}

// FirstIDAt is below every id that was made at or after a time, since an id begins with its time.
func FirstIDAt(at time.Time) uuid.UUID {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(max(at.UnixMilli(), 0))<<16)
	return id
}

// RowLimit returns how many rows to read for a page with this limit. The one extra row tells whether another page follows.
func RowLimit(limit int) int32 {
	size := min(api.Page{Limit: limit}.Size(), api.MaxPageSize)
	return int32(size) + 1 //nolint:gosec // Bounded by MaxPageSize.
}

// Fit shortens a page whose rows would take more than this many bytes. It keeps at least one row.
func Fit[Row any](page api.Page, rows []Row, bytes int, size func(Row) int) api.Page {
	for i, row := range rows[:min(len(rows), page.Size())] {
		bytes -= size(row)
		if bytes < 0 && i > 0 {
			page.Limit = i
			break
		}
	}
	return page
}

// NewList turns up to RowLimit rows into a page. view returns a row's item and its id.
func NewList[Row, T any](page api.Page, rows []Row, view func(Row) (T, uuid.UUID, error)) (*api.List[T], error) {
	shown := rows[:min(len(rows), page.Size())]
	list := &api.List[T]{Items: make([]T, len(shown))}
	for i, row := range shown {
		item, id, err := view(row)
		if err != nil {
			return nil, err
		}
		list.Items[i] = item
		if len(rows) > len(shown) {
			list.NextCursor = api.Cursor(id)
		}
	}
	return list, nil
}
