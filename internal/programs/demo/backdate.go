package demo

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// backdateTasks moves every time of each task by the same amount. The audit log keeps the true times.
const backdateTasks = `
update agentbus.tasks t
set created_at = moved.at,
    updated_at = t.updated_at + (moved.at - t.created_at),
    waiting_since = t.waiting_since + (moved.at - t.created_at),
    history = (
        select coalesce(json_object_agg(list.key, (
            select jsonb_agg(entry || jsonb_build_object('at', (entry->>'at')::timestamptz + (moved.at - t.created_at)) order by place)
            from jsonb_array_elements(list.value) with ordinality entries (entry, place))), '{}')
        from jsonb_each(t.history::jsonb) list)
from unnest($1::uuid[], $2::timestamptz[]) moved (id, at)
where t.id = moved.id`

// backdate moves tasks into the past. No operation can, so this is the one place where the demo
// writes to a database directly, and only ever to its own.
func backdate(ctx context.Context, databaseURL, organization string, ids []uuid.UUID, times []time.Time) error {
	settings, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	settings.RuntimeParams["ambit.organization"] = organization
	settings.RuntimeParams["timezone"] = "UTC"
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, backdateTasks, ids, times)
	return err
}
