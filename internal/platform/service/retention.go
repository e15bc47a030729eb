package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
)

const (
	pruneInterval = time.Minute
	// maxPruneTime bounds one step, and so how long it holds its rows.
	maxPruneTime = 15 * time.Second
	// pruneBytes is about how much content one step may delete. Deleting writes to the database's log, on a disk that may be low.
	pruneBytes = 8 << 20
)

// Retaining is the database access under which old data is found and measured, whoever owns it.
var Retaining = pg.For("retention")

// Kept is data of one kind that a service stores. Several may have the same kind.
type Kept struct {
	Kind api.DataKind
	// Measure counts it all.
	Measure func(ctx context.Context, db *pg.DB) (quota.Amount, error)
	Prune   Pruner
}

// Pruner deletes a little of what is older than age, and returns how many items that was. tx begins as Retaining.
// It must find its rows by index, and pass over those that are locked.
type Pruner func(ctx context.Context, tx *pg.Tx, age time.Duration) (int, error)

// OneStepOf returns as many of the first rows as one step should delete, given the size of each.
func OneStepOf[Row any](rows []Row, size func(Row) int32) []Row {
	total := 0
	for i, row := range rows {
		if total >= pruneBytes {
			return rows[:i]
		}
		total += int(size(row))
	}
	return rows
}

// Keep has data measured for the administrator, and pruned at the age that they set. Call it while the service starts.
func (e *Env) Keep(kept ...Kept) { e.kept = append(e.kept, kept...) }

func (e *Env) keepPruning(ctx context.Context) error {
	signalled, stop := e.Signals.Watch(bus.RetentionTopic)
	defer stop()
	for {
		began := time.Now()
		pruned, err := e.pruneSome(ctx)
		e.logFailure("prune old data", err)
		rest := pruneInterval
		if pruned {
			// Resting as long as it worked leaves the database to other work at least half of the time.
			rest = time.Since(began)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-signalled:
		case <-time.After(rest):
		}
	}
}

// pruneSome takes one step with each kind. It reads the settings each time, so a longer one binds at once.
func (e *Env) pruneSome(ctx context.Context) (pruned bool, _ error) {
	settings, err := e.retention(ctx)
	if err != nil {
		return false, err
	}
	for _, kept := range e.kept {
		i := slices.IndexFunc(settings, func(setting api.Retention) bool { return setting.Kind == kept.Kind })
		if i < 0 || settings[i].Forever {
			continue
		}
		count, failure := e.PruneStep(ctx, kept.Kind, settings[i].Days, kept.Prune)
		err = errors.Join(err, failure)
		pruned = pruned || (count > 0 && failure == nil)
	}
	return pruned, err
}

// PruneStep runs prune once, in a transaction that records what it deleted (promise 2).
func (e *Env) PruneStep(ctx context.Context, kind api.DataKind, days int, prune Pruner) (count int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, maxPruneTime)
	defer cancel()
	err := e.DB.Tx(ctx, Retaining, func(tx *pg.Tx) (err error) {
		count, err = prune(ctx, tx, time.Duration(days)*24*time.Hour)
		if err != nil || count == 0 {
			return err
		}
		return e.Audit.Record(ctx, tx, audit.Entry{
			Type:    audit.DataPruned[e.name],
			Subject: string(kind),
			Data:    audit.Data{"items": count, "days": days},
		})
	})
	return count, err
}

func (e *Env) retention(ctx context.Context) ([]api.Retention, error) {
	settings, err := bus.Call(ctx, e.Bus, internalapi.ReadRetention, bus.From{}, api.Empty{})
	if err != nil {
		return nil, err
	}
	return settings.Items, nil
}
