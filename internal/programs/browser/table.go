package browser

import (
	"context"

	"github.com/ambitworks/ambit/api"
)

// Table returns the table or grid that the element is, or holds.
func (e *Element) Table(ctx context.Context) (api.Table, error) {
	return invoke[api.Table](ctx, e.frame, "readTable", e.id, api.MaxTaskTablesBytes)
}
