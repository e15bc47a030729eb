package tasks

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// This file has the tasks that their employee is not asked about, because they agreed beforehand: to
// a batch, or by standing consent. A transaction locks the batch or the consent before any lease or task.

// Batches is what this package needs of package batches.
type Batches interface {
	// TaskEnded is called after one of a batch's tasks has left the queue and is not running.
	TaskEnded(ctx context.Context, owner, batch uuid.UUID)
}

// Consents is what this package needs of package consents.
type Consents interface {
	// Covering lists the standing consents under which a channel's request may run.
	Covering(ctx context.Context, owner, channel uuid.UUID, r *routes.Saved, values route.Values) ([]uuid.UUID, error)
	// Spend charges a task to the first of them that has one left, and returns it or nil.
	Spend(ctx context.Context, tx *pg.Tx, owner uuid.UUID, consents []uuid.UUID, task uuid.UUID) (*uuid.UUID, error)
	// Check ends a consent that no longer holds.
	Check(ctx context.Context, owner, consent uuid.UUID) error
}

// Order is a task that the caller has found to be agreed to, and to be on a route that is granted.
type Order struct {
	ID       uuid.UUID
	Employee auth.Principal
	Route    routes.Preparer
	// Params must name no file.
	Params api.Params
	Sender string
	// Either BatchID and BatchRow are set, or ConsentID.
	BatchID   *uuid.UUID
	BatchRow  *int32
	ConsentID *uuid.UUID
}

// Queue creates a task that needs no confirmation. Values that do not fit the route are api.InvalidRequest.
func (s *Service) Queue(ctx context.Context, tx *pg.Tx, order Order) error {
	row := store.CreateTaskParams{
		ID: order.ID, AssigneeID: order.Employee.ID, Generation: order.Employee.Generation,
		BatchID: order.BatchID, BatchRow: order.BatchRow, ConsentID: order.ConsentID,
	}
	asked := api.TaskRequest{Text: order.text(), Params: order.Params, Sender: order.Sender}
	if _, err := s.fill(ctx, &row, order.Route, route.Message{}, asked); err != nil {
		return err
	}
	_, err := s.insert(ctx, tx, row)
	return err
}

// text stands in for the words of a request, in lists and on the dashboard.
func (order Order) text() string {
	parts := []string{order.Route.Title}
	for _, p := range order.Route.Parameters() {
		value := order.Params.Text(p.Name)
		if items, isList := order.Params.List(p.Name); isList {
			value = p.Name + " × " + strconv.Itoa(len(items))
		}
		if value != "" {
			parts = append(parts, value)
		}
	}
	return Shorten(strings.Join(parts, " · "), api.MaxDashboardRequest)
}

func (s *Service) queueUnasked(ctx context.Context, tx *pg.Tx, created store.Task, event audit.Entry) (store.Task, error) {
	t, err := s.open(created, created.CreatedAt)
	if err != nil {
		return created, err
	}
	cause := api.CauseStandingConsent
	if t.BatchID != nil {
		cause = api.CauseBatchConfirmed
	}
	err = s.move(ctx, tx, t, cause, t.AssigneeID, event)
	return t.Task, err
}

// addSource names, in an audit event, what a task ran under.
func (t *task) addSource(facts audit.Data) {
	if t.BatchID != nil {
		facts["batch_id"] = t.BatchID
	}
	if t.ConsentID != nil {
		facts["consent_id"] = t.ConsentID
	}
}

// tellBatch lets the next row be queued before the worker hears that its result is stored, so that it finds work at once.
func (s *Service) tellBatch(ctx context.Context, tx *pg.Tx, t *task) {
	if t.BatchRow != nil && t.status() != api.TaskQueued && t.status() != api.TaskRunning {
		tx.AfterCommit(func() { s.Batches.TaskEnded(ctx, t.AssigneeID, *t.BatchID) })
	}
}

