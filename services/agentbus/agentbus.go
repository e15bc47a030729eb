// Package agentbus is the service that turns requests into tasks and hands
// each to its employee's one browser worker.
//
// Its parts are packages under internal, each with its own queries. One
// imports only those that are started before it.
package agentbus

import (
	"context"
	"embed"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/agentbus/internal/agents"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches"
	"github.com/ambitworks/ambit/services/agentbus/internal/channels"
	"github.com/ambitworks/ambit/services/agentbus/internal/connections"
	"github.com/ambitworks/ambit/services/agentbus/internal/consents"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
	"github.com/ambitworks/ambit/services/agentbus/internal/reports"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition describes the service.
var Definition = service.Definition{Name: api.AgentBus, Migrations: migrations, Start: start}

func start(_ context.Context, env *service.Env) error {
	channels.Start(env)
	files.Start(env)
	routeCatalog := routes.Start(env)
	appCatalog := apps.Start(env, routeCatalog)
	taskService := tasks.Start(env, routeCatalog, appCatalog)
	batches.Start(env, routeCatalog, taskService)
	consents.Start(env, routeCatalog, appCatalog, taskService)
	taskService.StartSweeps()
	agents.Start(env, taskService)
	reports.Start(env, routeCatalog)
	return connections.Start(env, taskService)
}

// AfterRestore makes a restored database safe to serve. tx is the schema owner's.
func AfterRestore(ctx context.Context, env *service.Env, tx *pg.Tx, report *restore.Report) error {
	if err := channels.AfterRestore(ctx, tx, report); err != nil {
		return err
	}
	if err := batches.AfterRestore(ctx, env, tx, report); err != nil {
		return err
	}
	if err := consents.AfterRestore(ctx, env, tx, report); err != nil {
		return err
	}
	return tasks.AfterRestore(ctx, env, tx, report)
}

// Gauges counts the fresh workers and the unfinished tasks.
func Gauges(ctx context.Context, db *pg.DB) ([]telemetry.Gauge, error) { return tasks.Gauges(ctx, db) }
