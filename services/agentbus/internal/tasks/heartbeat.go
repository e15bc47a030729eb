package tasks

import (
	"bytes"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// beat is a heartbeat in the form in which it is stored.
type beat struct {
	credential uuid.UUID
	instance   []byte // hashed
	profile    profile.Profile
	encoded    []byte // the profile
}

func (b beat) isFromHolderOf(l store.WorkerLease) bool {
	return l.CredentialID != nil && *l.CredentialID == b.credential && bytes.Equal(l.Instance, b.instance)
}

// repeats reports whether the heartbeat says what the lease already holds.
func (b beat) repeats(l store.WorkerLease) bool {
	return bytes.Equal(b.profile.ERPAccount, l.ErpAccount) && bytes.Equal(b.encoded, l.Profile)
}

func (s *Service) heartbeat(ctx context.Context, caller *auth.Caller, in *api.HeartbeatRequest) (*api.HeartbeatReply, error) {
	said, err := profile.New(in)
	if err != nil {
		return nil, err
	}
	b := beat{credential: caller.CredentialID, instance: token.Hash(in.InstanceID), profile: said}
	if b.encoded, err = said.Encode(); err != nil {
		return nil, err
	}
	renewed, err := s.renewals.Do(ctx, b)
	if err != nil {
		return nil, err
	}
	if renewed == nil {
		return s.decideBeat(ctx, b)
	}
	return renewed, nil
}

func (s *Service) heartbeatReply(b beat, epoch int64, running uuid.UUID, watched api.WorkerAppList) *api.HeartbeatReply {
	reply := &api.HeartbeatReply{
		Epoch: epoch, HeartbeatSeconds: s.Config.WorkerStaleAfter.Seconds() / api.BeatsPerLease, AmbitOrigins: s.routes.OwnOrigins,
	}
	if b.profile.KnowsApps() {
		reply.AppsVersion = watched.Version
	}
	if running != uuid.Nil {
		reply.TaskID = &running
	}
	return reply
}

// decideBeat decides a heartbeat under the lease's lock: it may take the lease, renew it or be refused.
func (s *Service) decideBeat(ctx context.Context, b beat) (*api.HeartbeatReply, error) {
	w, err := s.identify(ctx, b.credential)
	if err != nil {
		return nil, err
	}
	work := workload{employee: w.employee}
	if b.profile.KnowsApps() {
		if work, err = s.readWorkload(ctx, w.apps, w.employee); err != nil {
			return nil, err
		}
	}
	checker := profile.Checker{Profile: b.profile, Employee: work.employee, AppAt: w.apps.ByOrigin}
	awaited := work.queue.awaitedSignIns(checker)
	var reply *api.HeartbeatReply
	err = s.transact(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		// Read under the lock, which a revocation takes too, so that a revoked worker cannot take the lease.
		credential, err := store.New(tx).GetCredential(ctx, store.GetCredentialParams{ID: w.id, AccountID: l.AccountID})
		if err != nil {
			return err
		}
		if credential.RevokedAt != nil {
			return api.Unauthenticated
		}
		refusal := checker.Mismatch(work.watched.Apps)
		if refusal == nil && l.fresh() && !b.isFromHolderOf(l.WorkerLease) {
			refusal = api.WorkerConflict.Errorf("another worker of %s is running; this one can take over once it stops", w.employee.Username)
		}
		if refusal != nil {
			if b.profile.KnowsApps() {
				// A refused worker must still learn that the apps have changed, since that may be the cure.
				refusal = refusal.With("apps_version", work.watched.Version)
			}
			if refusal.Code == api.ERPMismatch && len(awaited) > 0 {
				refusal = refusal.With("waiting_origins", awaited)
			}
			return s.refuseBeat(ctx, tx, l, credential, b, refusal)
		}
		running, err := s.acceptBeat(ctx, tx, l, b)
		reply = s.heartbeatReply(b, l.Epoch, running, work.watched)
		reply.WaitingOrigins = awaited
		return err
	})
	return reply, err
}

// acceptBeat takes or renews the lease, and returns the task that is running, or uuid.Nil.
func (s *Service) acceptBeat(ctx context.Context, tx *pg.Tx, l *lease, b beat) (uuid.UUID, error) {
	if !b.isFromHolderOf(l.WorkerLease) {
		if err := s.takeOver(ctx, tx, l, b); err != nil {
			return uuid.Nil, err
		}
	}
	if !b.repeats(l.WorkerLease) {
		// A task that was held may now be runnable: wake the claim, and give it time before it is called stalled.
		s.notify(tx, l.AccountID)
		l.FreeSince = l.now
	}
	l.ErpAccount = b.profile.ERPAccount
	l.Profile = b.encoded
	l.FreshUntil = l.serviceNow.Add(s.Config.WorkerStaleAfter)
	l.SeenAt = l.now
	if err := l.save(ctx, tx); err != nil {
		return uuid.Nil, err
	}
	running, err := s.lockRunning(ctx, tx, l.AccountID)
	if running == nil || err != nil {
		return uuid.Nil, err
	}
	return running.ID, nil
}

// takeOver gives a lease that is free or has lapsed to a new worker.
func (s *Service) takeOver(ctx context.Context, tx *pg.Tx, l *lease, b beat) error {
	running, err := s.vacate(ctx, tx, l)
	if err != nil {
		return err
	}
	if running != nil {
		if err := s.loseWorker(ctx, tx, running); err != nil {
			return err
		}
	}
	l.CredentialID = &b.credential
	l.Instance = b.instance
	l.FreeSince = l.now
	// Every later call of the old worker names the old epoch and fails, so two workers never write at once.
	l.Epoch++
	s.notify(tx, l.AccountID)
	return s.Audit.Record(ctx, tx, audit.Entry{
		Type: audit.WorkerLeaseTaken, Actor: l.AccountID, Subject: b.credential.String(), Data: audit.Data{"epoch": l.Epoch},
	})
}

// refuseBeat notes the refusal for the employee to see. Only the first of a run of them is audited.
// The lease is not renewed, so that a worker that is rightly signed in can take over.
func (s *Service) refuseBeat(ctx context.Context, tx *pg.Tx, l *lease, credential store.WorkerCredential, b beat, refusal *api.Error) error {
	if b.isFromHolderOf(l.WorkerLease) {
		refused := b.profile
		refused.Refusal = refusal.Detail
		encoded, err := refused.Encode()
		if err != nil {
			return err
		}
		l.ErpAccount = refused.ERPAccount
		l.Profile = encoded
		s.notify(tx, l.AccountID)
	}
	var events []audit.Entry
	if credential.Refusal != string(refusal.Code) || l.now.Sub(*credential.SeenAt) > s.Config.WorkerStaleAfter {
		events = append(events, audit.Entry{Type: audit.WorkerRefused, Actor: l.AccountID, Subject: credential.ID.String(), Data: audit.Data{"reason": refusal.Code}})
		s.notify(tx, l.AccountID)
	}
	seen := store.NoteCredentialSeenParams{
		ID: credential.ID, AccountID: l.AccountID, Refusal: string(refusal.Code), SeenAt: &l.now, ErpAccount: b.profile.ERPAccount, Profile: b.encoded,
	}
	if err := errors.Join(l.save(ctx, tx), store.New(tx.Later()).NoteCredentialSeen(ctx, seen), s.Audit.Record(ctx, tx, events...)); err != nil {
		return err
	}
	return refusalAfterCommit{refusal}
}