// restsOnConsent reports whether a standing consent is all that lets the task run, because the employee has not since agreed to it themselves.
func (t *task) restsOnConsent() bool {
	return t.ConsentID != nil && !slices.ContainsFunc(t.history.Moments, func(m api.TaskMoment) bool {
		return m.Cause == api.CauseConfirmed || m.Cause == api.CauseResumed
	})
}

// WithdrawConsent makes the tasks that rest on a consent wait for confirmation. One that has written is left to finish.
func (s *Service) WithdrawConsent(ctx context.Context, tx *pg.Tx, owner, consent, actor uuid.UUID) error {
	unwritten, err := s.lockUnwritten(ctx, tx, owner, consent, api.TaskQueued, api.TaskRunning)
	for _, t := range unwritten {
		if err == nil && t.restsOnConsent() {
			err = s.move(ctx, tx, t, api.CauseConsentEnded, actor)
		}
	}
	return err
}

// CancelRows cancels a batch's tasks that have yet to run. One that has written is left to finish.
func (s *Service) CancelRows(ctx context.Context, tx *pg.Tx, owner, batch uuid.UUID) error {
	_, err := s.cancelRows(ctx, tx, owner, batch, api.TaskQueued, api.TaskRunning, api.TaskBlocked)
	return err
}

func (s *Service) cancelRows(ctx context.Context, tx *pg.Tx, owner, batch uuid.UUID, statuses ...api.TaskStatus) (cancelled []uuid.UUID, _ error) {
	unwritten, err := s.lockUnwritten(ctx, tx, owner, batch, statuses...)
	for _, t := range unwritten {
		if err == nil {
			err = s.move(ctx, tx, t, api.CauseCancelled, owner)
			cancelled = append(cancelled, t.ID)
		}
	}
	return cancelled, err
}

// ReleaseRows gives a batch back the rows whose task was blocked or waited too long, and if asked those that
// failed. Promise 4: none of them has ever written, and the old task can no longer be resumed.
func (s *Service) ReleaseRows(ctx context.Context, tx *pg.Tx, owner, batch uuid.UUID, failed bool) error {
	blocked, err := s.cancelRows(ctx, tx, owner, batch, api.TaskBlocked)
	if err != nil {
		return err
	}
	return store.New(tx.Later()).ReleaseRows(ctx, store.ReleaseRowsParams{BatchID: batch, AssigneeID: owner, Also: blocked, Failed: failed})
}

func (s *Service) lockUnwritten(ctx context.Context, tx *pg.Tx, owner, source uuid.UUID, statuses ...api.TaskStatus) ([]*task, error) {
	if err := store.New(tx.Later()).LockLease(ctx, owner); err != nil {
		return nil, err
	}
	which := store.LockUnwrittenParams{AssigneeID: owner, Source: source}
	for _, status := range statuses {
		which.Statuses = append(which.Statuses, string(status))
	}
	rows, err := store.New(tx).LockUnwritten(ctx, which)
	if err != nil {
		return nil, err
	}
	locked := make([]*task, len(rows))
	for i, row := range rows {
		if locked[i], err = s.open(row.Task, row.Now); err != nil {
			return nil, err
		}
	}
	return locked, nil
}

// OfConsent returns a page of the caller's tasks that a standing consent has allowed.
func (s *Service) OfConsent(ctx context.Context, caller *auth.Caller, in *api.ConsentPage) (*api.List[api.Task], error) {
	rows, err := s.queries(pg.As(caller.Account.ID)).TasksOfConsent(ctx, store.TasksOfConsentParams{
		ConsentID: in.ID, AssigneeID: caller.Account.ID, Before: paging.Before(in.Cursor), RowLimit: paging.RowLimit(in.Limit),
	})
	if err != nil {
		return nil, err
	}
	return s.page(ctx, caller, in.Page, rows)
}

// AddOutcome unseals into a batch's row what its task read, and why it failed or stopped.
func (s *Service) AddOutcome(row *api.BatchRow, sealedReport []byte) error {
	var opened report
	err := s.Vault.OpenJSON(*row.TaskID, reportField, sealedReport, &opened)
	row.Output = opened.Output
	row.Error = opened.Error
	row.Note = opened.Note
	return err
}
