package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

func (a *app) loginCommand() *cobra.Command {
	var address string
	cmd := command("login [USERNAME]", "Sign in, and keep the sign-in for later commands", func(ctx context.Context, args []string) error {
		c, err := gateway(address)
		if err != nil {
			return err
		}
		in := api.Login{Username: strings.Join(args, "")}
		if in.Username == "" {
			if in.Username, err = a.ask(ctx, "Username: "); err != nil {
				return err
			}
		}
		if in.Password, err = a.askSecret(ctx, "Password"); err != nil {
			return err
		}
		session, err := client.Call(ctx, c.WithToken(""), api.SignIn, in)
		if err != nil {
			return explainUnreachable(c, err)
		}
		if err := saveLogin(savedLogin{c.URL, session.Token}); err != nil {
			return err
		}
		if os.Getenv("AMBIT_TOKEN") != "" {
			a.note("AMBIT_TOKEN is set, and is used instead of this sign-in until you unset it.")
		}
		return a.show(session, func() {
			a.say("Signed in to %s as %s (%s) until %s.", c.URL, session.Account.Username, session.Account.Role, when(session.ExpiresAt))
			if reset := session.Account.PasswordResetAt; reset != nil {
				a.say("Someone else reset your password at %s. `ambit password` changes it.", when(*reset))
			}
		})
	})
	cmd.Long = cmd.Short + ".\n\nThe password is asked for on a terminal, and otherwise read from standard input."
	cmd.Flags().StringVar(&address, "url", "", "the gateway's address (default AMBIT_URL, the last one used, or "+defaultURL+")")
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	return command("logout", "End your sign-in", func(ctx context.Context, _ []string) error {
		if _, err := call(ctx, a, api.SignOut, api.Empty{}); err != nil && !errors.Is(err, api.Unauthenticated) {
			return err
		}
		if saved, err := readLogin(); err == nil && os.Getenv("AMBIT_TOKEN") == "" {
			if err := saveLogin(savedLogin{URL: saved.URL}); err != nil {
				return err
			}
		}
		return a.show(api.Empty{}, func() { a.say("Signed out.") })
	})
}

func (a *app) whoamiCommand() *cobra.Command {
	return command("whoami", "Show your account and what your credential may do", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.GetMe, api.Empty{}, func(me *api.Me) {
			a.fields(append(accountFields(&me.Account), "Permissions", commas(me.Permissions))...)
		})
	})
}

func (a *app) passwordCommand() *cobra.Command {
	return command("password", "Change your password, ending your other sign-ins", func(ctx context.Context, _ []string) (err error) {
		var in api.PasswordChange
		if in.CurrentPassword, err = a.askSecret(ctx, "Current password"); err != nil {
			return err
		}
		if in.NewPassword, err = a.askNewPassword(ctx); err != nil {
			return err
		}
		return perform(ctx, a, api.ChangePassword, in, says[api.Empty](a, "Changed your password."))
	})
}
