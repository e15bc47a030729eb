package agentbus

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// claimRounds is the most batches a second in which claims look for a task unprompted, once a
// second's worth has been used up. Idle workers all look again when their wait is up.
const claimRounds = 100

func (s *agentBus) claim(ctx context.Context, caller *auth.Caller, in *api.ClaimRequest) (*api.ClaimReply, error) {
	owner, err := s.ownerOf(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	wait := bus.Wait{For: time.Duration(in.WaitSeconds) * time.Second, Topics: []string{bus.SettingsTopic}}
	end, looked := time.Now().Add(wait.For), false
	var claimed *task
	err = s.Signals.Poll(ctx, &auth.Caller{Account: auth.Principal{ID: owner}}, wait, func(*auth.Caller) (_ bool, err error) {
		// An empty answer allows nothing, and the next claim looks at once, so a last look would only double an idle worker's cost.
		if looked && !time.Now().Before(end) {
			return true, nil
		}
		lane := s.claimants
		if looked {
			lane = s.workers // A signal woke it, so a task probably waits.
		}
		claimed, err = s.claimNow(ctx, lane, caller.CredentialID, in.Lease)
		looked = true
		return claimed != nil, err
	})
	if claimed == nil || err != nil {
		return nil, err
	}
	shown, err := s.view(claimed.Task)
	return &api.ClaimReply{Task: shown}, err
}

// ownerOf says whose signals a credential's claim waits for. That never changes, and decides nothing, so it is remembered.
func (s *agentBus) ownerOf(ctx context.Context, credential uuid.UUID) (uuid.UUID, error) {
	known, _ := s.credentialOwners.Load(credential)
	if owner, ok := known.(uuid.UUID); ok {
		return owner, nil
	}
	w, err := s.identify(ctx, credential)
	if err != nil {
		return uuid.Nil, err
	}
	s.credentialOwners.Store(credential, w.employee.ID)
	return w.employee.ID, nil
}

// claimNow returns the task to run, or nil, passing over those that may no longer run.
func (s *agentBus) claimNow(ctx context.Context, lane *coalesce.Coalescer[uuid.UUID, *worker], credential uuid.UUID, quoted api.Lease) (claimed *task, _ error) {
	for again := true; again; {
		w, err := lane.Do(ctx, credential)
		if err != nil {
			return nil, err
		}
		if err := w.glimpse.admits(w, quoted); err != nil || w.head == uuid.Nil || w.employee.Paused {
			return nil, err
		}
		err = s.DB.Tx(ctx, pg.As(w.employee.ID), func(tx *pg.Tx) (err error) {
			claimed, again, err = s.claimHead(ctx, tx, w, quoted)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return claimed, nil
}

// claimHead gives the worker the task for which its grant was read. again asks for a new look at the queue.
func (s *agentBus) claimHead(ctx context.Context, tx *pg.Tx, w *worker, quoted api.Lease) (claimed *task, again bool, err error) {
	l, err := lockLease(ctx, tx, w.employee.ID)
	if err != nil {
		return nil, false, err
	}
	if err := l.admits(w, quoted); err != nil {
		return nil, false, err
	}
	row, err := store.New(tx).LockHead(ctx, store.LockHeadParams{ID: w.head, AssigneeID: l.AccountID})
	if err != nil {
		return nil, true, unlessMissing(err)
	}
	t, err := s.open(row.Task, row.Now)
	switch {
	case err != nil:
		return nil, false, err
	case t.Generation < w.employee.Generation:
		return nil, true, s.move(ctx, tx, t, api.CauseDeactivated, uuid.Nil)
	case t.status() == api.TaskRunning && t.LastWrite != noWrite:
		return nil, false, nil
	case !w.employee.Granted:
		return nil, true, s.move(ctx, tx, t, api.CauseGrantGone, uuid.Nil, t.denial("claim"))
	case t.status() == api.TaskRunning: // The answer to the last claim was lost.
		return t, false, nil
	}
	t.Attempt++
	t.Epoch, t.LastWrite, t.Reported = l.Epoch, noWrite, ""
	t.Deadline = l.clock.Add(time.Duration(t.TimeoutSeconds) * time.Second)
	t.report = report{LateResults: t.report.LateResults}
	return t, false, errors.Join(dropScreenshot(ctx, tx, t), s.move(ctx, tx, t, api.CauseClaimed, l.AccountID))
}
