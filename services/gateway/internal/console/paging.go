package console

import (
	"net/url"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// page is the part of a list that the address asks for. A damaged cursor starts the list again.
func (v *visit) page() api.Page {
	var page api.Page
	_ = page.Cursor.UnmarshalText([]byte(v.field("cursor")))
	return page
}

// pager links a page of a list to the first page and to the next. A link is empty if there is no such page.
type pager struct{ First, Next string }

func (v *visit) pager(next api.Cursor) pager {
	var links pager
	if v.field("cursor") != "" {
		links.First = v.link()
	}
	if !next.IsZero() {
		links.Next = v.link("cursor", next.String())
	}
	return links
}

// link returns this page's address without its cursor, and with these pairs of parameter and value set.
func (v *visit) link(changes ...string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	for pair := range slices.Chunk(changes, 2) {
		query.Set(pair[0], pair[1])
	}
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}
