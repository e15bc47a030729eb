package agentbus

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/names"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

var asWorker = pg.For("worker")

// lease is an employee's lease as read at one moment.
type lease struct {
	store.WorkerLease
	// now is the database's time, and clock the service clock's.
	now, clock time.Time
}

// worker is a live credential of an employee in good standing.
type worker struct {
	id        uuid.UUID
	tokenHash []byte
	// employee.Granted is about the route of head.
	employee internalapi.Standing
	// head is the task that was running, or else next, or else uuid.Nil.
	head uuid.UUID
	// glimpse was read without a lock: it may refuse, but never allow.
	glimpse lease
}

// identify reads a worker's credential and its employee's standing afresh.
func (s *agentBus) identify(ctx context.Context, credential uuid.UUID) (*worker, error) {
	return s.workers.Do(ctx, credential)
}

func (s *agentBus) findWorkers(ctx context.Context, calls []*coalesce.Call[uuid.UUID, *worker]) error {
	rows, err := s.with(asWorker).FindWorkers(ctx, coalesce.Inputs(calls, func(id uuid.UUID) uuid.UUID { return id }))
	if err != nil {
		return err
	}
	queries := make([]internalapi.StandingQuery, len(rows))
	for i, row := range rows {
		queries[i] = internalapi.StandingQuery{AccountID: row.WorkerLease.AccountID, Route: row.HeadRoute}
	}
	employees, err := s.Directory.AskAll(ctx, queries)
	live := make(map[uuid.UUID]*worker, len(rows))
	for i, employee := range employees {
		if row := rows[i]; employee.Honors(row.Generation) {
			live[row.ID] = &worker{row.ID, row.TokenHash, employee, row.HeadID, lease{WorkerLease: row.WorkerLease, clock: row.ServiceNow}}
		}
	}
	for _, call := range calls {
		if call.Out = live[call.In]; call.Out == nil {
			call.Err = api.Unauthenticated
		}
	}
	return err
}

// lockLease reads the lease, and both clocks, once its lock is held.
func lockLease(ctx context.Context, tx *pg.Tx, account uuid.UUID) (*lease, error) {
	if err := store.New(tx.Later()).LockLease(ctx, account); err != nil {
		return nil, err
	}
	row, err := store.New(tx).ReadLease(ctx, account)
	return &lease{row.WorkerLease, row.Now, row.ServiceNow}, err
}

func erpHash(account string) []byte { return token.Hash(names.Fold(account)) }

func (l *lease) fresh() bool { return l.CredentialID != nil && l.clock.Before(l.FreshUntil) }

func (l *lease) belongsTo(credential uuid.UUID) bool {
	return l.CredentialID != nil && *l.CredentialID == credential
}

// heldBy reports whether no other worker has taken the lease since the one that is quoted.
func (l *lease) heldBy(credential uuid.UUID, quoted api.Lease) bool {
	return l.belongsTo(credential) && l.Epoch == quoted.Epoch && bytes.Equal(l.Instance, token.Hash(quoted.InstanceID))
}

func (l *lease) signedInAs(employee internalapi.Standing) bool {
	return employee.ERPAccount != "" && bytes.Equal(l.ErpAccount, erpHash(employee.ERPAccount))
}

var errReplaced = api.StaleWorker.Errorf("this worker no longer holds its employee's lease")

// admits refuses a worker that may neither take a task nor go on with one.
func (l *lease) admits(w *worker, quoted api.Lease) error {
	switch {
	case !l.heldBy(w.id, quoted):
		return errReplaced
	case !l.signedInAs(w.employee):
		return mismatch(w.employee)
	case !l.fresh():
		return api.StaleWorker.Errorf("this worker's lease has lapsed; send a heartbeat")
	}
	return nil
}

func mismatch(employee internalapi.Standing) *api.Error {
	if employee.ERPAccount == "" {
		return api.ERPMismatch.Errorf("%s has no ERP account; an administrator must set it", employee.Username)
	}
	return api.ERPMismatch.Errorf("the browser must be signed in to the ERP as %s", employee.ERPAccount)
}

func (l *lease) save(ctx context.Context, tx *pg.Tx) error {
	return store.New(tx.Later()).SaveLease(ctx, store.SaveLeaseParams{
		AccountID: l.AccountID, CredentialID: l.CredentialID, Instance: l.Instance, ErpAccount: l.ErpAccount,
		Epoch: l.Epoch, FreshUntil: l.FreshUntil, SeenAt: l.SeenAt, FreeSince: l.FreeSince,
	})
}

// vacate takes the lease, and any running task, from its holder. The caller saves the lease.
func (s *agentBus) vacate(ctx context.Context, tx *pg.Tx, l *lease, cause api.TaskCause) error {
	if l.CredentialID == nil {
		return nil
	}
	seen := store.NoteCredentialSeenParams{ID: *l.CredentialID, AccountID: l.AccountID, SeenAt: new(l.SeenAt)}
	l.CredentialID = nil
	if err := store.New(tx.Later()).NoteCredentialSeen(ctx, seen); err != nil {
		return err
	}
	s.notify(tx, l.AccountID)
	t, err := s.lockRunning(ctx, tx, l.AccountID)
	if t == nil || err != nil {
		return err
	}
	return s.move(ctx, tx, t, cause, uuid.Nil)
}

// release ends the lease, so that the next worker need not wait.
func (s *agentBus) release(ctx context.Context, tx *pg.Tx, l *lease, cause api.TaskCause, actor uuid.UUID) error {
	released := audit.Entry{Type: audit.WorkerLeaseReleased, Actor: actor, Subject: l.CredentialID.String(), Data: audit.Data{"epoch": l.Epoch}}
	if err := s.vacate(ctx, tx, l, cause); err != nil {
		return err
	}
	return errors.Join(l.save(ctx, tx), s.Audit.Record(ctx, tx, released))
}

func (s *agentBus) goodbye(ctx context.Context, caller *auth.Caller, in *api.Lease) (*api.Empty, error) {
	w, err := s.identify(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	return nil, s.DB.Tx(ctx, pg.As(w.employee.ID), func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil || !l.heldBy(w.id, *in) {
			return err
		}
		return s.release(ctx, tx, l, api.CauseWorkerLost, w.employee.ID)
	})
}
