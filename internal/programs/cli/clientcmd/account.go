package clientcmd

import (
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

var roles = []string{string(api.RoleUser), string(api.RoleTeamLead), string(api.RoleAdmin)}

func (a *app) accountCommand() *cobra.Command {
	return command.Group("account", "Manage accounts and the routes that they may run",
		a.accountCreate(), a.accountList(), a.accountUpdate(),
		a.onAccount("show ACCOUNT", "Show an account, named by username or id", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetAccount, api.ByID{ID: id}, a.printAccount)
		}),
		a.onAccount("deactivate ACCOUNT", "Shut an account out, ending its tokens and waiting tasks for good", a.setActive(false)),
		a.onAccount("activate ACCOUNT", "Let a deactivated account sign in again", a.setActive(true)),
		a.onAccount("reset-password ACCOUNT", "Set a password, ending every sign-in and personal token", func(ctx context.Context, id uuid.UUID, args []string) error {
			password, err := a.AskNewPassword(ctx)
			if err != nil {
				return err
			}
			return perform(ctx, a, api.ResetPassword, api.NewPassword{ID: id, Password: password}, says[api.Empty](a, "Reset the password of %s.", args[0]))
		}),
		a.onAccount("sign-out ACCOUNT", "End every sign-in and personal token", func(ctx context.Context, id uuid.UUID, args []string) error {
			return perform(ctx, a, api.RevokeSessions, api.ByID{ID: id}, says[api.Empty](a, "Signed %s out everywhere.", args[0]))
		}),
		a.onAccount("grant ACCOUNT ROUTE", "Let an employee run a route", func(ctx context.Context, id uuid.UUID, args []string) error {
			return perform(ctx, a, api.GrantRoute, api.AccountRoute{ID: id, Key: args[1]}, says[api.RouteGrant](a, "%s may run %s.", args[0], args[1]))
		}),
		a.onAccount("revoke ACCOUNT ROUTE", "Take a route away from an employee", func(ctx context.Context, id uuid.UUID, args []string) error {
			return perform(ctx, a, api.RevokeRoute, api.AccountRoute{ID: id, Key: args[1]}, says[api.Empty](a, "%s may not run %s.", args[0], args[1]))
		}),
		listCommand(a, "routes ACCOUNT", "List the routes granted to an account", api.ListRouteGrants,
			func(ctx context.Context, args []string) (api.AccountPage, error) {
				id, err := a.accountID(ctx, args[0])
				return api.AccountPage{ID: id}, err
			},
			command.Table[api.RouteGrant]{
				Header: "ROUTE,GRANTED", Empty: "No route is granted. `ambit account grant` grants one.",
				Row: func(grant api.RouteGrant) []string { return []string{grant.Key, when(grant.CreatedAt)} },
			}),
	)
}

// accountID resolves a username or an id, which takes the account.manage permission.
func (a *app) accountID(ctx context.Context, idOrUsername string) (uuid.UUID, error) {
	// uuid.Parse also takes 32 bare hexadecimal digits, which could be a username.
	if id, err := uuid.Parse(idOrUsername); err == nil && len(idOrUsername) == len(id.String()) {
		return id, nil
	}
	found, err := call(ctx, a, api.ListAccounts, api.AccountQuery{Username: idOrUsername})
	if err != nil {
		return uuid.Nil, err
	}
	if len(found.Items) == 0 || idOrUsername == "" {
		return uuid.Nil, api.NotFound.Errorf("no account is named %q", idOrUsername)
	}
	return found.Items[0].ID, nil
}

func (a *app) onAccount(use, short string, run func(context.Context, uuid.UUID, []string) error) *cobra.Command {
	return command.New(use, short, func(ctx context.Context, args []string) error {
		id, err := a.accountID(ctx, args[0])
		if err != nil {
			return err
		}
		return run(ctx, id, args)
	})
}

func (a *app) setActive(active bool) func(context.Context, uuid.UUID, []string) error {
	return func(ctx context.Context, id uuid.UUID, _ []string) error {
		return perform(ctx, a, api.UpdateAccount, api.AccountChange{ID: id, Active: &active}, a.printAccount)
	}
}

func accountFlags(cmd *cobra.Command, into *api.NewAccount, defaultRole api.Role) {
	cmd.Flags().StringVar((*string)(&into.Role), "role", string(defaultRole), command.Commas(roles))
	cmd.Flags().StringVar(&into.DisplayName, "name", "", "the name to show")
	cmd.Flags().StringVar(&into.ERPAccount, "erp-account", "", "who the employee's browser must be signed in as; channels and workers need it")
	completeFlag(cmd, "role", roles...)
}

func (a *app) accountCreate() *cobra.Command {
	var in api.NewAccount
	cmd := command.New("create USERNAME", "Create an account; its password is asked for, or read from standard input", func(ctx context.Context, args []string) (err error) {
		in.Username = args[0]
		if in.Password, err = a.AskNewPassword(ctx); err != nil {
			return err
		}
		return perform(ctx, a, api.CreateAccount, in, a.printAccount)
	})
	accountFlags(cmd, &in, api.RoleUser)
	return cmd
}

func (a *app) accountUpdate() *cobra.Command {
	var wanted api.NewAccount
	var cmd *cobra.Command
	cmd = a.onAccount("update ACCOUNT", "Change an account's role, name or ERP account", func(ctx context.Context, id uuid.UUID, _ []string) error {
		return perform(ctx, a, api.UpdateAccount, api.AccountChange{
			ID: id, Role: ifSet(cmd, "role", &wanted.Role),
			DisplayName: ifSet(cmd, "name", &wanted.DisplayName), ERPAccount: ifSet(cmd, "erp-account", &wanted.ERPAccount),
		}, a.printAccount)
	})
	accountFlags(cmd, &wanted, "")
	cmd.MarkFlagsOneRequired("role", "name", "erp-account")
	return cmd
}

func (a *app) accountList() *cobra.Command {
	var query api.AccountQuery
	cmd := listCommand(a, "list", "List accounts", api.ListAccounts,
		func(context.Context, []string) (api.AccountQuery, error) { return query, nil },
		command.Table[api.Account]{Header: "USERNAME,NAME,ROLE,ACTIVE,ERP ACCOUNT", Empty: "No account matches.", Row: func(account api.Account) []string {
			return []string{account.Username, account.DisplayName, string(account.Role), yesNo(account.Active), account.ERPAccount}
		}})
	cmd.Flags().StringVar(&query.Search, "search", "", "only accounts whose names contain this")
	return cmd
}

func (a *app) printAccount(account *api.Account) { a.Fields(accountFields(account)...) }

func accountFields(account *api.Account) []string {
	return []string{
		"Username", account.Username, "Name", account.DisplayName, "Role", string(account.Role),
		"Active", yesNo(account.Active), "ERP account", account.ERPAccount, "Id", account.ID.String(),
	}
}
