package gateway

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/gateway/internal/storage"
)

func (g *Gateway) getStorage(ctx context.Context, from bus.From, _ *api.Empty) (*api.Storage, error) {
	return storage.Read(ctx, g.bus, from)
}

func (g *Gateway) getQuotas(ctx context.Context, from bus.From, _ *api.Empty) (*api.Quotas, error) {
	return storage.Quotas(ctx, g.bus, from)
}
