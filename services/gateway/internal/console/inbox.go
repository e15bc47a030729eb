package console

import (
	"bytes"
	"errors"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

const recentTasks = 6

// waiting holds the tasks, batches and cards that need the employee's answer, and their active task grants.
type waiting struct {
	tasks   *api.List[api.Task]
	cards   *api.List[api.Approval]
	grants  *api.List[api.TaskGrant]
	batches *api.List[api.TaskBatch]
}

// readWaiting fills v.waiting: with everything, or with only enough for the count in the menu.
func (v *visit) readWaiting(all bool) error {
	enough := api.Page{Limit: api.MaxInboxCount + 1}
	tasks := api.TaskQuery{Page: enough, Status: string(api.TaskAwaitingConfirmation + "," + api.TaskOutcomeUnknown)}
	cards := api.ApprovalQuery{Page: enough, Status: string(api.ApprovalPending)}
	var calls errgroup.Group
	v.waiting = &waiting{grants: &api.List[api.TaskGrant]{}}
	if all {
		v.waiting.tasks = startAll(&calls, v, api.ListTasks, tasks)
		v.waiting.cards = startAll(&calls, v, api.ListApprovals, cards)
	} else {
		v.waiting.tasks = start(&calls, v, api.ListTasks, tasks)
		v.waiting.cards = start(&calls, v, api.ListApprovals, cards)
	}
	v.waiting.batches = start(&calls, v, api.ListBatches, api.BatchListQuery{Waiting: true})
	if v.config.TaskGrantsEnabled {
		v.waiting.grants = start(&calls, v, api.ListTaskGrants, api.GrantQuery{})
	}
	return calls.Wait()
}

// inboxItem holds either a card or a task.
type inboxItem struct {
	id   uuid.UUID
	Card *api.Approval
	Task *taskView
}

func showInbox(v *visit) error {
	var calls errgroup.Group
	calls.Go(func() error { return v.readWaiting(true) })
	workers := start(&calls, v, api.ListWorkerCredentials, api.Page{})
	recent := start(&calls, v, api.ListTasks, api.TaskQuery{Page: api.Page{Limit: recentTasks}, Status: "queued,running,blocked,succeeded,failed"})
	if err := calls.Wait(); err != nil {
		return err
	}
	// Cards come first, since they lapse in minutes. Each kind has its own limit, so that many of one cannot hide the other.
	var cards, tasks []inboxItem
	for _, card := range v.waiting.cards.Items {
		cards = append(cards, inboxItem{id: card.ID, Card: &card})
	}
	for _, task := range v.waiting.tasks.Items {
		tasks = append(tasks, inboxItem{id: task.ID, Task: viewTask(task)})
	}
	shown := slices.Concat(oldest(cards), oldest(tasks))
	return v.show("inbox", v.t("Inbox"), view{
		"Items": shown, "More": len(cards) + len(tasks) - len(shown), "Workers": workers.Items, "Recent": recent.Items,
		"Batches": viewBatches(v.waiting.batches.Items),
	})
}

func oldest(items []inboxItem) []inboxItem {
	slices.SortFunc(items, func(a, b inboxItem) int { return bytes.Compare(a.id[:], b.id[:]) })
	return items[:min(len(items), api.MaxInboxCards)]
}

func resolveApproval(v *visit) error {
	answer := api.ApprovalResolution{ID: v.id(), Decision: api.ApprovalAnswer(v.field("decision")), Note: v.field("note")}
	if answer.Decision == "suggest" {
		answer.Decision = api.ApproveForTask
		answer.SuggestRules = true
	}
	notice := v.t("Denied.")
	switch answer.Decision {
	case api.ApproveForTask:
		if v.field("origin") != "" {
			answer.TaskGrant = &api.Site{Origin: v.field("origin"), PathPrefix: v.field("path_prefix")}
		}
		notice = v.t("Allowed for this task.")
	case api.ApproveOnce:
		notice = v.t("Allowed once.")
	case api.DenyAction:
	}
	_, err := call(v, api.ResolveApproval, answer)
	if errors.Is(err, api.Conflict) {
		status := v.language.Term("status", api.AsError(err).Details["status"])
		return reword(err, api.Conflict, v.t("Your answer came too late. The card is already: {1}.", status))
	}
	return v.done(err, notice)
}
