package clientcmd

import (
	"context"
	"strconv"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) appSuggestions() *cobra.Command {
	return listCommand(a, "suggestions", "List the rules that employees have suggested for apps' reads", api.ListSuggestedRules, nil,
		command.Table[api.SuggestedRule]{
			Header: "ID,ORIGIN,METHOD,TIMES,RULE",
			Empty:  "No employee has suggested a rule.",
			Row: func(suggested api.SuggestedRule) []string {
				return []string{suggested.ID.String(), suggested.Origin, suggested.Method, strconv.Itoa(suggested.Times), wording.Rule(suggested.Rule)}
			},
		})
}

func (a *app) appDismiss() *cobra.Command {
	return commandOnID("dismiss ID", "Take a suggested rule off the list", func(ctx context.Context, id uuid.UUID, _ []string) error {
		return perform(ctx, a, api.DeleteSuggestedRule, api.ByID{ID: id}, says[api.Empty](a, "Dismissed the rule."))
	})
}
