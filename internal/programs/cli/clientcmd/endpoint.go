package clientcmd

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) endpointCommand() *cobra.Command {
	return command.Group("endpoint", "Vend credentials to agents, and widen or revoke them",
		a.endpointVend(),
		a.endpointList(),
		command.New("show SLUG|ID", "Show an endpoint's scope", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.GetEndpoint, api.EndpointRef{Ref: args[0]}, a.printEndpoint)
		}),
		command.New("revoke SLUG|ID", "End an endpoint for good, and give its claims back", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.RevokeEndpoint, api.EndpointRef{Ref: args[0]}, func(endpoint *api.Endpoint) { a.Say("Revoked %s.", endpoint.Slug) })
		}),
		command.Group("scope", "Add to an endpoint's scope without vending it again", a.scopeWiden(), a.scopeAddQueue(), a.scopeHistory()),
	)
}

func (a *app) endpointVend() *cobra.Command {
	var in api.NewEndpoint
	cmd := command.New("vend SLUG", "Vend an endpoint and print its token, once", func(ctx context.Context, args []string) error {
		in.Slug = args[0]
		return perform(ctx, a, api.VendEndpoint, in, func(vended *api.VendedEndpoint) {
			a.Note("Vended %s, which claims from %s. This token is shown once.", vended.Slug, command.Commas(vended.ScopeQueues))
			a.Say("%s", vended.Token)
		})
	})
	namesFlag(cmd, &in.ScopeQueues, "queue", "queues that it may claim from")
	namesFlag(cmd, &in.ScopeVerbs, "verb", "its verbs; 'default' stands for the seven that it gets if none is named", endpointVerbs...)
	namesFlag(cmd, &in.WebhookQueues, "webhook-queue", "queues that webhooks may deliver to")
	namesFlag(cmd, &in.WebhookSourceTypes, "source-type", "source types that its webhooks may have", api.SourceTypes...)
	cmd.Flags().IntVar(&in.WebhookMax, "webhook-max", 0, "how many webhooks it may have")
	_ = cmd.MarkFlagRequired("queue")
	return cmd
}

func (a *app) endpointList() *cobra.Command {
	var in api.EndpointQuery
	cmd := listCommand(a, "list", "List your endpoints", api.ListEndpoints,
		func(context.Context, []string) (api.EndpointQuery, error) { return in, nil },
		command.Table[api.Endpoint]{
			Header: "SLUG,STATE,CLAIMS FROM,WEBHOOK QUEUES,ID", Empty: "You have no such endpoint. `ambit endpoint vend` makes one.",
			Row: func(e api.Endpoint) []string {
				return []string{e.Slug, e.State, command.Commas(e.ScopeQueues), command.Commas(e.WebhookQueues), e.ID.String()}
			},
		})
	cmd.Flags().StringVar(&in.State, "state", "", "only active or revoked ones")
	completeFlag(cmd, "state", api.EndpointStateActive, api.EndpointStateRevoked)
	return cmd
}

func (a *app) printEndpoint(e *api.Endpoint) {
	a.Fields("Slug", e.Slug, "ID", e.ID.String(), "State", e.State, "Claims from", command.Commas(e.ScopeQueues), "Verbs", command.Commas(e.ScopeVerbs),
		"Webhook queues", orNone(e.WebhookQueues), "Source types", orNone(e.WebhookSourceTypes), "Most webhooks", strconv.Itoa(e.WebhookMax),
		"Vended", when(e.CreatedAt))
}

var endpointVerbs = slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)
