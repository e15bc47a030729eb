package api

import (
	"encoding/base64"
	"errors"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
)

// Cursor marks a place in a list. It holds the last item's id; ids are
// UUIDv7, so their order is the order of creation. The zero Cursor is the
// start of a list in a request, and its end in an answer.
type Cursor uuid.UUID

// IsZero reports whether the cursor marks no place.
func (c Cursor) IsZero() bool { return c == Cursor{} }

func (c Cursor) String() string {
	if c.IsZero() {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(c[:])
}

// MarshalText implements encoding.TextMarshaler.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Cursor) UnmarshalText(text []byte) error {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(string(text))
	if err != nil || (len(raw) != len(c) && len(raw) != 0) {
		return errors.New("not the next_cursor of an earlier page")
	}
	*c = Cursor{}
	copy(c[:], raw)
	return nil
}

// MarshalJSON writes null for the end of a list.
func (c Cursor) MarshalJSON() ([]byte, error) {
	if c.IsZero() {
		return []byte("null"), nil
	}
	return strconv.AppendQuote(nil, c.String()), nil
}

// Schema implements huma.SchemaProvider.
func (Cursor) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

// Page is embedded in the input of every list.
type Page struct {
	Limit  int    `json:"-" query:"limit" minimum:"1" maximum:"200" doc:"How many items to return; 50 unless given."`
	Cursor Cursor `json:"-" query:"cursor" doc:"The next_cursor of the page before."`
}

// Size is how many items the page holds at most.
func (p Page) Size() int {
	if p.Limit == 0 {
		return DefaultPageSize
	}
	return p.Limit
}

// Fetch is how many rows to read: one more than fits tells whether a page follows.
func (p Page) Fetch() int32 { return int32(min(p.Size(), MaxPageSize)) + 1 } //nolint:gosec // Bounded by MaxPageSize.

// Before is the id that every item of the page is below.
func (p Page) Before() uuid.UUID {
	if p.Cursor.IsZero() {
		return uuid.Max
	}
	return uuid.UUID(p.Cursor)
}

// Paging gives generic code the Page that an input embeds.
func (p *Page) Paging() *Page { return p }

// List is one page of a list, newest first.
type List[T any] struct {
	Items      []T    `json:"items"`
	NextCursor Cursor `json:"next_cursor" doc:"Pass it as cursor for the next page; null on the last."`
}

// Fit shortens a page whose rows would take more than this many bytes. It keeps at least one.
func Fit[Row any](page Page, rows []Row, bytes int, size func(Row) int) Page {
	for i, row := range rows[:min(len(rows), page.Size())] {
		if bytes -= size(row); bytes < 0 && i > 0 {
			page.Limit = i
			break
		}
	}
	return page
}

// Paginate turns up to page.Fetch() rows into a page. view gives a row's item and id.
func Paginate[Row, T any](page Page, rows []Row, view func(Row) (T, uuid.UUID, error)) (*List[T], error) {
	shown := rows[:min(len(rows), page.Size())]
	list := &List[T]{Items: make([]T, len(shown))}
	for i, row := range shown {
		item, id, err := view(row)
		if err != nil {
			return nil, err
		}
		list.Items[i] = item
		if len(rows) > len(shown) {
			list.NextCursor = Cursor(id)
		}
	}
	return list, nil
}

// ByID is the input of an operation that names one object.
type ByID struct {
	ID uuid.UUID `json:"-" path:"id" format:"uuid"`
}

// NewID returns an id that sorts after those made before it.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
