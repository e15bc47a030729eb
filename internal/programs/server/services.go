package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus"
	"github.com/ambitworks/ambit/services/authz"
	browsergrants "github.com/ambitworks/ambit/services/browser-grants"
	"github.com/ambitworks/ambit/services/scopes"
)

// Definitions are the services that have a database, each listed after those that it calls.
var Definitions = []service.Definition{
	authz.Definition,
	browsergrants.Definition,
	scopes.Definition,
	agentbus.Definition,
}

// AllServices is what `ambit serve` runs when it is given no name.
var AllServices = append(slices.Clone(internalapi.StoringServices), api.Gateway)

func definitionsOf(names []api.Service) []service.Definition {
	return slices.DeleteFunc(slices.Clone(Definitions), func(d service.Definition) bool { return !slices.Contains(names, d.Name) })
}

// Migrate brings these services' schemas up to date, or checks them if url is not the owner's.
func Migrate(ctx context.Context, url string, names ...api.Service) error {
	for _, definition := range definitionsOf(names) {
		if err := pg.Migrate(ctx, url, definition.Name, definition.Migrations); err != nil {
			return fmt.Errorf("prepare the database: %w", explainCertificate(err))
		}
	}
	return restore.MarkOriginal(ctx, url)
}
