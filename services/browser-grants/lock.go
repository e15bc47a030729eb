package browsergrants

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/browser-grants/internal/store"
)

// A lockedTx is a transaction that has locked some owners' website lists. Every change to an owner's
// list, cards or grants goes through one, so what it reads stays true until it commits. That is why
// budgets are exact (promise 3), a removed site binds at once (promise 1), and a grant or a card ends once.
type lockedTx struct {
	*server
	// read runs a statement at once.
	read *store.Queries
	// write queues a statement, to be sent with the next read or with the commit.
	write *store.Queries
	// now is the database's clock, once the locks were held.
	now   time.Time
	lists map[uuid.UUID]store.LockSiteListsRow

	// grants has one copy of each grant that was read, so that all steps see its changes.
	grants  map[uuid.UUID]*store.TaskGrant
	unsaved []*store.TaskGrant
	events  []audit.Entry
	changed []uuid.UUID // owners to signal
}

// change runs work under the owners' locks, and commits it with its events.
func (s *server) change(ctx context.Context, owners []uuid.UUID, work func(*lockedTx) error) error {
	return s.changeAfter(ctx, owners, nil, work)
}

// changeAfter is change with a first read, which must be one statement.
// It is sent in the same round trip as the locks, and runs once they are held.
func (s *server) changeAfter(ctx context.Context, owners []uuid.UUID, first func(*store.Queries) error, work func(*lockedTx) error) error {
	return s.DB.Tx(ctx, pg.As(owners...), func(tx *pg.Tx) error {
		l := &lockedTx{
			server: s,
			read:   store.New(tx),
			write:  store.New(tx.Later()),
			grants: make(map[uuid.UUID]*store.TaskGrant, len(owners)),
		}
		if err := l.lock(ctx, tx, owners, first); err != nil {
			return err
		}
		if err := work(l); err != nil {
			return err
		}
		if err := l.saveGrants(ctx); err != nil {
			return err
		}
		tx.AfterCommit(func() { s.Signals.NotifyAccounts(l.changed) })
		return s.Audit.Record(ctx, tx, l.events...)
	})
}

// lock locks each owner's website list. An owner who has none yet gets an empty one, and it tries again.
func (l *lockedTx) lock(ctx context.Context, tx *pg.Tx, owners []uuid.UUID, first func(*store.Queries) error) (err error) {
	lockLists := func(db pg.Querier) error {
		rows, err := store.New(db).LockSiteLists(ctx, owners)
		l.lists = make(map[uuid.UUID]store.LockSiteListsRow, len(rows))
		for _, row := range rows {
			l.lists[row.OwnerID] = row
			l.now = row.Now.UTC()
		}
		return err
	}
	for {
		if first == nil {
			err = lockLists(tx)
		} else {
			err = first(store.New(tx.After(lockLists)))
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(owners, func(owner uuid.UUID) bool { return l.lists[owner].Now.IsZero() }) {
			return nil
		}
		if err := l.write.CreateSiteLists(ctx, owners); err != nil {
			return err
		}
	}
}

// record adds the event of a change that the owner's screens and waiting agents should hear of.
func (l *lockedTx) record(owner uuid.UUID, event audit.Entry) {
	l.events = append(l.events, event)
	if !slices.Contains(l.changed, owner) {
		l.changed = append(l.changed, owner)
	}
}

// covers reports whether a grant for this entry may be offered, created or spent. An app's entry is on no list:
// only an action that brings the app's task_grants is given one, and switching that off ends its grants.
func (l *lockedTx) covers(owner uuid.UUID, entry string) bool {
	return l.Config.TaskGrantsEnabled && (isAppEntry(entry) || slices.Contains(l.lists[owner].Entries, entry))
}

// track returns the transaction's one copy of a grant that was just read.
func (l *lockedTx) track(row *store.TaskGrant) *store.TaskGrant {
	if l.grants[row.ID] == nil {
		l.grants[row.ID] = row
	}
	return l.grants[row.ID]
}

func (l *lockedTx) grant(ctx context.Context, owner, id uuid.UUID) (*store.TaskGrant, error) {
	if grant := l.grants[id]; grant != nil {
		return grant, nil
	}
	row, err := l.read.GetGrant(ctx, store.GetGrantParams{ID: id, OwnerID: owner})
	if err != nil {
		return nil, err
	}
	return l.track(&row), nil
}

// markChanged has the grant saved before the commit.
func (l *lockedTx) markChanged(grant *store.TaskGrant) {
	if !slices.Contains(l.unsaved, grant) {
		l.unsaved = append(l.unsaved, grant)
	}
}

func (l *lockedTx) saveGrants(ctx context.Context) error {
	if len(l.unsaved) == 0 {
		return nil
	}
	rows := store.SaveGrantsParams{Now: l.now}
	for _, g := range l.unsaved {
		rows.Ids = append(rows.Ids, g.ID)
		rows.OwnerIds = append(rows.OwnerIds, g.OwnerID)
		rows.ActionsUsed = append(rows.ActionsUsed, g.ActionsUsed)
		rows.TypedCharacters = append(rows.TypedCharacters, g.TypedCharacters)
		rows.EndReasons = append(rows.EndReasons, g.EndReason)
	}
	l.unsaved = nil
	return l.write.SaveGrants(ctx, rows)
}

func (l *lockedTx) saveCard(ctx context.Context, c *store.Approval) error {
	return l.write.SaveApproval(ctx, store.SaveApprovalParams{
		ID:         c.ID,
		OwnerID:    c.OwnerID,
		Status:     c.Status,
		Decision:   c.Decision,
		GrantID:    c.GrantID,
		Note:       c.Note,
		ResolvedAt: c.ResolvedAt,
		ExpiresAt:  c.ExpiresAt,
		NotAfter:   c.NotAfter,
	})
}
