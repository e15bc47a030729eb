package scopes

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

// AfterRestore lists the endpoints to review. tx runs as the schema's owner, and so sees every row.
func AfterRestore(ctx context.Context, _ *service.Env, tx *pg.Tx, report *restore.Report) error {
	endpoints, err := store.New(tx).ListLiveEndpoints(ctx)
	for _, endpoint := range endpoints {
		report.Review("endpoint", endpoint.ID, endpoint.Slug, endpoint.OwnerID, endpoint.Generation)
	}
	return err
}

// Gauges measures the queues, summed over all owners, because the operator is not meant to see queues' names.
func Gauges(ctx context.Context, db *pg.DB) ([]telemetry.Gauge, error) {
	backlog, err := store.New(db.With(sweeping)).CountBacklog(ctx)
	gauges := []telemetry.Gauge{{
		Name:  "ambit_quarantined_deliveries",
		Help:  "Deliveries that wait in quarantine.",
		Value: float64(backlog.Held),
	}}
	for state, count := range map[string]int64{
		api.TodoPending: backlog.Pending,
		api.TodoLeased:  backlog.Leased,
		api.TodoDead:    backlog.Dead,
	} {
		gauges = append(gauges, telemetry.Gauge{Name: "ambit_todos", Help: "Todos in all queues.", State: state, Value: float64(count)})
	}
	return gauges, err
}
