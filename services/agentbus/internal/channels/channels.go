// Package channels stores the channels through which chat bots and agents send tasks. Each is bound to one employee.
package channels

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/agentbus/internal/channels/internal/store"
)

type server struct {
	*service.Env
	tokens *coalesce.Coalescer[[]byte, *auth.Caller]
}

// Start serves the operations on channels, and checks channel tokens for the whole service.
func Start(env *service.Env) {
	s := &server{Env: env}
	s.tokens = coalesce.New(s.findChannels)
	env.Server.Authenticate(api.ChannelToken, s.authenticateChannel)
	bus.Handle(env.Server, api.CreateChannel, s.createChannel)
	bus.Handle(env.Server, api.ListChannels, s.listChannels)
	bus.Handle(env.Server, api.GetChannel, s.getChannel)
	bus.Handle(env.Server, api.UpdateChannel, s.updateChannel)
	bus.Handle(env.Server, api.MintChannelToken, s.mintChannelToken)
}

// queries runs each query as a transaction of its own.
func (s *server) queries(access pg.Access) *store.Queries { return store.New(s.DB.With(access)) }

// notify wakes the employee's long polls, which check their token again, once tx has committed.
func (s *server) notify(tx *pg.Tx, account uuid.UUID) {
	tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(account)) })
}

var managing = pg.For("manage")

func (s *server) createChannel(ctx context.Context, caller *auth.Caller, in *api.NewChannel) (*api.Channel, error) {
	var row store.Channel
	change := &api.ChannelChange{Name: &in.Name, AccountID: in.AccountID, Enabled: in.Enabled}
	if err := s.applyChannelChange(ctx, &row, change); err != nil {
		return nil, err
	}
	err := s.DB.Tx(ctx, managing, func(tx *pg.Tx) (err error) {
		row, err = store.New(tx).CreateChannel(ctx, store.CreateChannelParams{
			ID: api.NewID(), Name: row.Name, AccountID: row.AccountID, Enabled: row.Enabled,
		})
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.ChannelCreated, Actor: caller.Account.ID, Subject: row.ID.String(), Data: channelFacts(row)})
	})
	if err != nil {
		return nil, err
	}
	return s.viewChannel(ctx, row)
}

func (s *server) updateChannel(ctx context.Context, caller *auth.Caller, in *api.ChannelChange) (*api.Channel, error) {
	var row store.Channel
	err := s.DB.Tx(ctx, managing, func(tx *pg.Tx) error {
		before, err := store.New(tx).LockChannel(ctx, in.ID)
		if err != nil {
			return err
		}
		row = before
		if err := s.applyChannelChange(ctx, &row, in); err != nil || channelFacts(row) == channelFacts(before) {
			return err
		}
		if before.AccountID != nil {
			s.notify(tx, *before.AccountID)
		}
		return errors.Join(
			store.New(tx.Later()).UpdateChannel(ctx, store.UpdateChannelParams{
				ID: row.ID, Name: row.Name, AccountID: row.AccountID, Enabled: row.Enabled, TokenHash: row.TokenHash,
			}),
			s.Audit.Record(ctx, tx, audit.Entry{Type: audit.ChannelUpdated, Actor: caller.Account.ID, Subject: row.ID.String(),
				Data: audit.Change{Before: channelFacts(before), After: channelFacts(row)}}))
	})
	if err != nil {
		return nil, err
	}
	return s.viewChannel(ctx, row)
}

type auditedChannel struct {
	Name      string    `json:"name"`
	AccountID uuid.UUID `json:"account_id,omitzero"`
	Enabled   bool      `json:"enabled"`
}

func channelFacts(row store.Channel) auditedChannel {
	return auditedChannel{row.Name, boundAccount(row), row.Enabled}
}

func boundAccount(row store.Channel) uuid.UUID {
	if row.AccountID == nil {
		return uuid.Nil
	}
	return *row.AccountID
}

