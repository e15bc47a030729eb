package clientcmd

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// widenFlags say how a widening is confirmed.
type widenFlags struct{ yes, dryRun bool }

func (f *widenFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would change")
	cmd.MarkFlagsMutuallyExclusive("yes", "dry-run")
	return cmd
}

func (a *app) scopeWiden() *cobra.Command {
	var in api.Widening
	var flags widenFlags
	var webhookMax int
	var cmd *cobra.Command
	cmd = command.New("widen SLUG|ID", "Add queues, source types or verbs, or raise the number of webhooks", func(ctx context.Context, args []string) error {
		in.Ref = args[0]
		in.WebhookMax = ifSet(cmd, "webhook-max", &webhookMax)
		switch {
		case len(in.AddWebhookQueues)+len(in.AddWebhookSourceTypes)+len(in.AddScopeVerbs) == 0 && in.WebhookMax == nil:
			return command.Usagef("name something to add: --add-queue, --add-source-type, --add-verb or --webhook-max")
		case webhookMax < 0:
			return command.Usagef("--webhook-max cannot be negative")
		}
		return a.widen(ctx, in, flags)
	})
	namesFlag(cmd, &in.AddWebhookQueues, "add-queue", "queues that webhooks may deliver to")
	namesFlag(cmd, &in.AddWebhookSourceTypes, "add-source-type", "source types that its webhooks may have", api.SourceTypes...)
	namesFlag(cmd, &in.AddScopeVerbs, "add-verb", "verbs that it may use", endpointVerbs...)
	cmd.Flags().IntVar(&webhookMax, "webhook-max", 0, "how many webhooks it may have; it can only rise")
	return flags.addTo(cmd)
}

func (a *app) scopeAddQueue() *cobra.Command {
	var flags widenFlags
	return flags.addTo(command.New("add-queue SLUG|ID QUEUE", "Let webhooks deliver to one more queue", func(ctx context.Context, args []string) error {
		return a.widen(ctx, api.Widening{Ref: args[0], AddWebhookQueues: args[1:]}, flags)
	}))
}

// widen previews, shows the change, asks once and confirms.
func (a *app) widen(ctx context.Context, in api.Widening, flags widenFlags) error {
	if !flags.yes && !flags.dryRun && !a.OnTerminal() {
		return command.Usagef("there is no terminal to ask on: pass --yes, or --dry-run to see the change")
	}
	preview, err := call(ctx, a, api.WidenEndpoint, in)
	if err != nil {
		return err
	}
	if !preview.RequiresConfirmation {
		return a.Show(preview, func() { a.Say("%s already has all of that. Nothing changed.", in.Ref) })
	}
	if !a.JSON {
		describeWidening(a.Say, in.Ref, preview)
	} else if !flags.yes && !flags.dryRun {
		describeWidening(a.Note, in.Ref, preview)
	}
	if !flags.dryRun {
		if in.Confirm, err = a.Confirm(ctx, flags.yes, "Apply?"); err != nil {
			return err
		}
	}
	if !in.Confirm {
		return a.Show(preview, func() { a.Say("Nothing changed.") })
	}
	return perform(ctx, a, api.WidenEndpoint, in, func(result *api.WideningResult) {
		a.Say("Widened %s. Its token, webhooks and claims are as they were.", in.Ref)
		if len(result.Releasable) > 0 {
			a.Say("To release what is held: ambit quarantine release --granted")
		}
	})
}

func describeWidening(line func(string, ...any), ref string, w *api.WideningResult) {
	line("Widening %s:", ref)
	list := func(field string, before, after []string) {
		if slices.Contains(w.Changed, field) {
			line("  %s: %s -> %s  (+ %s)", field, orNone(before), command.Commas(after), command.Commas(after[len(before):]))
		}
	}
	list("webhook_queues", w.Before.WebhookQueues, w.After.WebhookQueues)
	list("webhook_source_types", w.Before.WebhookSourceTypes, w.After.WebhookSourceTypes)
	list("scope_verbs", w.Before.ScopeVerbs, w.After.ScopeVerbs)
	if w.Before.WebhookMax != w.After.WebhookMax {
		line("  webhook_max: %d -> %d", w.Before.WebhookMax, w.After.WebhookMax)
	}
	if len(w.AlsoAffects) > 0 {
		line("Your other endpoints' webhooks may then deliver there too: %s", command.Commas(w.AlsoAffects))
	}
	if len(w.Releasable) > 0 {
		line("Held deliveries that can then be released: %d", len(w.Releasable))
	}
}

func (a *app) scopeHistory() *cobra.Command {
	return listCommand(a, "history SLUG|ID", "List an endpoint's widenings", api.ListWidenings,
		func(_ context.Context, args []string) (api.EndpointPage, error) {
			return api.EndpointPage{Ref: args[0]}, nil
		},
		command.Table[api.WideningRecord]{
			Header: "WHEN,BY,FIELD,BEFORE,AFTER", Empty: "It has never been widened.",
			Row: func(record api.WideningRecord) []string {
				return []string{when(record.CreatedAt), record.Actor, record.Field, scopeValue(record.Before), scopeValue(record.After)}
			},
		})
}

// scopeValue formats a list of names, or a number.
func scopeValue(value jsontext.Value) string {
	var names []string
	if json.Unmarshal(value, &names) != nil {
		return string(value)
	}
	return orNone(names)
}
