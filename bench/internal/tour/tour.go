// Package tour performs every operation in turn, as its user would, and times each.
package tour

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/client"
)

// Way is the interface over which an operation is called. A lap is one pass over every operation, in one Way.
type Way string

// The ways.
const (
	HTTP    Way = "HTTP"
	NATS    Way = "NATS"
	MCP     Way = "MCP"
	CLI     Way = "CLI"
	Console Way = "console"
)

// Stop is one thing that is timed. Variant tells apart the filters of a list.
type Stop struct {
	Way                Way
	Operation, Variant string
}

// Tour visits one deployment as employee 0, who is also a team lead, and as the administrator.
type Tour struct {
	// Times holds what each stop took, on each lap.
	Times map[Stop][]time.Duration

	ctx             context.Context
	d               *deployment.Deployment
	admin, employee *client.Client
	worker          *deployment.Worker
	// agent is the endpoint that holds the todos' history, and hook its webhook.
	agent *client.Client
	hook  *api.WebhookWithSecret

	way     Way
	variant string
	serial  int
	// err is the first failure. Every later call does nothing, and returns an empty answer.
	err error
}

// Begin sets up what the laps share.
func Begin(ctx context.Context, d *deployment.Deployment, employees int) (*Tour, error) {
	if err := d.Hire(ctx, employees); err != nil {
		return nil, err
	}
	t := &Tour{Times: map[Stop][]time.Duration{}, ctx: ctx, d: d, admin: d.Admin, employee: d.Employee(0), way: HTTP}
	call(t, t.admin, api.UpdateAccount, api.AccountChange{ID: self, Role: new(api.RoleTeamLead)})
	t.setUpAgentRoute()
	t.setUpQueues()
	if t.err == nil {
		t.worker, t.err = d.ConnectWorker(ctx, 0)
	}
	if t.err == nil {
		t.err = t.answerCommands()
	}
	return t, t.err
}

// End disconnects the tour's worker.
func (t *Tour) End() { t.worker.Conn.Close() }

var self = deployment.EmployeeID(0)

// Lap performs every operation. Those that cannot be called this way go by HTTP, or by NATS if they are a worker's.
func (t *Tour) Lap(way Way) error {
	t.way = way
	t.accounts()
	t.administration()
	t.apps()
	t.tasks()
	t.batches()
	t.consents()
	t.agents()
	t.grants()
	t.endpoints()
	t.todos()
	t.storage()
	return t.err
}

// Untimed names the operations that users can call and no lap has.
func (t *Tour) Untimed() (names []string) {
	for _, spec := range api.Catalog() {
		for way, offered := range map[Way]bool{HTTP: spec.Path != "", NATS: spec.Callers == api.WorkerToken, MCP: spec.Tool != ""} {
			if offered && t.Times[Stop{Way: way, Operation: spec.Name}] == nil {
				names = append(names, fmt.Sprintf("%s by %s", spec.Name, way))
			}
		}
	}
	return names
}

// timed runs one stop.
func (t *Tour) timed(way Way, operation string, perform func() error) {
	stop := Stop{way, operation, t.variant}
	if t.variant = ""; t.err != nil {
		return
	}
	started := time.Now()
	if err := perform(); err != nil {
		t.err = fmt.Errorf("%s by %s: %w", operation, way, err)
	}
	t.Times[stop] = append(t.Times[stop], time.Since(started))
}

// with names the variant of the next stop.
func (t *Tour) with(variant string) *Tour {
	t.variant = variant
	return t
}

// name returns a name that no lap has used.
func (t *Tour) name() string {
	t.serial++
	return fmt.Sprint("tour-", t.serial)
}

func (t *Tour) expect(holds bool, what string) {
	if t.err == nil && !holds {
		t.err = errors.New("expected " + what)
	}
}

// first returns the first of items that must not be empty.
func first[T any](t *Tour, items []T) (item T) {
	if t.expect(len(items) > 0, fmt.Sprintf("a %T", item)); t.err == nil {
		return items[0]
	}
	return item
}

func byID(id uuid.UUID) api.ByID { return api.ByID{ID: id} }
