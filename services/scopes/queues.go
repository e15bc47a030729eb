package scopes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

func (s *scopes) listQueues(ctx context.Context, caller *auth.Caller, in *api.QueueQuery) (*api.Batch[api.QueueStats], error) {
	q := s.read(caller)
	names, queues, err := visibleQueues(ctx, q, caller)
	if err != nil {
		return nil, err
	}
	most := int64(cmp.Or(in.CountUpTo, api.DefaultQueueCount))
	rows, err := q.CountTodos(ctx, store.CountTodosParams{OwnerID: caller.Account.ID, Queues: names, Most: most})
	list := &api.Batch[api.QueueStats]{}
	for _, row := range rows {
		highest := max(row.Ready, row.Delayed, row.Leased, row.Dead)
		stats := api.QueueStats{
			Queue:     row.Queue,
			Ready:     int(row.Ready),
			Delayed:   int(row.Delayed),
			Leased:    int(row.Leased),
			Dead:      int(row.Dead),
			Capped:    highest == most,
			Claimable: queues[row.Queue].Claimable,
		}
		if stats.Ready > 0 {
			stats.OldestReady = &row.OldestReady
		}
		if queues[row.Queue].Live || highest > 0 {
			list.Items = append(list.Items, stats)
		}
	}
	return list, err
}

// visibleQueues gives the names, in order, of the queues that the caller may see, and the facts of each.
func visibleQueues(ctx context.Context, q *store.Queries, caller *auth.Caller) ([]string, map[string]store.OwnerQueuesRow, error) {
	rows, err := q.OwnerQueues(ctx, store.OwnerQueuesParams{OwnerID: caller.Account.ID, Generation: caller.Account.Generation})
	queues := map[string]store.OwnerQueuesRow{}
	for _, row := range rows {
		if reachesQueue(caller, row.Queue) {
			queues[row.Queue] = row
		}
	}
	return slices.Sorted(maps.Keys(queues)), queues, err
}
