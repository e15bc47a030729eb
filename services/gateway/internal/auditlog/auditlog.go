// Package auditlog reads the services' audit logs as one.
package auditlog

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// List merges a page from each service. If one does not answer it fails, since a log with a hole would mislead.
func List(ctx context.Context, conn *bus.Conn, from bus.From, query api.AuditQuery) (*api.List[api.Event], error) {
	pages := make([]*api.List[api.Event], len(internalapi.StoringServices))
	calls, ctx := errgroup.WithContext(ctx)
	for i, service := range internalapi.StoringServices {
		calls.Go(func() (err error) {
			pages[i], err = bus.Call(ctx, conn, internalapi.ListServiceAudit[service], from, query)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	merged := &api.List[api.Event]{}
	more := false
	for _, page := range pages {
		merged.Items = append(merged.Items, page.Items...)
		more = more || !page.NextCursor.IsZero()
	}
	slices.SortFunc(merged.Items, func(a, b api.Event) int { return bytes.Compare(b.ID[:], a.ID[:]) })
	if size := query.Size(); more || len(merged.Items) > size {
		merged.Items = merged.Items[:size]
		merged.NextCursor = api.Cursor(merged.Items[size-1].ID)
	}
	return merged, nil
}

// Checkpoints returns a signed checkpoint of each service's log.
func Checkpoints(ctx context.Context, conn *bus.Conn, from bus.From) (*api.Batch[api.AuditCheckpoint], error) {
	all := &api.Batch[api.AuditCheckpoint]{}
	for _, service := range internalapi.StoringServices {
		checkpoint, err := bus.Call(ctx, conn, internalapi.GetAuditCheckpoint[service], from, api.Empty{})
		if err != nil {
			return nil, err
		}
		all.Items = append(all.Items, *checkpoint)
	}
	return all, nil
}
