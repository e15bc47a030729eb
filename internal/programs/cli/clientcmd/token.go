package clientcmd

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) tokenCommand() *cobra.Command {
	return command.Group("token", "Manage your personal tokens",
		a.tokenCreate(),
		listCommand(a, "list", "List your personal tokens", api.ListTokens, nil, command.Table[api.TokenInfo]{
			Header: "ID,NAME,EXPIRES,PERMISSIONS", Empty: "You have no personal token. `ambit token create` mints one.",
			Row: func(token api.TokenInfo) []string {
				return []string{token.ID.String(), token.Name, when(token.ExpiresAt), command.Commas(token.Permissions)}
			},
		}),
		commandOnID("revoke ID", "Revoke a personal token", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.RevokeToken, api.ByID{ID: id}, says[api.Empty](a, "Revoked the token."))
		}),
	)
}

func (a *app) tokenCreate() *cobra.Command {
	const day = 24 * time.Hour
	var permissions []string
	var days int
	cmd := command.New("create NAME", "Mint a personal token and print it, once", func(ctx context.Context, args []string) error {
		in := api.NewToken{Name: args[0], ExpiresAt: time.Now().AddDate(0, 0, days)}
		for _, permission := range permissions {
			in.Permissions = append(in.Permissions, api.Permission(strings.TrimSpace(permission)))
		}
		return perform(ctx, a, api.CreateToken, in, func(minted *api.MintedToken) {
			a.Note("This token is shown once. It expires at %s.", when(minted.ExpiresAt))
			a.Say("%s", minted.Token)
		})
	})
	cmd.Flags().StringSliceVar(&permissions, "permissions", nil, "what it may do, comma-separated; ambit whoami lists yours")
	cmd.Flags().IntVar(&days, "days", int(api.DefaultTokenLifetime/day), "how long it lasts")
	_ = cmd.MarkFlagRequired("permissions")
	return cmd
}
