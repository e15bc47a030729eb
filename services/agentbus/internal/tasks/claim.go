package tasks

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// idleLookupRate limits, in batches a second, the first lookup of each claim. Every idle
// worker makes one whenever its wait is up, and it seldom finds a task.
const idleLookupRate = 100

func (s *Service) claim(ctx context.Context, caller *auth.Caller, in *api.ClaimRequest) (*api.ClaimReply, error) {
	owner, err := s.ownerOf(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	wait := bus.Wait{For: time.Duration(in.WaitSeconds) * time.Second, Topics: []string{bus.SettingsTopic, apps.ChangedTopic}}
	end := time.Now().Add(wait.For)
	looked := false
	var reply *api.ClaimReply
	err = s.Signals.Poll(ctx, &auth.Caller{Account: auth.Principal{ID: owner}}, wait, func(*auth.Caller) (_ bool, err error) {
		// Skip the lookup at the end of the wait: the worker's next claim starts with one.
		if looked && !time.Now().Before(end) {
			return true, nil
		}
		lookups := s.idleLookups
		if looked {
			lookups = s.lookups // A signal woke it, so a task probably waits.
		}
		looked = true
		reply, err = s.claimNow(ctx, lookups, caller.CredentialID, in.Lease)
		return reply != nil, err
	})
	return reply, err
}

// ownerOf returns the employee of a credential, whose signals wake its claim.
// Caching it is safe: it never changes, and no permission rests on it.
func (s *Service) ownerOf(ctx context.Context, credential uuid.UUID) (uuid.UUID, error) {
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

// ForgetCredential frees what this replica remembers of a revoked credential.
func (s *Service) ForgetCredential(id uuid.UUID) { s.credentialOwners.Delete(id) }

// claimOutcome is what came of trying to claim one task.
type claimOutcome int

const (
	claimed      claimOutcome = iota
	nothingToRun              // the worker must first finish the task in which it has written
	queueChanged              // look at the queue again
	taskHeld                  // this worker cannot run the task, but perhaps a later one
)

// claimNow returns the task to run, or nil. On the way it blocks or cancels
// the tasks that may no longer run, and skips those that are held.
func (s *Service) claimNow(ctx context.Context, lookups *coalesce.Coalescer[uuid.UUID, *worker], credential uuid.UUID, named api.Lease) (*api.ClaimReply, error) {
	for {
		w, err := lookups.Do(ctx, credential)
		if err != nil {
			return nil, err
		}
		checker, err := checkLease(&w.unlockedLease, w, named)
		if err != nil || w.nextTask == uuid.Nil || w.employee.Paused {
			return nil, err
		}
		reply, outcome, err := s.claimNext(ctx, w, named)
		if err == nil && outcome == taskHeld {
			w, err = s.passOverHeld(ctx, w, checker)
			if w == nil || err != nil {
				return nil, err
			}
			reply, outcome, err = s.claimNext(ctx, w, named)
		}
		if err != nil || outcome == claimed || outcome == nothingToRun {
			return reply, err
		}
	}
}

// passOverHeld returns a copy of w whose next task is the first that it can run, or nil if there is none.
func (s *Service) passOverHeld(ctx context.Context, w *worker, checker profile.Checker) (*worker, error) {
	waiting, err := s.readQueue(ctx, w.employee.ID)
	next := waiting.firstRunnable(checker)
	if next == nil || err != nil {
		return nil, err
	}
	// w.employee.Granted is about the held task's route, so read the grant for this one.
	employee, err := s.Directory.AccountState(ctx, w.employee.ID, next.route)
	if err != nil || !employee.Honors(w.employee.Generation) || employee.Paused {
		return nil, err
	}
	later := *w
	later.nextTask = next.id
	later.employee.Granted = employee.Granted
	return &later, nil
}

// claimNext tries to give the worker w.nextTask. It can give no other, since the route grant was read only for that one.
func (s *Service) claimNext(ctx context.Context, w *worker, named api.Lease) (reply *api.ClaimReply, outcome claimOutcome, err error) {
	reply, outcome, unchecked, err := s.tryClaim(ctx, w, named, false)
	if unchecked == nil || err != nil {
		return reply, outcome, err
	}
	// Checking asks authz, so no lock is held meanwhile. If the consent has ended, it takes the task out of the queue.
	if err := s.Consents.Check(ctx, w.employee.ID, *unchecked); err != nil {
		return nil, nothingToRun, err
	}
	reply, outcome, _, err = s.tryClaim(ctx, w, named, true)
	return reply, outcome, err
}

// tryClaim does nothing but return a task's standing consent, if that has yet to be checked.
func (s *Service) tryClaim(ctx context.Context, w *worker, named api.Lease, checked bool) (reply *api.ClaimReply, outcome claimOutcome, unchecked *uuid.UUID, err error) {
	var t *task
	err = s.DB.Tx(ctx, pg.As(w.employee.ID), func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		checker, err := checkLease(l, w, named)
		if err != nil {
			return err
		}
		row, err := store.New(tx).LockClaimable(ctx, store.LockClaimableParams{ID: w.nextTask, AssigneeID: l.AccountID})
		if err != nil {
			outcome = queueChanged
			return unlessMissing(err)
		}
		if t, err = s.open(row.Task, row.Now); err != nil {
			return err
		}
		if !checked && t.restsOnConsent() {
			unchecked = t.ConsentID
			outcome = queueChanged
			return nil
		}
		outcome, err = s.claimLocked(ctx, tx, l, t, checker)
		return err
	})
	if err != nil || outcome != claimed {
		return nil, outcome, unchecked, err
	}
	shown, err := s.view(t.Task)
	if err != nil {
		return nil, outcome, unchecked, err
	}
	hideReceipts(shown)
	return &api.ClaimReply{Task: shown, Apps: w.apps.At(shown.Origins, w.employee)}, claimed, nil, nil
}

func (s *Service) claimLocked(ctx context.Context, tx *pg.Tx, l *lease, t *task, checker profile.Checker) (claimOutcome, error) {
	running := t.status() == api.TaskRunning
	switch {
	case t.Generation < checker.Employee.Generation:
		return queueChanged, s.move(ctx, tx, t, api.CauseDeactivated, uuid.Nil)
	case running && t.LastWrite != noWrite:
		// Handing it out again would repeat its write.
		return nothingToRun, nil
	case !checker.Employee.Granted:
		return queueChanged, s.move(ctx, tx, t, api.CauseGrantGone, uuid.Nil, t.denial("claim"))
	}
	confirmed, err := s.openPlan(t.ID, t.SealedPlan)
	if err != nil {
		return nothingToRun, err
	}
	switch hold := checker.Hold(confirmed.Origins, confirmed.Steps); {
	case hold != nil && running:
		// The worker never got it and now cannot run it, so it must not hold up the tasks of other apps.
		return queueChanged, s.move(ctx, tx, t, api.CauseWorkerLost, uuid.Nil)
	case hold != nil:
		return taskHeld, nil
	case running:
		// The answer to the last claim was lost.
		return claimed, nil
	}
	earlier := t.report
	t.report = earlier.forNextRun(int(t.Attempt))
	if t.history.ResumeFrom != nil {
		// The steps that read these do not run again.
		t.report.Output = earlier.Output
		t.report.Tables = earlier.Tables
	}
	t.Attempt++
	t.Epoch = l.Epoch
	t.LastWrite = noWrite
	t.Reported = ""
	t.Deadline = l.serviceNow.Add(time.Duration(t.TimeoutSeconds) * time.Second)
	if err := dropScreenshot(ctx, tx, t); err != nil {
		return nothingToRun, err
	}
	return claimed, s.move(ctx, tx, t, api.CauseClaimed, l.AccountID)
}
