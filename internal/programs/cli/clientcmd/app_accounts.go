package clientcmd

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// appAccountCommands returns the subcommands of `ambit account` about what an employee is called in each app.
func (a *app) appAccountCommands() []*cobra.Command {
	set := func(ctx context.Context, id uuid.UUID, args []string) error {
		return perform(ctx, a, api.SetAppAccount, api.AppAccountChange{ID: id, Key: args[1], Account: args[2]}, func(saved *api.AppAccount) {
			a.Say("In %s, %s is %s.", saved.App, args[0], saved.Account)
		})
	}
	unset := func(ctx context.Context, id uuid.UUID, args []string) error {
		done := says[api.Empty](a, "In %s, %s has their ERP account.", args[1], args[0])
		return perform(ctx, a, api.ClearAppAccount, api.AccountApp{ID: id, Key: args[1]}, done)
	}
	ofAccount := func(ctx context.Context, args []string) (api.AccountPage, error) {
		id, err := a.accountID(ctx, args[0])
		return api.AccountPage{ID: id}, err
	}
	return []*cobra.Command{
		a.onAccount("set-app ACCOUNT APP NAME", "Say what an employee is called in an app", set),
		a.onAccount("clear-app ACCOUNT APP", "Use an employee's ERP account in an app again", unset),
		listCommand(a, "apps ACCOUNT", "List what an employee is called in each app", api.ListAppAccounts, ofAccount, command.Table[api.AppAccount]{
			Header: "APP,ACCOUNT,SET FOR THIS APP",
			Empty:  "There is no app. `ambit app apply FILE` adds one.",
			Row: func(account api.AppAccount) []string {
				return []string{account.App, cmp.Or(account.Account, "(none)"), yesNo(!account.Default)}
			},
		}),
	}
}