// applyChannelChange checks the employee only if the change binds or enables the channel.
func (s *server) applyChannelChange(ctx context.Context, row *store.Channel, in *api.ChannelChange) error {
	before := *row
	if in.Name != nil {
		if row.Name = strings.TrimSpace(*in.Name); row.Name == "" {
			return api.Invalid("name", "must not be blank")
		}
	}
	switch {
	case in.Unbind && in.AccountID != nil:
		return api.Invalid("unbind", "cannot be given with account_id")
	case in.Unbind:
		row.AccountID = nil
		row.TokenHash = nil
		row.Enabled = false
	case in.AccountID != nil && (before.AccountID == nil || *in.AccountID != *before.AccountID):
		row.AccountID = in.AccountID
		// The old token would otherwise act as the new employee.
		row.TokenHash = nil
		row.Enabled = before.Enabled || before.AccountID == nil
	}
	if in.Enabled != nil {
		row.Enabled = *in.Enabled
	}
	switch {
	case row.AccountID == nil && row.Enabled:
		return api.ChannelUnbound
	case row.AccountID == nil || row.AccountID == before.AccountID && (before.Enabled || !row.Enabled):
		return nil
	}
	employee, err := s.Directory.AccountState(ctx, *row.AccountID, "")
	switch {
	case err != nil:
		return err
	case employee.ID == uuid.Nil:
		return api.Invalid("account_id", "no account has this id")
	case !employee.IsEmployee():
		return api.Conflict.Errorf("a channel needs an active user or team lead, and %s is not one", employee.Username)
	case employee.ERPAccount == "":
		return api.Conflict.Errorf("set the ERP account of %s first", employee.Username)
	}
	return nil
}

// visibleChannels says which channels a caller sees: owner is nil for all of them.
func visibleChannels(caller *auth.Caller) (access pg.Access, owner *uuid.UUID, err error) {
	switch {
	case caller.Can(api.ChannelManage):
		return managing, nil, nil
	case caller.Can(api.TaskRead):
		return pg.As(caller.Account.ID), &caller.Account.ID, nil
	}
	return access, nil, api.Forbidden.Errorf("this needs the %s or %s permission", api.ChannelManage, api.TaskRead)
}

func (s *server) listChannels(ctx context.Context, caller *auth.Caller, page *api.Page) (*api.List[api.Channel], error) {
	access, owner, err := visibleChannels(caller)
	if err != nil {
		return nil, err
	}
	rows, err := s.queries(access).ListChannels(ctx, store.ListChannelsParams{Owner: owner, Before: paging.Before(page.Cursor), RowLimit: paging.RowLimit(page.Limit)})
	if err != nil {
		return nil, err
	}
	employees, err := s.employeesOf(ctx, rows...)
	if err != nil {
		return nil, err
	}
	return paging.NewList(*page, rows, func(row store.Channel) (api.Channel, uuid.UUID, error) {
		return channelView(row, employees), row.ID, nil
	})
}

func (s *server) getChannel(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.Channel, error) {
	access, owner, err := visibleChannels(caller)
	if err != nil {
		return nil, err
	}
	row, err := s.queries(access).GetChannel(ctx, store.GetChannelParams{ID: in.ID, Owner: owner})
	if err != nil {
		return nil, err
	}
	return s.viewChannel(ctx, row)
}

func (s *server) employeesOf(ctx context.Context, rows ...store.Channel) (map[uuid.UUID]internalapi.AccountState, error) {
	var accounts []uuid.UUID
	for _, row := range rows {
		if row.AccountID != nil {
			accounts = append(accounts, *row.AccountID)
		}
	}
	return s.Directory.AccountStates(ctx, accounts)
}

func (s *server) viewChannel(ctx context.Context, row store.Channel) (*api.Channel, error) {
	employees, err := s.employeesOf(ctx, row)
	return new(channelView(row, employees)), err
}

func channelView(row store.Channel, employees map[uuid.UUID]internalapi.AccountState) api.Channel {
	employee := employees[boundAccount(row)]
	return api.Channel{
		ID: row.ID, Name: row.Name, AccountID: row.AccountID, Username: employee.Username, Enabled: row.Enabled,
		HasToken: row.TokenHash != nil && employee.Honors(row.TokenGeneration), CreatedAt: row.CreatedAt.UTC(),
	}
}
