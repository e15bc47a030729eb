package tasks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/lifecycle"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// lease is an employee's lease as read at one moment.
type lease struct {
	store.WorkerLease
	// now is the database's time. serviceNow is the service clock's, which stops during an outage.
	now, serviceNow time.Time
}

// lockLease reads the lease, and both clocks, once its lock is held.
func lockLease(ctx context.Context, tx *pg.Tx, account uuid.UUID) (*lease, error) {
	if err := store.New(tx.Later()).LockLease(ctx, account); err != nil {
		return nil, err
	}
	row, err := store.New(tx).ReadLease(ctx, account)
	return &lease{row.WorkerLease, row.Now, row.ServiceNow}, err
}

func (l *lease) fresh() bool { return l.CredentialID != nil && l.serviceNow.Before(l.FreshUntil) }

func (l *lease) belongsTo(credential uuid.UUID) bool {
	return l.CredentialID != nil && *l.CredentialID == credential
}

// heldBy reports whether no other worker has taken the lease since the one that the request names.
func (l *lease) heldBy(credential uuid.UUID, named api.Lease) bool {
	return l.belongsTo(credential) && l.Epoch == named.Epoch && bytes.Equal(l.Instance, token.Hash(named.InstanceID))
}

var errReplaced = api.StaleWorker.Errorf("this worker no longer holds its employee's lease")

// checkLease refuses a worker that may neither take any task nor go on with one.
// The checker that it returns decides for each task.
func checkLease(l *lease, w *worker, named api.Lease) (profile.Checker, error) {
	checker := w.checker(l)
	if !l.heldBy(w.id, named) {
		return checker, errReplaced
	}
	if checker.Refusal != "" {
		return checker, api.ERPMismatch.Errorf("%s", checker.Refusal)
	}
	// With no origins, this checks only the ERP account of a worker that knows no apps.
	if hold := checker.Identity(); hold != nil {
		return checker, mismatch(hold)
	}
	if !l.fresh() {
		return checker, api.StaleWorker.Errorf("this worker's lease has lapsed; send a heartbeat")
	}
	return checker, nil
}

func mismatch(hold *api.TaskHold) *api.Error {
	refusal := api.ERPMismatch.Errorf("%s", hold.Detail)
	if hold.App != "" {
		return refusal.With("app", hold.App)
	}
	return refusal
}

func (l *lease) save(ctx context.Context, tx *pg.Tx) error {
	return store.New(tx.Later()).SaveLease(ctx, store.SaveLeaseParams{
		AccountID: l.AccountID, CredentialID: l.CredentialID, Instance: l.Instance, ErpAccount: l.ErpAccount, Profile: l.Profile,
		Epoch: l.Epoch, FreshUntil: l.FreshUntil, SeenAt: l.SeenAt, FreeSince: l.FreeSince,
	})
}

// vacate takes the lease from its holder, and returns the task that it was running, or nil.
// The caller moves that task and saves the lease.
func (s *Service) vacate(ctx context.Context, tx *pg.Tx, l *lease) (*task, error) {
	if l.CredentialID == nil {
		return nil, nil
	}
	seen := store.NoteCredentialSeenParams{ID: *l.CredentialID, AccountID: l.AccountID, SeenAt: new(l.SeenAt), ErpAccount: []byte{}, Profile: []byte{}}
	l.CredentialID = nil
	if err := store.New(tx.Later()).NoteCredentialSeen(ctx, seen); err != nil {
		return nil, err
	}
	s.notify(tx, l.AccountID)
	return s.lockRunning(ctx, tx, l.AccountID)
}

// release ends the lease, so that the next worker need not wait.
func (s *Service) release(ctx context.Context, tx *pg.Tx, l *lease, cause api.TaskCause, actor uuid.UUID) error {
	released := audit.Entry{Type: audit.WorkerLeaseReleased, Actor: actor, Subject: l.CredentialID.String(), Data: audit.Data{"epoch": l.Epoch}}
	running, err := s.vacate(ctx, tx, l)
	if err != nil {
		return err
	}
	if running != nil {
		if err := s.move(ctx, tx, running, cause, uuid.Nil); err != nil {
			return err
		}
	}
	return errors.Join(l.save(ctx, tx), s.Audit.Record(ctx, tx, released))
}

// loseWorker moves a running task whose worker fell silent, and counts the loss. The task itself may
// be what crashes the worker, so without a limit it would hold up the queue for ever. A goodbye is not counted.
func (s *Service) loseWorker(ctx context.Context, tx *pg.Tx, t *task) error {
	t.history.Losses++
	if next, _ := lifecycle.Next(t.state(), api.CauseWorkerLost); next == api.TaskFailed {
		t.report.Error = fmt.Sprintf("The worker was lost %d times while it ran this task.", t.history.Losses)
	}
	return s.move(ctx, tx, t, api.CauseWorkerLost, uuid.Nil)
}

func (s *Service) goodbye(ctx context.Context, caller *auth.Caller, in *api.Lease) (*api.Empty, error) {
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
