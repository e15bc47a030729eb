package clientcmd

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) todoCommand() *cobra.Command {
	return command.Group("todo", "Look at your queues, or work them with an endpoint's token",
		a.todoList(),
		commandOnID("show ID", "Show a todo and its payload", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.GetTodo, api.TodoID{ID: id}, func(t *api.TodoWithPayload) {
				a.Fields("ID", t.ID.String(), "Queue", t.Queue, "State", t.State, "Attempt", strconv.Itoa(t.Attempt), "Event", t.Event,
					"Received", when(t.CreatedAt), "Due", when(t.DueAt), "Note", t.Note, "Payload", string(t.Payload))
			})
		}),
		a.todoStats(),
		commandOnID("requeue ID", "Put a dead letter back on its queue", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.RequeueTodo, api.TodoID{ID: id}, func(t *api.Todo) { a.Say("The todo is back on %s.", t.Queue) })
		}),
		commandOnID("discard ID", "Give up a dead or pending todo", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.DiscardTodo, api.TodoID{ID: id}, says[api.Todo](a, "Discarded the todo."))
		}),
		a.todoDiscardAll(),
		a.todoClaim(), a.todoComplete(), a.todoFail(), a.todoHeartbeat(),
		leaseCommand(a, "release", "Hand a claimed todo back untried", api.ReleaseTodo, func(lease api.TodoLease) api.TodoLease { return lease }),
	)
}

func (a *app) todoList() *cobra.Command {
	var in api.TodoQuery
	cmd := listCommand(a, "list", "List todos, newest first", api.ListTodos,
		func(context.Context, []string) (api.TodoQuery, error) { return in, nil },
		command.Table[api.Todo]{
			Header: "ID,QUEUE,STATE,ATTEMPT,EVENT,RECEIVED,NOTE", Empty: "There is no such todo. Deliveries to a webhook make them.",
			Row: func(t api.Todo) []string {
				return []string{t.ID.String(), t.Queue, t.State, strconv.Itoa(t.Attempt), t.Event, when(t.CreatedAt), clip(t.Note, 50)}
			},
		})
	cmd.Flags().StringVar(&in.Queue, "queue", "", "only this queue")
	cmd.Flags().StringVar(&in.State, "state", "", "only pending, leased, done, dead or discarded ones")
	completeFlag(cmd, "state", api.TodoPending, api.TodoLeased, api.TodoDone, api.TodoDead, api.TodoDiscarded)
	return cmd
}

func (a *app) todoStats() *cobra.Command {
	var in api.QueueQuery
	count := func(todos int) string {
		if todos == in.CountUpTo {
			return strconv.Itoa(todos) + "+"
		}
		return strconv.Itoa(todos)
	}
	columns := command.Table[api.QueueStats]{
		Header: "QUEUE,READY,DELAYED,LEASED,DEAD,CLAIMABLE,READY SINCE", Empty: "You have no queue. `ambit endpoint vend` names them.",
		Row: func(q api.QueueStats) []string {
			return []string{q.Queue, count(q.Ready), count(q.Delayed), count(q.Leased), count(q.Dead), yesNo(q.Claimable), whenIf(q.OldestReady)}
		},
	}
	cmd := command.New("stats", "Count the todos on each queue", func(ctx context.Context, _ []string) error {
		in.CountUpTo = cmp.Or(in.CountUpTo, api.DefaultQueueCount)
		return perform(ctx, a, api.ListQueues, in, func(queues *api.Batch[api.QueueStats]) { columns.Print(a.App, queues.Items) })
	})
	cmd.Flags().IntVar(&in.CountUpTo, "count-up-to", api.DefaultQueueCount, "where each count stops")
	return cmd
}

func (a *app) todoClaim() *cobra.Command {
	var most int
	var wait, lease time.Duration
	cmd := command.New("claim QUEUE", "Take the next todos from a queue", func(ctx context.Context, args []string) error {
		in := api.TodoClaim{Queue: args[0], Max: most, WaitSeconds: wholeSeconds(wait), LeaseSeconds: wholeSeconds(lease)}
		return perform(ctx, a, api.ClaimTodos, in, func(claimed *api.ClaimedTodos) {
			if claimed.Paused {
				a.Note("An administrator has paused all work.")
			} else if len(claimed.Items) == 0 {
				a.Note("Nothing is ready.")
			}
			for i, t := range claimed.Items {
				if i > 0 {
					a.Say("")
				}
				a.Fields("ID", t.ID.String(), "Lease token", t.LeaseToken, "Lease ends", when(t.LeaseExpiresAt),
					"Attempt", strconv.Itoa(t.Attempt), "Event", t.Event, "Payload", string(t.Payload))
			}
		})
	})
	cmd.Flags().IntVar(&most, "max", 1, "how many to take at most")
	cmd.Flags().DurationVar(&wait, "wait", 0, "how long to wait for one, up to a minute")
	cmd.Flags().DurationVar(&lease, "lease", api.DefaultTodoLease, "how long they are yours without a heartbeat")
	return cmd
}

func (a *app) todoComplete() *cobra.Command {
	var result string
	cmd := leaseCommand(a, "complete", "Mark a claimed todo as done", api.CompleteTodo, func(lease api.TodoLease) api.TodoCompletion {
		return api.TodoCompletion{TodoLease: lease, Result: result}
	})
	cmd.Flags().StringVar(&result, "result", "", "a note on what was done")
	return cmd
}

func (a *app) todoFail() *cobra.Command {
	var in api.TodoFailure
	var retryAfter time.Duration
	var cmd *cobra.Command
	cmd = leaseCommand(a, "fail", "Report that a claimed todo could not be done", api.FailTodo, func(lease api.TodoLease) api.TodoFailure {
		in.TodoLease = lease
		in.RetryAfterSeconds = ifSet(cmd, "retry-after", new(wholeSeconds(retryAfter)))
		return in
	})
	cmd.Flags().StringVar(&in.Error, "error", "", "what went wrong")
	cmd.Flags().DurationVar(&retryAfter, "retry-after", 0, "when to try again, in place of the usual back-off")
	cmd.Flags().BoolVar(&in.Permanent, "permanent", false, "make it a dead letter now")
	return cmd
}

func (a *app) todoHeartbeat() *cobra.Command {
	var length time.Duration
	cmd := leaseCommand(a, "heartbeat", "Keep a claimed todo for longer", api.HeartbeatTodo, func(lease api.TodoLease) api.TodoHeartbeat {
		return api.TodoHeartbeat{TodoLease: lease, LeaseSeconds: wholeSeconds(length)}
	})
	cmd.Flags().DurationVar(&length, "lease", 0, "how long from now; as long as at the claim unless given")
	return cmd
}

func leaseCommand[In any](a *app, name, short string, op api.Op[In, api.TodoStatus], input func(api.TodoLease) In) *cobra.Command {
	return commandOnID(name+" ID LEASE_TOKEN", short, func(ctx context.Context, id uuid.UUID, rest []string) error {
		return perform(ctx, a, op, input(api.TodoLease{ID: id, LeaseToken: rest[0]}), func(status *api.TodoStatus) {
			switch status.State {
			case api.TodoPending:
				a.Say("The todo can be claimed again from %s.", when(status.DueAt))
			case api.TodoLeased:
				a.Say("The todo is yours until %s.", when(status.DueAt))
			default:
				a.Say("The todo is %s.", status.State)
			}
		})
	})
}
