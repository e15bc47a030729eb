package service

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// startTransparency keeps the service's transparency log, and lets auditors read it.
func (e *Env) startTransparency(name api.Service) error {
	log, err := audit.NewTransparency(e.Audit, e.Vault)
	if err != nil {
		return err
	}
	bus.Handle(e.Server, internalapi.GetAuditCheckpoint[name], log.Checkpoint)
	bus.Handle(e.Server, internalapi.GetAuditLog[name], log.State)
	bus.Handle(e.Server, internalapi.ListAuditEntries[name], log.Entries)
	e.Go("keep the transparency log", func(ctx context.Context) error { return log.Run(ctx, e.Log) })
	return nil
}
