package clientcmd

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// warningTimeout keeps a slow service from holding up a command that did not need it.
const warningTimeout = time.Second

func (a *app) quotaCommand() *cobra.Command {
	columns := command.Table[api.Quota]{
		Header: "QUOTA,ITEMS,SIZE,USED", Empty: "An administrator stores no work, and so has no quotas. See `ambit storage show`.",
		Row: func(quota api.Quota) []string {
			items := strconv.FormatInt(quota.Items, 10)
			if quota.MaxItems > 0 {
				items += fmt.Sprintf(" of %d", quota.MaxItems)
			}
			return []string{quota.Name, items, wording.Size(quota.Bytes) + " of " + wording.Size(quota.MaxBytes), fmt.Sprintf("%d%%", quota.Percent())}
		},
	}
	return command.New("quota", "Show how much of your quotas you use", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.GetQuotas, api.Empty{}, func(quotas *api.Quotas) {
			columns.Print(a.App, quotas.Items)
			a.warnOf(quotas)
		})
	})
}

// withQuotaWarnings makes a command, and those below it, end by telling a person of quotas that are nearly full.
func (a *app) withQuotaWarnings(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentPostRun = func(ran *cobra.Command, _ []string) {
		c, err := a.Client()
		if err != nil || a.JSON || ran.HasSubCommands() || api.KindOf(c.Token)&api.People == 0 {
			return
		}
		ctx, cancel := context.WithTimeout(ran.Context(), warningTimeout)
		defer cancel()
		if quotas, err := client.Call(ctx, c, api.GetQuotas, api.Empty{}); err == nil {
			a.warnOf(quotas)
		}
	}
	return cmd
}

func (a *app) warnOf(quotas *api.Quotas) {
	if quotas.LowDisk {
		a.Note("Warning: the server's disk is nearly full, so Ambit takes no new work. You can still revoke, discard and delete.")
	}
	for _, quota := range quotas.Items {
		if quota.Near() {
			a.Note("Warning: %d%% of your %s quota is used. %s", quota.Percent(), quota.Name, wording.English.Term("when_full", quota.Name))
		}
	}
	if quotas.HeldOverQuota > 0 {
		a.Note("Warning: deliveries that wait in quarantine for room in your queues: %d.", quotas.HeldOverQuota)
	}
	for _, refused := range quotas.Refused {
		a.Note("Warning: your quarantine was full, so deliveries to webhook %s were refused: %d, from %s to %s. Ask the sender to deliver them again.",
			refused.WebhookID, refused.Count, when(refused.FirstAt), when(refused.LastAt))
	}
}

func (a *app) todoDiscardAll() *cobra.Command {
	var in api.QueueDiscard
	var yes bool
	cmd := command.New("discard-all QUEUE", "Give up every dead and pending todo of a queue", func(ctx context.Context, args []string) error {
		in.Queue = args[0]
		agreed, err := a.Confirm(ctx, yes, fmt.Sprintf("Discard the todos that wait on %s?", in.Queue))
		if err != nil || !agreed {
			return err
		}
		var total api.DiscardedTodos
		for more := true; more; {
			some, err := call(ctx, a, api.DiscardTodos, in)
			if err != nil {
				return err
			}
			total.Discarded += some.Discarded
			more = some.More
		}
		return a.Show(total, func() { a.Say("Todos discarded: %d.", total.Discarded) })
	})
	cmd.Flags().StringVar(&in.State, "state", "", "only pending or dead ones")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	completeFlag(cmd, "state", api.TodoPending, api.TodoDead)
	return cmd
}
