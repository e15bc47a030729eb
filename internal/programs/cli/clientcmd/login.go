package clientcmd

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) loginCommand() *cobra.Command {
	var address string
	cmd := command.New("login [USERNAME]", "Sign in, and keep the sign-in for later commands", func(ctx context.Context, args []string) error {
		c, err := command.Gateway(address)
		if err != nil {
			return err
		}
		in := api.Login{Username: strings.Join(args, "")}
		if in.Username == "" {
			if in.Username, err = a.Ask(ctx, "Username: "); err != nil {
				return err
			}
		}
		if in.Password, err = a.AskSecret(ctx, "Password"); err != nil {
			return err
		}
		session, err := client.Call(ctx, c.WithToken(""), api.SignIn, in)
		if err != nil {
			return command.ExplainUnreachable(c, err)
		}
		if err := command.SaveLogin(command.SavedLogin{URL: c.URL, Token: session.Token}); err != nil {
			return err
		}
		if os.Getenv("AMBIT_TOKEN") != "" {
			a.Note("AMBIT_TOKEN is set, and is used instead of this sign-in until you unset it.")
		}
		return a.Show(session, func() {
			a.Say("Signed in to %s as %s (%s) until %s.", c.URL, session.Account.Username, session.Account.Role, when(session.ExpiresAt))
			if reset := session.Account.PasswordResetAt; reset != nil {
				a.Say("Someone else reset your password at %s. `ambit password` changes it.", when(*reset))
			}
		})
	})
	cmd.Long = cmd.Short + ".\n\nThe password is asked for on a terminal, and otherwise read from standard input."
	cmd.Flags().StringVar(&address, "url", "", "the gateway's address (default AMBIT_URL, the last one used, or "+command.DefaultURL+")")
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	return command.New("logout", "End your sign-in", func(ctx context.Context, _ []string) error {
		if _, err := call(ctx, a, api.SignOut, api.Empty{}); err != nil && !errors.Is(err, api.Unauthenticated) {
			return err
		}
		if saved, err := command.ReadLogin(); err == nil && os.Getenv("AMBIT_TOKEN") == "" {
			if err := command.SaveLogin(command.SavedLogin{URL: saved.URL}); err != nil {
				return err
			}
		}
		return a.Show(api.Empty{}, func() { a.Say("Signed out.") })
	})
}

func (a *app) whoamiCommand() *cobra.Command {
	return command.New("whoami", "Show your account and what your credential may do", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.GetMe, api.Empty{}, func(me *api.Me) {
			a.Fields(append(accountFields(&me.Account), "Permissions", command.Commas(me.Permissions))...)
		})
	})
}

func (a *app) passwordCommand() *cobra.Command {
	return command.New("password", "Change your password, ending your other sign-ins", func(ctx context.Context, _ []string) (err error) {
		var in api.PasswordChange
		if in.CurrentPassword, err = a.AskSecret(ctx, "Current password"); err != nil {
			return err
		}
		if in.NewPassword, err = a.AskNewPassword(ctx); err != nil {
			return err
		}
		return perform(ctx, a, api.ChangePassword, in, says[api.Empty](a, "Changed your password."))
	})
}
