package channels

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/token"
	"github.com/ambitworks/ambit/services/agentbus/internal/channels/internal/store"
)

func (s *server) mintChannelToken(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.ChannelSecret, error) {
	secret, hash := token.New(api.ChannelToken)
	owner := caller.Account.ID
	return &api.ChannelSecret{Token: secret}, s.DB.Tx(ctx, pg.As(owner), func(tx *pg.Tx) error {
		_, err := store.New(tx).SetChannelToken(ctx, store.SetChannelTokenParams{
			ID: in.ID, Owner: owner, TokenHash: hash, Generation: caller.Account.Generation,
		})
		if err != nil {
			return err
		}
		s.notify(tx, owner)
		return s.Audit.Record(ctx, tx, audit.Entry{Type: audit.ChannelTokenMinted, Actor: owner, Subject: in.ID.String()})
	})
}

func (s *server) authenticateChannel(ctx context.Context, secret string) (*auth.Caller, error) {
	return s.tokens.Do(ctx, token.Hash(secret))
}

func (s *server) findChannels(ctx context.Context, calls []*coalesce.Call[[]byte, *auth.Caller]) error {
	rows, err := s.queries(pg.For("token")).ChannelsByToken(ctx, coalesce.Inputs(calls, func(hash []byte) []byte { return hash }))
	if err != nil {
		return err
	}
	employees, err := s.employeesOf(ctx, rows...)
	if err != nil {
		return err
	}
	byHash := make(map[string]store.Channel, len(rows))
	for _, row := range rows {
		byHash[string(row.TokenHash)] = row
	}
	for _, call := range calls {
		channel, found := byHash[string(call.In)]
		switch employee := employees[boundAccount(channel)]; {
		case !found || !employee.Honors(channel.TokenGeneration):
			call.Err = api.Unauthenticated
		case !channel.Enabled:
			call.Err = api.Forbidden.Errorf("this channel is disabled")
		case employee.ERPAccount == "":
			call.Err = api.Forbidden.Errorf("this channel's employee has no ERP account")
		default:
			call.Out = &auth.Caller{
				Kind: api.ChannelToken, CredentialID: channel.ID, CredentialName: channel.Name,
				Account: employee.Principal, Paused: employee.Paused,
			}
		}
	}
	return nil
}

// AfterRestore lists the channels' tokens for review, since one that was ended after the backup works again.
func AfterRestore(ctx context.Context, tx *pg.Tx, report *restore.Report) error {
	tokens, err := store.New(tx).ListLiveTokens(ctx)
	for _, live := range tokens {
		report.Review("channel", live.ID, live.Name, live.AccountID, live.TokenGeneration)
	}
	return err
}
