package clientcmd

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) quarantineCommand() *cobra.Command {
	return command.Group("quarantine", "Review the deliveries that did not become todos",
		a.quarantineList(),
		commandOnID("show ID", "Show a held delivery and its payload", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetHeldDelivery, api.ByID{ID: id}, func(held *api.HeldDeliveryWithPayload) {
				a.Fields("ID", held.ID.String(), "Webhook", held.WebhookID.String(), "Queue", held.Queue, "Event", held.Event, "Why", held.Detail,
					"Received", when(held.CreatedAt), "Expires", when(held.ExpiresAt), "Payload", string(held.Payload))
			})
		}),
		a.quarantineRelease(),
		commandOnID("discard ID", "Erase a held delivery", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.DiscardDelivery, api.ByID{ID: id}, says[api.Empty](a, "Discarded the delivery."))
		}),
	)
}

func (a *app) quarantineList() *cobra.Command {
	var in api.QuarantineQuery
	cmd := listCommand(a, "list", "List your held deliveries", api.ListQuarantine,
		func(context.Context, []string) (api.QuarantineQuery, error) { return in, nil },
		command.Table[api.HeldDelivery]{
			Header: "ID,QUEUE,REASON,EVENT,RECEIVED", Empty: "Nothing is held.",
			Row: func(held api.HeldDelivery) []string {
				return []string{held.ID.String(), held.Queue, held.Reason, held.Event, when(held.CreatedAt)}
			},
		})
	cmd.Flags().StringVar(&in.Queue, "queue", "", "only those bound for this queue")
	return cmd
}

func (a *app) quarantineRelease() *cobra.Command {
	var queue string
	var granted bool
	cmd := command.New("release [ID]", "Route a held delivery again", func(ctx context.Context, args []string) error {
		if granted == (len(args) > 0) {
			return command.Usagef("give either an ID or --granted")
		}
		if granted {
			return a.releaseGranted(ctx)
		}
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		return perform(ctx, a, api.ReleaseDelivery, api.QuarantineRelease{ID: id, Queue: queue}, a.printRelease)
	})
	cmd.Flags().StringVar(&queue, "queue", "", "send it to this queue, whatever the rules say")
	cmd.Flags().BoolVar(&granted, "granted", false, "release all that were held as not_granted and whose queue is granted now")
	cmd.MarkFlagsMutuallyExclusive("queue", "granted")
	return cmd
}

// releaseGranted goes oldest first, so that the todos keep the order in which they were sent.
func (a *app) releaseGranted(ctx context.Context) error {
	held, err := everyItem(ctx, a, api.ListQuarantine, api.QuarantineQuery{Page: api.Page{Limit: api.MaxPageSize}})
	if err != nil {
		return err
	}
	var released api.Batch[api.DeliveryOutcome]
	for _, delivery := range slices.Backward(held) {
		if delivery.Reason != api.HeldNotGranted {
			continue
		}
		outcome, err := call(ctx, a, api.ReleaseDelivery, api.QuarantineRelease{ID: delivery.ID})
		switch {
		case err == nil:
			released.Items = append(released.Items, *outcome)
		case errors.Is(err, api.NotGranted), errors.Is(err, api.Conflict), errors.Is(err, api.NotFound):
			// This one cannot be released now, or is already gone. The others still can be.
		default:
			return err
		}
	}
	return a.Show(released, func() { a.Say("Released %d; still held: %d.", len(released.Items), len(held)-len(released.Items)) })
}

func (a *app) printRelease(outcome *api.DeliveryOutcome) {
	switch {
	case outcome.TodoID == nil:
		a.Say("A rule dropped the delivery.")
	case outcome.Duplicate:
		a.Say("The delivery was already todo %s.", outcome.TodoID)
	default:
		a.Say("The delivery is now todo %s.", outcome.TodoID)
	}
}
