package directory

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// hedgeAfter keeps a batch that went to a dying replica from holding up all that wait behind it.
const hedgeAfter = 700 * time.Millisecond

// Remote is the source that asks authz over the bus.
func Remote(conn *bus.Conn) Source {
	return Source{Tokens: overBus(conn, internalapi.ResolveTokens), AccountStates: overBus(conn, internalapi.ReadAccountStates)}
}

func overBus[Q, A any](conn *bus.Conn, op api.Op[api.Batch[Q], api.Batch[A]]) func(context.Context, []Q) ([]A, error) {
	return func(ctx context.Context, questions []Q) ([]A, error) {
		answers, err := hedge(ctx, func(ctx context.Context) (*api.Batch[A], error) {
			return bus.Call(ctx, conn, op, bus.From{}, api.Batch[Q]{Items: questions})
		})
		if err != nil {
			return nil, err
		}
		return answers.Items, nil
	}
}

// hedge sends a read, and sends it again every hedgeAfter while no answer has come. The first answer wins.
// It is only for reads, which are safe to run twice.
func hedge[T any](ctx context.Context, read func(context.Context) (*T, error)) (*T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var second atomic.Pointer[T]
	again := time.AfterFunc(hedgeAfter, func() {
		if answer, err := hedge(ctx, read); err == nil {
			second.Store(answer)
			cancel()
		}
	})
	defer again.Stop()
	answer, err := read(ctx)
	if err != nil && second.Load() != nil {
		return second.Load(), nil
	}
	return answer, err
}
