package clientcmd

import (
	"context"
	"strconv"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) rulesCommand() *cobra.Command {
	return command.Group("rules", "Route deliveries by jq conditions",
		commandOnID("set ID FILE", "Replace a webhook's rules with those in a JSON or YAML file; [] is none", a.setRules),
		commandOnID("try ID [FILE]", "Show what these rules, or the saved ones, would do with recent deliveries", a.tryRules),
	)
}

func (a *app) setRules(ctx context.Context, id uuid.UUID, files []string) error {
	rules, err := document.ReadFile[[]api.RoutingRule](files[0])
	if err != nil {
		return err
	}
	return perform(ctx, a, api.SetRules, api.RuleList{ID: id, Rules: rules}, a.printWebhook)
}

func (a *app) tryRules(ctx context.Context, id uuid.UUID, files []string) (err error) {
	in := api.RuleTrial{ID: id}
	if len(files) > 0 {
		if in.Rules, err = document.ReadFile[[]api.RoutingRule](files[0]); err != nil {
			return err
		}
	}
	columns := command.Table[api.TriedDelivery]{
		Header: "DELIVERY,RECEIVED,EVENT,RULE,ACTION,QUEUE,WHY", Empty: "The rules are valid. The webhook has no recent delivery to try them on.",
		Row: func(d api.TriedDelivery) []string {
			rule := "none"
			if d.Rule > 0 {
				rule = strconv.Itoa(d.Rule)
			}
			return []string{d.ID.String(), when(d.CreatedAt), d.Event, rule, d.Action, d.Queue, d.Detail}
		},
	}
	return perform(ctx, a, api.TryRules, in, func(tried *api.Batch[api.TriedDelivery]) { columns.Print(a.App, tried.Items) })
}
