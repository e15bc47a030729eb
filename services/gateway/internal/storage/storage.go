// Package storage adds up what the services say of their data, for the API and the console alike.
package storage

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// askAll calls every storing service at once, and returns the answers of those that gave one. authz's comes first.
func askAll[Out any](ctx context.Context, conn *bus.Conn, from bus.From, ops map[api.Service]api.Op[api.Empty, Out]) ([]*Out, error) {
	answers := make([]*Out, len(internalapi.StoringServices))
	failures := make([]error, len(answers))
	var calls sync.WaitGroup
	for i, service := range internalapi.StoringServices {
		calls.Go(func() { answers[i], failures[i] = bus.Call(ctx, conn, ops[service], from, api.Empty{}) })
	}
	calls.Wait()
	return slices.DeleteFunc(answers, func(answer *Out) bool { return answer == nil }), errors.Join(failures...)
}

// Read answers api.GetStorage.
func Read(ctx context.Context, conn *bus.Conn, from bus.From) (*api.Storage, error) {
	answers, err := askAll(ctx, conn, from, internalapi.ReadServiceStorage)
	if err != nil {
		return nil, err
	}
	// authz lists every kind, with its setting.
	all := answers[0]
	for _, answer := range answers[1:] {
		all.AuditBytes += answer.AuditBytes
		if answer.Disk.Low {
			all.Disk = answer.Disk
		}
		for _, part := range answer.Kinds {
			if i := slices.IndexFunc(all.Kinds, func(kind api.StoredData) bool { return kind.Kind == part.Kind }); i >= 0 {
				all.Kinds[i].Items += part.Items
				all.Kinds[i].Bytes += part.Bytes
				all.Kinds[i].Counting = all.Kinds[i].Counting || part.Counting
			}
		}
	}
	return all, nil
}

// Quotas answers api.GetQuotas. With an error, it still returns what the other services said.
func Quotas(ctx context.Context, conn *bus.Conn, from bus.From) (*api.Quotas, error) {
	answers, err := askAll(ctx, conn, from, internalapi.ReadServiceQuotas)
	all := &api.Quotas{}
	for _, answer := range answers {
		all.Items = append(all.Items, answer.Items...)
		all.HeldOverQuota += answer.HeldOverQuota
		all.Refused = append(all.Refused, answer.Refused...)
		all.LowDisk = all.LowDisk || answer.LowDisk
	}
	return all, err
}
