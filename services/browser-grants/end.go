package browsergrants

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// sweepInterval only bounds how late an expiry is announced. Whoever uses or
// reads a card or a grant checks its time first.
const sweepInterval = 2 * time.Second

// endGrant ends a grant unless it has ended. If its time was already up, the reason is that it expired.
func (l *lockedTx) endGrant(actor uuid.UUID, grant *store.TaskGrant, reason api.GrantEnd) {
	if grant.EndReason != "" {
		return
	}
	if !l.now.Before(grant.ExpiresAt) {
		actor = uuid.Nil
		reason = api.GrantExpired
	}
	grant.EndReason = string(reason)
	grant.EndedAt = &l.now
	l.markChanged(grant)
	l.record(grant.OwnerID, audit.Entry{
		Type:    audit.TaskGrantEnded,
		Actor:   actor,
		Subject: grant.ID.String(),
		Data: audit.Data{
			"task_grant_id":    grant.ID,
			"reason":           reason,
			"task_id":          grant.TaskID,
			"actions_used":     grant.ActionsUsed,
			"typed_characters": grant.TypedCharacters,
		},
	})
}

// cancelCard ends a card that still waits. One whose time was already up has expired instead.
func (l *lockedTx) cancelCard(ctx context.Context, actor uuid.UUID, card *store.Approval) error {
	if !card.Waiting {
		return nil
	}
	card.Status = string(api.ApprovalCancelled)
	card.Waiting = false
	if !l.now.Before(card.ExpiresAt) {
		actor = uuid.Nil
		card.Status = string(api.ApprovalExpired)
	}
	l.record(card.OwnerID, audit.Entry{
		Type:    audit.ApprovalLapsed,
		Actor:   actor,
		Subject: card.ID.String(),
		Data: audit.Data{
			"approval_id": card.ID,
			"status":      card.Status,
			"task_id":     card.TaskID,
		},
	})
	return l.saveCard(ctx, card)
}

// isStale reports whether a card or a grant has expired, or dates from before its owner was deactivated.
func (l *lockedTx) isStale(expiry time.Time, issuedIn, generation int64) bool {
	return !l.now.Before(expiry) || issuedIn < generation
}

func (l *lockedTx) endGrantIfStale(grant *store.TaskGrant, generation int64) {
	if l.isStale(grant.ExpiresAt, grant.Generation, generation) {
		l.endGrant(uuid.Nil, grant, api.GrantSessionEnded)
	}
}

func (l *lockedTx) endCardIfStale(ctx context.Context, card *store.Approval, generation int64) error {
	if !l.isStale(card.ExpiresAt, card.Generation, generation) {
		return nil
	}
	return l.cancelCard(ctx, uuid.Nil, card)
}

func (l *lockedTx) endGrants(ctx context.Context, actor, owner uuid.UUID, reason api.GrantEnd, chosen func(*store.TaskGrant) bool) error {
	grants, err := l.read.ActiveGrants(ctx, owner)
	for i := range grants {
		if grant := l.track(&grants[i]); chosen(grant) {
			l.endGrant(actor, grant, reason)
		}
	}
	return err
}

// sessionRow is what a card or a grant says of its browser session.
type sessionRow struct {
	holder     uuid.UUID
	sessionID  string
	generation int64
	expiry     time.Time
}

// endSessions ends the owner's chosen grants and cards.
func (l *lockedTx) endSessions(ctx context.Context, actor, owner uuid.UUID, chosen func(sessionRow) bool) error {
	err := l.endGrants(ctx, actor, owner, api.GrantSessionEnded, func(g *store.TaskGrant) bool {
		return chosen(sessionRow{g.HolderID, g.SessionID, g.Generation, g.ExpiresAt})
	})
	if err != nil {
		return err
	}
	cards, err := l.read.WaitingApprovals(ctx, owner)
	if err != nil {
		return err
	}
	for _, c := range cards {
		if !chosen(sessionRow{c.HolderID, c.SessionID, c.Generation, c.ExpiresAt}) {
			continue
		}
		if err := l.cancelCard(ctx, actor, &c); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) endBrowserSession(ctx context.Context, caller *auth.Caller, in *api.BrowserSession) (*api.Empty, error) {
	owner := caller.Account.ID
	return nil, s.change(ctx, []uuid.UUID{owner}, func(l *lockedTx) error {
		return l.endSessions(ctx, owner, owner, func(row sessionRow) bool {
			return row.holder == caller.CredentialID && row.sessionID == in.SessionID
		})
	})
}

func (s *server) endTaskSessions(ctx context.Context, _ *auth.Caller, in *internalapi.TaskSessions) (*api.Empty, error) {
	return nil, s.change(ctx, []uuid.UUID{in.OwnerID}, func(l *lockedTx) error {
		err := l.endSessions(ctx, uuid.Nil, in.OwnerID, func(row sessionRow) bool {
			return row.holder == in.TaskID && (in.SessionID == "" || row.sessionID == in.SessionID)
		})
		if err != nil || !in.Erase {
			return err
		}
		return l.write.EraseTask(ctx, store.EraseTaskParams{OwnerID: in.OwnerID, TaskID: in.TaskID})
	})
}

// endStale ends an account's stale cards and grants. It takes the lock only if there are some.
func (s *server) endStale(ctx context.Context, account auth.Principal) error {
	due, err := store.New(s.DB.With(pg.As(account.ID))).HasStale(ctx, store.HasStaleParams{OwnerID: account.ID, Generation: account.Generation})
	if err != nil || !due {
		return err
	}
	return s.change(ctx, []uuid.UUID{account.ID}, func(l *lockedTx) error {
		return l.endSessions(ctx, uuid.Nil, account.ID, func(row sessionRow) bool {
			return l.isStale(row.expiry, row.generation, account.Generation)
		})
	})
}

func (s *server) sweep(ctx context.Context) error {
	owners, err := store.New(s.DB.With(pg.For("sweep"))).OwnersWithExpired(ctx)
	for _, owner := range owners {
		// One owner's failure does not hold up the others.
		if failure := s.endStale(ctx, auth.Principal{ID: owner}); failure != nil {
			err = errors.Join(err, failure)
			if ctx.Err() != nil {
				break
			}
		}
	}
	return err
}
