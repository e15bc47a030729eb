// Package authz owns accounts, sign-ins, personal tokens, route grants and the settings.
package authz

import (
	"context"
	"embed"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/directory"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Definition is the service.
var Definition = service.Definition{Name: api.Authz, Migrations: migrations, Start: start}

// lookingUp is the database access that may read anyone's account, credentials and grants, and change none.
var lookingUp = pg.For("directory")

type authz struct {
	*service.Env
	passwords   *passwords
	evaluations *coalesce.Coalescer[evaluation, evaluationResult]
}

func start(ctx context.Context, env *service.Env) error {
	s := &authz{Env: env, passwords: newPasswords()}
	if env.Shortcuts.WeakPasswordHashes {
		s.passwords.cost = weakHashCost
	}
	s.evaluations = coalesce.New(s.evaluateBatch)
	env.Directory = directory.New(directory.Source{Tokens: s.resolveTokens, AccountStates: s.readAccountStates})

	bus.Handle(env.Server, api.SignIn, s.signIn)
	bus.Handle(env.Server, api.SignOut, s.signOut)
	bus.Handle(env.Server, api.GetMe, s.getMe)
	bus.Handle(env.Server, api.ChangePassword, s.changePassword)
	bus.Handle(env.Server, api.ResetPassword, s.resetPassword)
	bus.Handle(env.Server, api.ListSessions, s.listSessions)
	bus.Handle(env.Server, api.RevokeSessions, s.revokeSessions)

	bus.Handle(env.Server, api.CreateAccount, s.createAccount)
	bus.Handle(env.Server, api.ListAccounts, s.listAccounts)
	bus.Handle(env.Server, api.GetAccount, s.getAccount)
	bus.Handle(env.Server, api.UpdateAccount, s.updateAccount)

	bus.Handle(env.Server, api.GrantRoute, s.grantRoute)
	bus.Handle(env.Server, api.RevokeRoute, s.revokeRoute)
	bus.Handle(env.Server, api.ListRouteGrants, s.listRouteGrants)
	bus.Handle(env.Server, api.SetAppAccount, s.setAppAccount)
	bus.Handle(env.Server, api.ClearAppAccount, s.clearAppAccount)
	bus.Handle(env.Server, api.GetAppAccount, s.getAppAccount)
	bus.Handle(env.Server, api.ListAppAccounts, s.listAppAccounts)
	bus.HandleRead(env.Server, api.Evaluate, s.evaluate)
	bus.Handle(env.Server, api.EvaluateMany, s.evaluateMany)

	bus.Handle(env.Server, api.CreateToken, s.createToken)
	bus.Handle(env.Server, api.ListTokens, s.listTokens)
	bus.Handle(env.Server, api.RevokeToken, s.revokeToken)

	bus.Handle(env.Server, api.GetSettings, s.getSettings)
	bus.Handle(env.Server, api.GetWorkspace, s.getSettings)
	bus.Handle(env.Server, api.UpdateSettings, s.updateSettings)
	bus.Handle(env.Server, api.SetRetention, s.setRetention)

	bus.Handle(env.Server, internalapi.ResolveTokens, batchHandler(s.resolveTokens))
	bus.Handle(env.Server, internalapi.ReadAccountStates, batchHandler(s.readAccountStates))
	bus.Handle(env.Server, internalapi.ReadGrantedRoutes, s.readGrantedRoutes)
	bus.Handle(env.Server, internalapi.RegisterRouteKey, s.registerRouteKey)
	bus.Handle(env.Server, internalapi.RegisterAppKey, s.registerAppKey)
	bus.Handle(env.Server, internalapi.ForgetAppKey, s.forgetAppKey)
	bus.Handle(env.Server, internalapi.PauseForReview, s.pauseForReview)
	bus.Handle(env.Server, internalapi.ReadRetention, s.readRetention)
	bus.Handle(env.Server, internalapi.ReadServiceStorage[api.Authz], s.readStorage)
	bus.Handle(env.Server, internalapi.ReadSettings, s.getSettings)
	bus.Handle(env.Server, internalapi.ListDeactivations, s.listDeactivations)

	// The service can start without the stream: events wait in the database until a later try makes it.
	s.keepStream(ctx)
	env.Every(5*time.Second, "keep the audit stream", func(ctx context.Context) error {
		s.keepStream(ctx)
		return nil
	})
	env.Every(time.Minute, "forget expired credentials", s.sweep)
	return s.createFirstAdministrator(ctx)
}

func (s *authz) sweep(ctx context.Context) error {
	queries := store.New(s.DB.With(pg.For("sweep")))
	return errors.Join(queries.DeleteExpiredCredentials(ctx), queries.ForgetOldFailures(ctx))
}

// changeAccount runs work with the account's row locked, and then wakes whoever waits on that account.
// Promise 1 rests on the lock: a credential is minted under it too, so none that is minted at the
// same moment as a reset or a deactivation can survive it.
func (s *authz) changeAccount(ctx context.Context, id uuid.UUID, work func(*pg.Tx, store.Account) error) error {
	return s.DB.Tx(ctx, pg.As(id), func(tx *pg.Tx) error {
		account, err := store.New(tx).LockAccount(ctx, id)
		if err != nil {
			return err
		}
		tx.AfterCommit(func() { s.Signals.Notify(bus.AccountTopic(id)) })
		return work(tx, account)
	})
}
