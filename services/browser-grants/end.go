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

// endGrant ends a grant unless it has ended. One whose time was already up has expired, whatever else befalls it.
func (l *ledger) endGrant(actor uuid.UUID, grant *store.TaskGrant, reason api.GrantEnd) {
	if grant.EndReason != "" {
		return
	}
	if !l.now.Before(grant.ExpiresAt) {
		actor, reason = uuid.Nil, api.GrantExpired
	}
	grant.EndReason, grant.EndedAt = string(reason), &l.now
	l.touch(grant)
	l.record(grant.OwnerID, audit.Entry{Type: audit.TaskGrantEnded, Actor: actor, Subject: grant.ID.String(), Data: audit.Data{
		"task_grant_id": grant.ID, "reason": reason, "task_id": grant.TaskID,
		"actions_used": grant.ActionsUsed, "typed_characters": grant.TypedCharacters,
	}})
}

// cancelCard ends a card that still waits. One whose time was already up has expired instead.
func (l *ledger) cancelCard(ctx context.Context, actor uuid.UUID, card *store.Approval) error {
	if !card.Waiting {
		return nil
	}
	card.Status, card.Waiting = string(api.ApprovalCancelled), false
	if !l.now.Before(card.ExpiresAt) {
		actor, card.Status = uuid.Nil, string(api.ApprovalExpired)
	}
	l.record(card.OwnerID, audit.Entry{Type: audit.ApprovalLapsed, Actor: actor, Subject: card.ID.String(), Data: audit.Data{
		"approval_id": card.ID, "status": card.Status, "task_id": card.TaskID,
	}})
	return l.saveCard(ctx, card)
}

// lapsed reports whether time, or the owner's deactivation, has overtaken a card or a grant.
func (l *ledger) lapsed(expiry time.Time, issuedIn, generation int64) bool {
	return !l.now.Before(expiry) || issuedIn < generation
}

func (l *ledger) lapseGrant(grant *store.TaskGrant, generation int64) {
	if l.lapsed(grant.ExpiresAt, grant.Generation, generation) {
		l.endGrant(uuid.Nil, grant, api.GrantSessionEnded)
	}
}

func (l *ledger) lapseCard(ctx context.Context, card *store.Approval, generation int64) error {
	if !l.lapsed(card.ExpiresAt, card.Generation, generation) {
		return nil
	}
	return l.cancelCard(ctx, uuid.Nil, card)
}

func (l *ledger) endGrants(ctx context.Context, actor, owner uuid.UUID, reason api.GrantEnd, chosen func(*store.TaskGrant) bool) error {
	grants, err := l.read.ActiveGrants(ctx, owner)
	for i := range grants {
		if grant := l.track(&grants[i]); chosen(grant) {
			l.endGrant(actor, grant, reason)
		}
	}
	return err
}

// sessionRow is what cards and grants have in common.
type sessionRow struct {
	holder     uuid.UUID
	sessionID  string
	generation int64
	expiry     time.Time
}

// endSessions ends the owner's chosen grants and cards.
func (l *ledger) endSessions(ctx context.Context, actor, owner uuid.UUID, chosen func(sessionRow) bool) error {
	err := l.endGrants(ctx, actor, owner, api.GrantSessionEnded, func(g *store.TaskGrant) bool {
		return chosen(sessionRow{g.HolderID, g.SessionID, g.Generation, g.ExpiresAt})
	})
	if err != nil {
		return err
	}
	cards, err := l.read.WaitingApprovals(ctx, owner)
	for _, c := range cards {
		if err == nil && chosen(sessionRow{c.HolderID, c.SessionID, c.Generation, c.ExpiresAt}) {
			err = l.cancelCard(ctx, actor, &c)
		}
	}
	return err
}

func (s *server) endBrowserSession(ctx context.Context, caller *auth.Caller, in *api.BrowserSession) (*api.Empty, error) {
	owner := caller.Account.ID
	return nil, s.change(ctx, []uuid.UUID{owner}, func(l *ledger) error {
		return l.endSessions(ctx, owner, owner, func(row sessionRow) bool { return row.holder == caller.CredentialID && row.sessionID == in.SessionID })
	})
}

func (s *server) endTaskSessions(ctx context.Context, _ *auth.Caller, in *internalapi.TaskSessions) (*api.Empty, error) {
	return nil, s.change(ctx, []uuid.UUID{in.OwnerID}, func(l *ledger) error {
		err := l.endSessions(ctx, uuid.Nil, in.OwnerID, func(row sessionRow) bool {
			return row.holder == in.TaskID && (in.SessionID == "" || row.sessionID == in.SessionID)
		})
		if err != nil || !in.Erase {
			return err
		}
		return l.write.EraseTask(ctx, store.EraseTaskParams{OwnerID: in.OwnerID, TaskID: in.TaskID})
	})
}

// catchUp ends whatever of an account's has lapsed. It takes the lock only if something has.
func (s *server) catchUp(ctx context.Context, account auth.Principal) error {
	due, err := store.New(s.DB.With(pg.As(account.ID))).HasLapsed(ctx, store.HasLapsedParams{OwnerID: account.ID, Generation: account.Generation})
	if err != nil || !due {
		return err
	}
	return s.change(ctx, []uuid.UUID{account.ID}, func(l *ledger) error {
		return l.endSessions(ctx, uuid.Nil, account.ID, func(row sessionRow) bool { return l.lapsed(row.expiry, row.generation, account.Generation) })
	})
}

func (s *server) sweep(ctx context.Context) error {
	owners, err := store.New(s.DB.With(pg.For("sweep"))).OwnersWithLapses(ctx)
	for _, owner := range owners {
		if failure := s.catchUp(ctx, auth.Principal{ID: owner}); failure != nil {
			if err = errors.Join(err, failure); ctx.Err() != nil {
				break
			}
		}
	}
	return err
}
