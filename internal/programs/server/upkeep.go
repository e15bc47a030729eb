package server

import (
	"context"
	"fmt"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/services/agentbus"
	"github.com/ambitworks/ambit/services/authz"
	browsergrants "github.com/ambitworks/ambit/services/browser-grants"
	"github.com/ambitworks/ambit/services/scopes"
)

// upkeepOf holds each service's step of a restore, and its gauges.
var upkeepOf = map[api.Service]struct {
	afterRestore func(context.Context, *service.Env, *pg.Tx, *restore.Report) error
	gauges       func(context.Context, *pg.DB) ([]telemetry.Gauge, error)
}{
	api.Authz:         {afterRestore: authz.AfterRestore},
	api.BrowserGrants: {browsergrants.AfterRestore, browsergrants.Gauges},
	api.AgentBus:      {agentbus.AfterRestore, agentbus.Gauges},
	api.Scopes:        {scopes.AfterRestore, scopes.Gauges},
}

// EachStore runs work on each service's schema in turn, with an Env that has a database and an audit log but no bus.
func EachStore(ctx context.Context, settings config.Config, work func(api.Service, *service.Env) error) error {
	for _, definition := range Definitions {
		db, err := pg.Open(ctx, settings.DatabaseURL, definition.Name, settings.Organization)
		if err != nil {
			return err
		}
		err = work(definition.Name, &service.Env{Platform: service.Platform{Config: settings}, DB: db, Audit: audit.NewLog(db, definition.Name)})
		db.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", definition.Name, err)
		}
	}
	return nil
}
