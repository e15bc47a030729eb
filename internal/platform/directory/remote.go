package directory

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// askAgainAfter keeps a batch that went to a dying replica from holding up all that wait behind it.
const askAgainAfter = 700 * time.Millisecond

// Remote is the source that asks authz over the bus.
func Remote(conn *bus.Conn) Source {
	return Source{Tokens: overBus(conn, internalapi.ResolveTokens), Standings: overBus(conn, internalapi.ReadStandings)}
}

func overBus[Q, A any](conn *bus.Conn, op api.Op[api.Batch[Q], api.Batch[A]]) func(context.Context, []Q) ([]A, error) {
	return func(ctx context.Context, questions []Q) ([]A, error) {
		answers, err := persist(ctx, func(ctx context.Context) (*api.Batch[A], error) {
			return bus.Call(ctx, conn, op, bus.From{}, api.Batch[Q]{Items: questions})
		})
		if err != nil {
			return nil, err
		}
		return answers.Items, nil
	}
}

// persist repeats a read for as long as the first try is open, and takes whichever answer comes first.
func persist[T any](ctx context.Context, read func(context.Context) (*T, error)) (*T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var later atomic.Pointer[T]
	again := time.AfterFunc(askAgainAfter, func() {
		if answer, err := persist(ctx, read); err == nil {
			later.Store(answer)
			cancel()
		}
	})
	defer again.Stop()
	answer, err := read(ctx)
	if err != nil && later.Load() != nil {
		return later.Load(), nil
	}
	return answer, err
}
