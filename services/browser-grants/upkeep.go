package browsergrants

import (
	"context"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// AfterRestore ends every grant and card, since the backup may lack what was spent or answered later.
// tx runs as the schema's owner, and so sees every row.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	owners, err := store.New(tx).OwnersWithOpenSessions(ctx)
	if err != nil {
		return err
	}
	l := &lockedTx{server: &server{Env: env}, read: store.New(tx), write: store.New(tx.Later()), grants: map[uuid.UUID]*store.TaskGrant{}}
	if err := l.lock(ctx, tx, owners, nil); err != nil {
		return err
	}
	for _, owner := range owners {
		if err := l.endSessions(ctx, uuid.Nil, owner, func(sessionRow) bool { return true }); err != nil {
			return err
		}
	}
	report.GrantsEnded = len(l.unsaved)
	if err := l.saveGrants(ctx); err != nil {
		return err
	}
	return env.Audit.Record(ctx, tx, l.events...)
}

// Gauges counts the cards that wait for an answer.
func Gauges(ctx context.Context, db *pg.DB) ([]telemetry.Gauge, error) {
	pending, err := store.New(db.With(pg.For("gauge"))).CountPendingCards(ctx)
	return []telemetry.Gauge{{
		Name:  "ambit_pending_cards",
		Help:  "Approval cards that wait for their employee.",
		Value: float64(pending),
	}}, err
}
