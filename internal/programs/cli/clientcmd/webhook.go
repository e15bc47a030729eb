package clientcmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) webhookCommand() *cobra.Command {
	return command.Group("webhook", "Turn a sender's deliveries into todos",
		a.webhookCreate(),
		listCommand(a, "list ENDPOINT", "List an endpoint's webhooks", api.ListWebhooks,
			func(_ context.Context, args []string) (api.EndpointPage, error) {
				return api.EndpointPage{Ref: args[0]}, nil
			},
			command.Table[api.Webhook]{
				Header: "ID,SOURCE,QUEUE,RULES,URL", Empty: "It has no webhook. `ambit webhook create` makes one.",
				Row: func(w api.Webhook) []string {
					return []string{w.ID.String(), w.SourceType, w.Queue, strconv.Itoa(len(w.Rules)), cmp.Or(w.IngestURL, "(secret)")}
				},
			}),
		commandOnID("show ID", "Show a webhook and its rules", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetWebhook, api.WebhookID{ID: id}, a.printWebhook)
		}),
		a.webhookRotate(),
		commandOnID("delete ID", "Delete a webhook; its todos stay", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.DeleteWebhook, api.WebhookID{ID: id}, says[api.Empty](a, "Deleted the webhook."))
		}),
		a.rulesCommand(),
	)
}

const secretStdinUsage = "read the secret that the sender issued from standard input, rather than make one"

func (a *app) webhookCreate() *cobra.Command {
	var in api.NewWebhook
	var rulesFile string
	var ownSecret bool
	cmd := command.New("create ENDPOINT", "Create a webhook and print its URL and secret, once", func(ctx context.Context, args []string) (err error) {
		in.Ref = args[0]
		if rulesFile != "" {
			if in.Rules, err = document.ReadFile[[]api.RoutingRule](rulesFile); err != nil {
				return err
			}
		}
		if ownSecret {
			if in.Secret, err = a.AskSecret(ctx, "Signing secret"); err != nil {
				return err
			}
		}
		return perform(ctx, a, api.CreateWebhook, in, func(w *api.WebhookWithSecret) { a.printSecret(w, ownSecret) })
	})
	cmd.Flags().StringVar(&in.SourceType, "source-type", "", "who sends: "+command.Commas(api.SourceTypes))
	cmd.Flags().StringVar(&in.Queue, "queue", "", "where a delivery goes when no rule matches")
	cmd.Flags().BoolVar(&in.QueueFromURL, "queue-from-url", false, "let the sender choose a queue with ?queue=NAME")
	cmd.Flags().StringVar(&rulesFile, "rules", "", "a JSON or YAML file of routing rules")
	cmd.Flags().BoolVar(&ownSecret, "secret-stdin", false, secretStdinUsage)
	completeFlag(cmd, "source-type", api.SourceTypes...)
	_ = cmd.MarkFlagRequired("source-type")
	_ = cmd.MarkFlagRequired("queue")
	return cmd
}

func (a *app) webhookRotate() *cobra.Command {
	var overlap time.Duration
	var ownSecret bool
	cmd := commandOnID("rotate ID", "Give a webhook a new secret", func(ctx context.Context, id uuid.UUID, _ []string) (err error) {
		in := api.WebhookRotation{ID: id, OverlapSeconds: new(wholeSeconds(overlap))}
		if ownSecret {
			if in.Secret, err = a.AskSecret(ctx, "Signing secret"); err != nil {
				return err
			}
		}
		return perform(ctx, a, api.RotateWebhook, in, func(w *api.WebhookWithSecret) { a.printSecret(w, ownSecret) })
	})
	cmd.Flags().DurationVar(&overlap, "overlap", api.DefaultSecretOverlap, "how long the old secret still works")
	cmd.Flags().BoolVar(&ownSecret, "secret-stdin", false, secretStdinUsage)
	return cmd
}

func (a *app) printSecret(w *api.WebhookWithSecret, ownSecret bool) {
	switch {
	case ownSecret:
		w.Secret = ""
	case w.Secret == "":
		a.Note("The URL is the secret, and is shown once.")
	case w.SourceType == "stripe" || w.SourceType == "slack":
		a.Note("This sender issues its own secret. Store it with: ambit webhook rotate %s --secret-stdin --overlap 0", w.ID)
	default:
		a.Note("The secret is shown once.")
	}
	a.Fields("ID", w.ID.String(), "URL", w.IngestURL, "Secret", w.Secret, "Old secret until", whenIf(w.OldSecretUntil))
}

func (a *app) printWebhook(w *api.Webhook) {
	pairs := []string{
		"ID", w.ID.String(), "Source", w.SourceType, "URL", w.IngestURL, "Queue", w.Queue,
		"Queue from URL", yesNo(w.QueueFromURL), "Old secret until", whenIf(w.OldSecretUntil),
	}
	for i, rule := range w.Rules {
		pairs = append(pairs, fmt.Sprint("Rule ", i+1), strings.TrimSpace(rule.Action+" "+rule.Queue)+" when "+rule.When)
	}
	a.Fields(pairs...)
}
