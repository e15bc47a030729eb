package clientcmd

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) grantCommand() *cobra.Command {
	uses := func(_ context.Context, args []string) (api.GrantUseQuery, error) {
		id, err := parseID(args[0])
		return api.GrantUseQuery{ID: id}, err
	}
	return command.Group("grant", "See and end the task grants that you gave",
		a.grantList(),
		a.grantByID("show ID", "Show a task grant", api.GetTaskGrant),
		listCommand(a, "uses ID", "List the actions that a task grant allowed", api.ListGrantUses, uses, command.Table[api.GrantUse]{
			Header: "TIME,ACTION,PAGE", Empty: "The grant has allowed no action.",
			Row: func(use api.GrantUse) []string {
				return []string{when(use.CreatedAt), actionCell(use.Action, use.Element, 70), addressCell(use.Page.URL, 70)}
			},
		}),
		a.grantByID("revoke ID", "End a task grant at once", api.RevokeTaskGrant),
	)
}

func (a *app) grantList() *cobra.Command {
	var status string
	query := func(context.Context, []string) (api.GrantQuery, error) { return api.GrantQuery{Status: status}, nil }
	cmd := listCommand(a, "list", "List your active task grants", api.ListTaskGrants, query, command.Table[api.TaskGrant]{
		Header: "ID,STATUS,HOLDER,WEBSITE,ACTIONS,TYPED,EXPIRES", Empty: "There is no such grant. One starts when you answer a card with `task`.",
		Row: func(g api.TaskGrant) []string {
			return []string{
				g.ID.String(), grantStatus(&g), clip(g.Requester, 20), g.String(),
				usedOf(g.ActionsUsed, g.MaxActions), usedOf(g.TypedCharacters, g.MaxTypedCharacters), when(g.ExpiresAt),
			}
		},
	})
	cmd.Flags().StringVar(&status, "status", "active", "active, or all for ended ones too")
	completeFlag(cmd, "status", "active", "all")
	return cmd
}

func (a *app) grantByID(use, short string, op api.Op[api.ByID, api.TaskGrant]) *cobra.Command {
	return commandOnID(use, short, func(ctx context.Context, id uuid.UUID, _ []string) error {
		return perform(ctx, a, op, api.ByID{ID: id}, func(g *api.TaskGrant) {
			a.Fields(
				"Grant", g.ID.String(), "Status", grantStatus(g), "Holder", g.Requester, "Session", g.SessionID, "Website", g.String(),
				"Actions", usedOf(g.ActionsUsed, g.MaxActions), "Typed", usedOf(g.TypedCharacters, g.MaxTypedCharacters),
				"Given", when(g.CreatedAt), "Expires", when(g.ExpiresAt),
			)
		})
	})
}

func grantStatus(g *api.TaskGrant) string {
	if g.EndReason != nil {
		return string(*g.EndReason)
	}
	return g.Status
}

func usedOf(used, most int) string { return fmt.Sprintf("%d/%d", used, most) }
