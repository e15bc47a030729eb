package agentbus

import (
	"bytes"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// renewalRounds is the most batches a second in which leases are renewed, once a
// second's worth has been used up. Nobody waits on a heartbeat, and each batch is a commit.
const renewalRounds = 50

// beat is a heartbeat, with its strings hashed.
type beat struct {
	credential           uuid.UUID
	instance, erpAccount []byte
}

func (b beat) isFromHolderOf(l store.WorkerLease) bool {
	return l.CredentialID != nil && *l.CredentialID == b.credential && bytes.Equal(l.Instance, b.instance)
}

func (s *agentBus) heartbeat(ctx context.Context, caller *auth.Caller, in *api.HeartbeatRequest) (*api.HeartbeatReply, error) {
	b := beat{caller.CredentialID, token.Hash(in.InstanceID), erpHash(in.ERPAccount)}
	if reply, err := s.renewals.Do(ctx, b); reply != nil || err != nil {
		return reply, err
	}
	return s.contend(ctx, b)
}

func (s *agentBus) heartbeatReply(epoch int64, running uuid.UUID) *api.HeartbeatReply {
	reply := &api.HeartbeatReply{
		Epoch: epoch, HeartbeatSeconds: s.Config.WorkerStaleAfter.Seconds() / api.BeatsPerLease, AmbitOrigins: s.ambitOrigins,
	}
	if running != uuid.Nil {
		reply.TaskID = &running
	}
	return reply
}

// renewLeases answers the heartbeats that change nothing but the time, and leaves the others unanswered.
func (s *agentBus) renewLeases(ctx context.Context, calls []*coalesce.Call[beat, *api.HeartbeatReply]) error {
	rows, err := s.with(asWorker).RenewLeases(ctx, store.RenewLeasesParams{
		Credentials:  coalesce.Inputs(calls, func(b beat) uuid.UUID { return b.credential }),
		Instances:    coalesce.Inputs(calls, func(b beat) []byte { return b.instance }),
		ErpAccounts:  coalesce.Inputs(calls, func(b beat) []byte { return b.erpAccount }),
		LeaseSeconds: s.Config.WorkerStaleAfter.Seconds(),
	})
	if err != nil {
		return err
	}
	accounts, renewed := make([]uuid.UUID, len(rows)), make(map[uuid.UUID]*store.RenewLeasesRow, len(rows))
	for i, row := range rows {
		accounts[i], renewed[*row.WorkerLease.CredentialID] = row.WorkerLease.AccountID, &rows[i]
	}
	employees, err := s.Directory.Standings(ctx, accounts)
	if err != nil {
		return err
	}
	for _, call := range calls {
		row := renewed[call.In.credential]
		if row == nil {
			continue
		}
		l, employee := lease{WorkerLease: row.WorkerLease}, employees[row.WorkerLease.AccountID]
		if call.In.isFromHolderOf(l.WorkerLease) && bytes.Equal(call.In.erpAccount, l.ErpAccount) && employee.Honors(row.Generation) && l.signedInAs(employee) {
			call.Out = s.heartbeatReply(l.Epoch, row.RunningID)
			call.Out.TaskWaits = row.HasQueue && row.RunningID == uuid.Nil && !employee.Paused
		}
	}
	return nil
}

// contend decides a heartbeat under the lease's lock: it may take the lease, renew it or be refused.
func (s *agentBus) contend(ctx context.Context, b beat) (reply *api.HeartbeatReply, _ error) {
	w, err := s.identify(ctx, b.credential)
	if err != nil {
		return nil, err
	}
	err = s.refuseAfter(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		credential, err := store.New(tx).GetCredential(ctx, store.GetCredentialParams{ID: w.id, AccountID: l.AccountID})
		holds := b.isFromHolderOf(l.WorkerLease)
		switch {
		case err != nil:
			return err
		case credential.RevokedAt != nil:
			return api.Unauthenticated
		case w.employee.ERPAccount == "" || !bytes.Equal(b.erpAccount, erpHash(w.employee.ERPAccount)):
			if holds { // The lease is not renewed, so that a worker who is rightly signed in can take over.
				l.ErpAccount = []byte{}
				s.notify(tx, l.AccountID)
			}
			return s.refuseBeat(ctx, tx, l, credential, mismatch(w.employee))
		case !holds && l.fresh():
			return s.refuseBeat(ctx, tx, l, credential, api.WorkerConflict.Errorf("another worker of %s is running; this one can take over once it stops", w.employee.Username))
		case !holds:
			if err := s.takeOver(ctx, tx, l, b); err != nil {
				return err
			}
		}
		l.ErpAccount, l.FreshUntil, l.SeenAt = b.erpAccount, l.clock.Add(s.Config.WorkerStaleAfter), l.now
		running, err := s.lockRunning(ctx, tx, l.AccountID)
		if reply = s.heartbeatReply(l.Epoch, uuid.Nil); running != nil {
			reply.TaskID = &running.ID
		}
		return errors.Join(err, l.save(ctx, tx))
	})
	return reply, err
}

func (s *agentBus) takeOver(ctx context.Context, tx *pg.Tx, l *lease, b beat) error {
	if err := s.vacate(ctx, tx, l, api.CauseWorkerLost); err != nil {
		return err
	}
	l.CredentialID, l.Instance, l.FreeSince = &b.credential, b.instance, l.now
	l.Epoch++
	s.notify(tx, l.AccountID)
	return s.Audit.Record(ctx, tx, audit.Entry{
		Type: audit.WorkerLeaseTaken, Actor: l.AccountID, Subject: b.credential.String(), Data: audit.Data{"epoch": l.Epoch},
	})
}

// refuseBeat notes the refusal for the employee to see. Only the first of a run of them is audited.
func (s *agentBus) refuseBeat(ctx context.Context, tx *pg.Tx, l *lease, credential store.WorkerCredential, refusal *api.Error) error {
	var events []audit.Entry
	if credential.Refusal != string(refusal.Code) || l.now.Sub(*credential.SeenAt) > s.Config.WorkerStaleAfter {
		events = append(events, audit.Entry{Type: audit.WorkerRefused, Actor: l.AccountID, Subject: credential.ID.String(), Data: audit.Data{"reason": refusal.Code}})
		s.notify(tx, l.AccountID)
	}
	seen := store.NoteCredentialSeenParams{ID: credential.ID, AccountID: l.AccountID, Refusal: string(refusal.Code), SeenAt: &l.now}
	return keep(refusal, errors.Join(l.save(ctx, tx), store.New(tx.Later()).NoteCredentialSeen(ctx, seen), s.Audit.Record(ctx, tx, events...)))
}
