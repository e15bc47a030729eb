package console

import (
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

func call[In, Out any](v *visit, op api.Op[In, Out], in In) (*Out, error) {
	return bus.Call(v.r.Context(), v.bus, op, v.from, in)
}

// start calls an operation in the background. Read the output only after calls.Wait has returned.
func start[In, Out any](calls *errgroup.Group, v *visit, op api.Op[In, Out], in In) *Out {
	result := new(Out)
	calls.Go(func() error {
		out, err := call(v, op, in)
		if err == nil {
			*result = *out
		}
		return err
	})
	return result
}

// startAll is like start for every page of a list, up to api.MaxConsoleChoices items.
func startAll[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](calls *errgroup.Group, v *visit, op api.Op[In, api.List[Item]], in In) *api.List[Item] {
	all := &api.List[Item]{}
	calls.Go(func() error {
		page := Paged(&in).Paging()
		page.Limit = api.MaxPageSize
		for len(all.Items) < api.MaxConsoleChoices {
			list, err := call(v, op, in)
			if err != nil {
				return err
			}
			all.Items = append(all.Items, list.Items...)
			all.NextCursor = list.NextCursor
			page.Cursor = list.NextCursor
			if page.Cursor.IsZero() {
				break
			}
		}
		return nil
	})
	return all
}
