package scopes

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/quota"
	"github.com/ambitworks/ambit/services/scopes/internal/rules"
	"github.com/ambitworks/ambit/services/scopes/internal/scope"
	"github.com/ambitworks/ambit/services/scopes/internal/store"
)

func (s *scopes) startQuotas() {
	s.waiting = &quota.Meter{
		Name:  api.QuotaTodos,
		Limit: quota.Amount{Items: api.MaxWaitingTodos, Bytes: cmp.Or(s.Config.TodoQuotaMiB<<20, api.DefaultTodoQuotaBytes)},
		Count: func(ctx context.Context, owner uuid.UUID) (quota.Amount, error) {
			waiting, err := store.New(s.DB.With(pg.As(owner))).CountWaitingTodos(ctx, owner)
			return quota.Amount(waiting), err
		},
	}
	s.ReportMeter(s.waiting)
	s.ReportQuotas(s.reportQuarantine)
	s.Every(dueInterval, "queue the deliveries that waited for room", s.releaseOverQuota)
	bus.Handle(s.Server, api.DiscardTodos, s.discardTodos)
}

// holdIfOverQuota sends a delivery to the quarantine if its owner has no room for its todo.
func (s *scopes) holdIfOverQuota(ctx context.Context, a *arrival) error {
	if a.verdict.Action == api.RuleQuarantine || a.verdict.Action == api.RuleDrop {
		return nil
	}
	fits, err := s.waiting.Take(ctx, a.owner, int(a.size))
	if !fits {
		a.verdict = rules.Verdict{
			Action: api.RuleQuarantine,
			Queue:  a.verdict.Queue,
			Reason: api.HeldOverQuota,
			Detail: "its owner's quota of waiting todos is full; it is queued once there is room",
		}
	}
	return err
}

// takeRoomFor refuses the release of a delivery whose todo would not fit.
func (s *scopes) takeRoomFor(ctx context.Context, a *arrival) error {
	if a.verdict.Action == api.RuleDrop {
		return nil
	}
	fits, err := s.waiting.Take(ctx, a.owner, int(a.size))
	if err == nil && !fits {
		return api.QuotaExceeded.Errorf("your quota of waiting todos is full; have some worked on, or discard them").With("quota", api.QuotaTodos)
	}
	return err
}

func (s *scopes) releaseOverQuota(ctx context.Context) error {
	owners, err := store.New(s.DB.With(sweeping)).OwnersWithHeldOverQuota(ctx)
	if err != nil || len(owners) == 0 || s.Disk.Low() {
		return err
	}
	states, err := s.Directory.AccountStates(ctx, owners)
	for _, owner := range states {
		if owner.IsEmployee() {
			err = errors.Join(err, s.releaseWhileThereIsRoom(ctx, &auth.Caller{Account: owner.Principal}))
		}
	}
	return err
}

// releaseWhileThereIsRoom goes oldest first. Each goes to the queue that the rules chose when it arrived, if that is still granted.
func (s *scopes) releaseWhileThereIsRoom(ctx context.Context, owner *auth.Caller) error {
	q := s.read(owner)
	granted, err := grantedQueues(ctx, q, owner)
	if err != nil {
		return err
	}
	waiting, err := q.HeldOverQuota(ctx, store.HeldOverQuotaParams{OwnerID: owner.Account.ID, Queues: granted})
	if err != nil || len(waiting) == 0 {
		return err
	}
	// Looking first spares reading a payload every second while there is no room for it.
	room, err := s.waiting.Read(ctx, owner.Account.ID)
	if err != nil || room.Items >= room.MaxItems || room.Bytes+int64(waiting[0].Size) > room.MaxBytes {
		return err
	}
	for _, held := range waiting {
		_, err := s.releaseHeld(ctx, owner, &api.QuarantineRelease{ID: held.ID, Queue: held.Queue})
		switch {
		case errors.Is(err, api.QuotaExceeded):
			return nil
		case err != nil && !errors.Is(err, api.NotFound) && !errors.Is(err, api.NotGranted):
			return err
		}
	}
	return nil
}

func (s *scopes) reportQuarantine(ctx context.Context, owner uuid.UUID, report *api.Quotas) error {
	q := store.New(s.DB.With(pg.As(owner)))
	held, err := q.CountHeld(ctx, owner)
	if err != nil {
		return err
	}
	report.HeldOverQuota = held.OverQuota
	report.Items = append(report.Items, api.Quota{
		Name:     api.QuotaQuarantine,
		Items:    held.Items,
		MaxItems: api.MaxHeldDeliveries,
		Bytes:    held.Bytes,
		MaxBytes: api.MaxHeldBytes,
	})
	refused, err := q.ListRefusedDeliveries(ctx, store.ListRefusedDeliveriesParams{
		OwnerID:         owner,
		LifetimeSeconds: api.RefusalNoticeLifetime.Seconds(),
		RowLimit:        api.DefaultPageSize,
	})
	for _, row := range refused {
		report.Refused = append(report.Refused, api.RefusedDeliveries{WebhookID: row.WebhookID, Count: row.Deliveries, FirstAt: row.FirstAt, LastAt: row.LastAt})
	}
	return err
}

// noteRefusal has the owner told of a delivery that the quarantine could not take.
func (s *scopes) noteRefusal(ctx context.Context, tx *pg.Tx, a *arrival) error {
	s.notifyAfter(tx, bus.AccountTopic(a.owner))
	return store.New(tx.Later()).NoteRefusedDelivery(ctx, store.NoteRefusedDeliveryParams{
		OwnerID:         a.owner,
		WebhookID:       a.webhook,
		LifetimeSeconds: api.RefusalNoticeLifetime.Seconds(),
	})
}

func (s *scopes) discardTodos(ctx context.Context, caller *auth.Caller, in *api.QueueDiscard) (*api.DiscardedTodos, error) {
	if err := scope.CheckQueue("queue", in.Queue); err != nil {
		return nil, err
	}
	states := []string{api.TodoPending, api.TodoDead}
	if in.State != "" {
		states = []string{in.State}
	}
	out := &api.DiscardedTodos{}
	return out, s.change(ctx, caller, func(tx *pg.Tx, q *store.Queries) error {
		count, err := q.DiscardTodos(ctx, store.DiscardTodosParams{OwnerID: caller.Account.ID, Queue: in.Queue, States: states, RowLimit: api.MaxDiscardedTodos})
		if err != nil || count == 0 {
			return err
		}
		out.Discarded = int(count)
		out.More = count == api.MaxDiscardedTodos
		return s.record(ctx, tx, caller, audit.TodosDiscarded, caller.Account.ID, audit.Data{"queue": in.Queue, "todos": count})
	})
}
