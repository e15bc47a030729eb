package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

var cardAnswers = map[string]api.ApprovalAnswer{
	"once": api.ApproveOnce, "task": api.ApproveForTask, "deny": api.DenyAction,
	string(api.ApproveOnce): api.ApproveOnce, string(api.ApproveForTask): api.ApproveForTask,
}

func (a *app) approvalCommand() *cobra.Command {
	return command.Group("approval", "Answer agents' approval cards",
		a.approvalList(),
		commandOnID("show ID", "Show a card in full", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetApproval, api.ApprovalWait{ID: id}, a.printCard)
		}),
		commandOnID("screenshot ID FILE", "Save a card's picture of the page, as a JPEG", func(ctx context.Context, id uuid.UUID, rest []string) error {
			image, err := call(ctx, a, api.GetApprovalScreenshot, api.ByID{ID: id})
			if err != nil {
				return err
			}
			return os.WriteFile(rest[0], image.Body, 0o600)
		}),
		a.approvalWatch(),
		a.approvalResolve(),
	)
}

func (a *app) approvalList() *cobra.Command {
	var status string
	query := func(context.Context, []string) (api.ApprovalQuery, error) {
		return api.ApprovalQuery{Status: status}, nil
	}
	cmd := listCommand(a, "list", "List the cards that wait for you", api.ListApprovals, query, command.Table[api.Approval]{
		Header: "ID,STATUS,FROM,ACTION,PAGE,WHY", Empty: "There is no such card. `ambit approval watch` waits for one.",
		Row: func(card api.Approval) []string {
			return []string{
				card.ID.String(), string(card.Status), clip(card.Requester, 20),
				actionCell(card.Action, card.Element, 50), addressCell(card.Page.URL, 50), string(card.Reason),
			}
		},
	})
	cmd.Flags().StringVar(&status, "status", "pending", "pending, approved, denied, expired, cancelled or all")
	completeFlag(cmd, "status", "pending", "approved", "denied", "expired", "cancelled", "all")
	return cmd
}

func (a *app) approvalResolve() *cobra.Command {
	var note string
	var suggest bool
	cmd := commandOnID("resolve ID once|task|deny", "Allow a card's action once or for the task, or deny it", func(ctx context.Context, id uuid.UUID, rest []string) error {
		in := api.ApprovalResolution{ID: id, Decision: cardAnswers[rest[0]], Note: note, SuggestRules: suggest}
		if in.Decision == "" {
			return command.Usagef("the answer must be once, task or deny, not %q", rest[0])
		}
		if in.Decision == api.ApproveForTask {
			card, err := call(ctx, a, api.GetApproval, api.ApprovalWait{ID: id})
			if err != nil {
				return err
			}
			if card.TaskGrantOffer != nil {
				in.TaskGrant = &card.TaskGrantOffer.Site
			} else if len(card.RequestKinds) == 0 {
				return api.TaskGrantUnavailable.Errorf("this card offers no task grant, so answer once or deny. %s", card.Detail)
			}
		}
		return perform(ctx, a, api.ResolveApproval, in, func(card *api.Approval) {
			switch action := wording.English.Action(card.Action, card.Element); card.Decision {
			case api.DenyAction:
				a.Say("Denied: %s", action)
			case api.ApproveOnce:
				a.Say("Allowed once: %s", action)
			default:
				a.Say("Allowed for the task: %s", describeOffer(card))
				if card.TaskGrantID != nil {
					a.Say("`ambit grant revoke %s` ends it.", card.TaskGrantID)
				}
			}
		})
	})
	cmd.Flags().StringVar(&note, "note", "", "words for the agent")
	cmd.Flags().BoolVar(&suggest, "suggest", false, "with task, on a request's card: suggest its kind to the administrators as a rule")
	return cmd
}

// approvalWatch only prints cards. It takes no answers, because a key
// pressed early would approve a card that nobody had read.
func (a *app) approvalWatch() *cobra.Command {
	var once bool
	cmd := command.New("watch", "Print each pending card as it arrives; with --json, one to a line", func(ctx context.Context, _ []string) error {
		c, err := a.Client()
		if err != nil {
			return err
		}
		shown, err := a.printNewCards(ctx, c, nil)
		if err == nil && len(shown) == 0 {
			a.Note("Waiting for cards. Ctrl-C stops.")
		}
		for err == nil && (!once || len(shown) == 0) {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second):
			}
			shown, err = a.printNewCards(ctx, c, shown)
			// Keep watching while the server restarts. Any other refusal ends the watch.
			if api.AsError(err) == nil || errors.Is(err, api.Unavailable) {
				err = nil
			}
		}
		return command.ExplainUnreachable(c, err)
	})
	cmd.Flags().BoolVar(&once, "once", false, "stop as soon as a card has been printed")
	return cmd
}

// printNewCards prints the pending cards that are not in shown, oldest first, and returns the ids of all pending ones.
func (a *app) printNewCards(ctx context.Context, c *client.Client, shown map[uuid.UUID]bool) (map[uuid.UUID]bool, error) {
	var cards []api.Approval
	for card, err := range client.All(ctx, c, api.ListApprovals, api.ApprovalQuery{Status: string(api.ApprovalPending)}) {
		if err != nil {
			return shown, err
		}
		cards = append(cards, card)
	}
	pending := map[uuid.UUID]bool{}
	for _, card := range slices.Backward(cards) {
		pending[card.ID] = true
		switch {
		case shown[card.ID]:
			continue
		case a.JSON:
			line, err := api.Marshal(card)
			if err != nil {
				return shown, err
			}
			fmt.Fprintf(a.Out, "%s\n", line)
		default:
			a.printCard(&card)
			a.Say("")
		}
	}
	return pending, nil
}
