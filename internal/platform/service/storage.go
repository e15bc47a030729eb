package service

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
)

// census counts what a service stores. That reads whole tables, and may outlast the request that began it.
type census struct {
	counts singleflight.Group
	latest atomic.Pointer[[]api.StoredData]
}

// ReadStorage answers internalapi.ReadServiceStorage.
func (e *Env) ReadStorage(ctx context.Context, _ *auth.Caller, _ *api.Empty) (*api.Storage, error) {
	report := &api.Storage{Disk: e.Disk.Status()}
	var err error
	if report.AuditBytes, report.DatabaseBytes, err = e.DB.Sizes(ctx); err != nil {
		return nil, err
	}
	select {
	case counted := <-e.census.counts.DoChan("", e.countKept):
		report.Kinds, _ = counted.Val.([]api.StoredData)
		return report, counted.Err
	case <-time.After(e.Config.RequestTimeout / 2):
	}
	latest := e.census.latest.Load()
	for i, kept := range e.kept {
		stored := api.StoredData{Retention: api.Retention{Kind: kept.Kind}}
		if latest != nil {
			stored = (*latest)[i]
		}
		stored.Counting = true
		report.Kinds = append(report.Kinds, stored)
	}
	return report, nil
}

func (e *Env) countKept() (any, error) {
	var all []api.StoredData
	for _, kept := range e.kept {
		amount, err := kept.Measure(e.lifetime, e.DB)
		if err != nil {
			return nil, err
		}
		all = append(all, api.StoredData{Retention: api.Retention{Kind: kept.Kind}, Items: amount.Items, Bytes: amount.Bytes})
	}
	e.census.latest.Store(&all)
	return all, nil
}
