package tasks

import (
	"context"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// RevokedTopic is signalled when a worker credential ends.
const RevokedTopic = "revoked"

func (s *Service) createCredential(ctx context.Context, caller *auth.Caller, in *api.NewWorkerCredential) (*api.WorkerCredential, error) {
	created := &api.WorkerCredential{ID: api.NewID(), Name: strings.TrimSpace(in.Name), State: api.WorkerOffline}
	if created.Name == "" {
		return nil, api.Invalid("name", "must not be blank")
	}
	// A worker must know its id before it connects, so the token carries it.
	secret, _ := token.New(api.WorkerToken)
	prefix := api.WorkerToken.TokenPrefix()
	created.Token = prefix + hex.EncodeToString(created.ID[:]) + "_" + strings.TrimPrefix(secret, prefix)

	owner := caller.Account.ID
	return created, s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		later := store.New(tx.Later())
		if err := errors.Join(later.EnsureLease(ctx, owner), later.LockLease(ctx, owner)); err != nil {
			return err
		}
		at, err := store.New(tx).CreateCredential(ctx, store.CreateCredentialParams{
			ID: created.ID, AccountID: owner, Generation: caller.Account.Generation, Name: created.Name,
			TokenHash: token.Hash(created.Token), Most: api.MaxWorkerCredentials,
		})
		if errors.Is(err, api.NotFound) {
			return api.Conflict.Errorf("you have %d worker credentials; revoke one first", api.MaxWorkerCredentials)
		}
		if err != nil {
			return err
		}
		created.CreatedAt = at.UTC()
		s.notify(tx, owner)
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.WorkerCredentialCreated, Actor: owner, Subject: created.ID.String()})
	})
}

func (s *Service) revokeCredential(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Empty, error) {
	owner := caller.Account.ID
	return nil, s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		if _, err := store.New(tx).GetCredential(ctx, store.GetCredentialParams{ID: in.ID, AccountID: owner}); err != nil {
			return err
		}
		return s.revoke(ctx, tx, store.RevokeCredentialsParams{AccountID: owner, ID: in.ID}, api.CauseWorkerLost, owner)
	})
}

// revoke ends credentials and the lease that one of them may hold. Their connections are closed after the commit.
func (s *Service) revoke(ctx context.Context, tx *pg.Tx, which store.RevokeCredentialsParams, cause api.TaskCause, actor uuid.UUID) error {
	l, err := lockLease(ctx, tx, which.AccountID)
	if err != nil {
		return unlessMissing(err)
	}
	revoked, err := store.New(tx).RevokeCredentials(ctx, which)
	if len(revoked) == 0 || err != nil {
		return err
	}
	s.notify(tx, which.AccountID)
	tx.AfterCommit(func() { s.Signals.Notify(RevokedTopic) })
	events := make([]audit.Entry, len(revoked))
	for i, id := range revoked {
		events[i] = audit.Entry{Type: audit.WorkerCredentialRevoked, Actor: actor, Subject: id.String()}
	}
	if err := s.Audit.Record(ctx, tx, events...); err != nil || !slices.ContainsFunc(revoked, l.belongsTo) {
		return err
	}
	return s.release(ctx, tx, l, cause, actor)
}
