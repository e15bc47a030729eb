package api

import (
	"encoding/base64"
	"errors"
	"strconv"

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

// Paging gives generic code the Page that an input embeds.
func (p *Page) Paging() *Page { return p }

// List is one page of a list, newest first.
type List[T any] struct {
	Items      []T    `json:"items"`
	NextCursor Cursor `json:"next_cursor" doc:"Pass it as cursor for the next page; null on the last."`
}

// Batch is the input or output of a call that answers many questions, in order.
type Batch[T any] struct {
	Items []T `json:"items"`
}

// ByID is the input of an operation that names one object.
type ByID struct {
	ID uuid.UUID `json:"-" path:"id" format:"uuid"`
}

// NewID returns an id that sorts after those made before it.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
