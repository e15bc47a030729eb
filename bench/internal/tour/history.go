package tour

import (
	"fmt"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

const historySpan = 365 * 24 * time.Hour

// Size is how much a store holds. The tour's employee owns a tenth of the tasks, cards,
// grants and audit events, and all the todos. A tenth of the todos are pending.
type Size struct{ Employees, Tasks, Todos, Grants, Events int }

// Fill gives the store a history, by copying the rows that a first lap leaves.
func (t *Tour) Fill(size Size) error {
	if err := t.Lap(HTTP); err != nil {
		return err
	}
	clear(t.Times)
	now := time.Now().Add(-time.Hour)
	owner := deployment.EmployeeSQL(fmt.Sprintf("case when c.n %% 10 = 0 then 0 else c.n / 10 %% %d end", size.Employees))
	year := func(table, of string, count int, sealed, set map[string]string) deployment.Copies {
		return deployment.Copies{Table: table, Of: of, Count: count, Span: historySpan, Until: now, Sealed: sealed, Set: set}
	}
	week := func(copies deployment.Copies) deployment.Copies {
		copies.Span = api.FinishedTodoLifetime - 24*time.Hour
		return copies
	}
	events := func(schema, kind string, count int) deployment.Copies {
		return year(schema+".audit_events", "type = '"+kind+"'", count, nil, map[string]string{"time": "c.at", "actor": owner})
	}
	const waits = "c.n % 10 = 0"
	parts := [][]deployment.Copies{{
		year("agentbus.tasks", "status = 'succeeded' and kind = 'playbook' and not deleted", size.Tasks,
			map[string]string{"sealed_request": "request", "sealed_plan": "plan", "sealed_report": "report"},
			map[string]string{
				"assignee_id": owner, "created_by": owner, "updated_at": "c.at", "waiting_since": "c.at",
				"route": "'route-' || c.n % 7 * 2", "status": "case c.n % 13 when 0 then 'failed' when 1 then 'cancelled' else t.status end",
			}),
	}, {
		events("browser_grants", audit.ActionAuthorized.Name, size.Events*6/10),
	}, {
		events("agentbus", "task.created", size.Events*4/10),
	}, {
		week(year("scopes.deliveries", "not dropped", size.Todos, map[string]string{"payload": "payload"}, map[string]string{"identity": "md5(c.id::text)::uuid"})),
	}, {
		week(year("scopes.todos", "state = 'done' and queue = '"+workQueue+"'", size.Todos, nil, map[string]string{
			"due_at": "c.at", "attempt": "case when " + waits + " then 0 else 1 end",
			"queue": "case when " + waits + " then '" + backlogQueue + "' else t.queue end", "state": "case when " + waits + " then 'pending' else t.state end",
		})),
	}, {
		year("browser_grants.approvals", "grant_id is not null", size.Grants, map[string]string{"facts": "facts"},
			map[string]string{"owner_id": owner, "session_key": "c.id", "grant_id": "c.id", "note": "null"}),
		year("browser_grants.task_grants", "true", size.Grants, nil,
			map[string]string{"owner_id": owner, "session_key": "c.id", "approval_id": "c.id", "expires_at": "c.at", "ended_at": "c.at"}),
	}}
	if err := load.Each(t.ctx, len(parts), 3, func(i int) error { return t.d.Clone(t.ctx, parts[i]...) }); err != nil {
		return err
	}
	// A store that grew over a year has been tallied, vacuumed and analyzed on the way.
	err := load.Until(t.ctx, func() (tallied bool, err error) {
		err = t.d.DB.QueryRow(t.ctx, "select not exists (select from agentbus.task_changes)").Scan(&tallied)
		return tallied, err
	})
	if err == nil {
		_, err = t.d.DB.Exec(t.ctx, "vacuum analyze")
	}
	return err
}
