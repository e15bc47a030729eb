package clientcmd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) taskCommand() *cobra.Command {
	return command.Group("task", "Create, confirm and follow your tasks, by number or id",
		a.taskCreate(),
		a.taskList(),
		a.onTask("show TASK", "Show a task, with its steps, what it sent and its history", func(_ context.Context, task *api.Task, _ []string) error {
			return a.Show(task, func() { a.printTask(task); a.printTimeline(task) })
		}),
		a.onTask("wait TASK", "Wait until a task has ended or needs you; exit with 0 only if it succeeded", a.taskWait),
		a.taskAsking("confirm TASK", "Agree to a task's steps, and queue it", "Run this task as you?", a.taskConfirm),
		a.taskAction("cancel TASK", "Cancel a task, or stop one that runs", api.CancelTask),
		a.taskAction("resume TASK", "Try a blocked or failed task again", api.ResumeTask),
		a.taskReconcile(),
		a.taskAction("archive TASK", "Archive a finished task", api.ArchiveTask),
		a.taskAction("restore TASK", "Take a task out of the archive", api.RestoreTask),
		a.taskAsking("delete TASK", "Erase a finished task for good", "Erase this task for good?", a.taskDelete),
		a.taskFile(),
		a.taskTable(),
		a.onTask("screenshot TASK FILE", "Save the JPEG of a task's last page", func(ctx context.Context, task *api.Task, args []string) error {
			if !task.HasScreenshot {
				return api.NotFound.Errorf("task %d has no screenshot", task.Number)
			}
			image, err := call(ctx, a, api.GetTaskScreenshot, api.ByID{ID: task.ID})
			if err != nil {
				return err
			}
			return os.WriteFile(args[1], image.Body, 0o600)
		}),
	)
}

// asChannel reports whether the command runs with a channel's token, which has routes of its own.
func (a *app) asChannel() bool {
	c, err := a.Client()
	return err == nil && api.KindOf(c.Token) == api.ChannelToken
}

func (a *app) watchTask(ctx context.Context, watch api.TaskWatch) (*api.Task, error) {
	if a.asChannel() {
		return call(ctx, a, api.GetChannelTask, watch)
	}
	return call(ctx, a, api.GetTask, watch)
}

func (a *app) findTask(ctx context.Context, numberOrID string) (*api.Task, error) {
	if id, err := parseID(numberOrID); err == nil {
		return a.watchTask(ctx, api.TaskWatch{ID: id})
	}
	number, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(numberOrID), "#"), 10, 64)
	switch {
	case err != nil || number < 1:
		return nil, command.Usagef("%q is not a task's number or id", numberOrID)
	case a.asChannel():
		return nil, command.Usagef("a channel names its tasks by id")
	}
	found, err := call(ctx, a, api.ListTasks, api.TaskQuery{Number: number})
	if err != nil {
		return nil, err
	}
	if len(found.Items) == 0 {
		return nil, api.NotFound.Errorf("you have no task %d", number)
	}
	return &found.Items[0], nil
}

func (a *app) onTask(use, short string, run func(context.Context, *api.Task, []string) error) *cobra.Command {
	return command.New(use, short, func(ctx context.Context, args []string) error {
		task, err := a.findTask(ctx, args[0])
		if err != nil {
			return err
		}
		return run(ctx, task, args)
	})
}

func (a *app) taskAction(use, short string, op api.Op[api.ByID, api.Task]) *cobra.Command {
	return a.onTask(use, short, func(ctx context.Context, task *api.Task, _ []string) error {
		return perform(ctx, a, op, api.ByID{ID: task.ID}, a.printStatus)
	})
}

// taskAsking shows the task before it asks.
func (a *app) taskAsking(use, short string, question string, act func(context.Context, *api.Task) error) *cobra.Command {
	var yes bool
	cmd := a.onTask(use, short, func(ctx context.Context, task *api.Task, _ []string) error {
		if !yes {
			a.toStderr().printTask(task)
		}
		if agreed, err := a.Confirm(ctx, yes, question); err != nil {
			return err
		} else if !agreed {
			return errors.New("nothing was changed")
		}
		return act(ctx, task)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// taskConfirm names the version that was shown, since the question may have stood open while the task ran and came back.
func (a *app) taskConfirm(ctx context.Context, shown *api.Task) error {
	return perform(ctx, a, api.ConfirmTaskVersion, api.TaskConfirmation{ID: shown.ID, Version: shown.Version}, func(task *api.Task) {
		// Only a read says why a task waits. The task is confirmed whether or not that works.
		if read, err := a.watchTask(ctx, api.TaskWatch{ID: task.ID}); err == nil {
			task.Hold = read.Hold
		}
		a.printStatus(task)
	})
}

func (a *app) taskDelete(ctx context.Context, task *api.Task) error {
	return perform(ctx, a, api.DeleteTask, api.ByID{ID: task.ID}, a.printStatus)
}

func (a *app) taskCreate() *cobra.Command {
	in := api.NewTask{TaskRequest: api.TaskRequest{Params: map[string]string{}}}
	var files []string
	cmd := command.New("create TEXT...", "Ask for a task, as yourself or with a channel's token", func(ctx context.Context, args []string) error {
		in.Text = strings.Join(args, " ")
		if err := a.uploadParams(ctx, files, in.Params); err != nil {
			return err
		}
		if !a.asChannel() {
			return perform(ctx, a, api.CreateTask, in, a.printTask)
		}
		if in.IdempotencyKey == "" {
			in.IdempotencyKey = rand.Text()
		}
		return perform(ctx, a, api.SendMessage, api.ChannelMessage(in), a.printTask)
	})
	cmd.Flags().StringVar(&in.Route, "route", "", "a route's key, in place of matching the text")
	command.ParamsFlag(cmd, in.Params)
	cmd.Flags().StringArrayVar(&files, "file", nil, "upload a file as a parameter, given as `NAME=PATH`; may be repeated")
	cmd.Flags().StringVar(&in.Sender, "sender", "", "who asked")
	cmd.Flags().StringVar(&in.IdempotencyKey, "key", "", "an idempotency key, so that running this again makes no second task")
	// Each run would upload the file under a new id, and so make another request.
	cmd.MarkFlagsMutuallyExclusive("file", "key")
	return cmd
}

func (a *app) taskList() *cobra.Command {
	const requestWidth = 50
	var query api.TaskQuery
	cmd := listCommand(a, "list", "List your tasks", api.ListTasks, func(context.Context, []string) (api.TaskQuery, error) { return query, nil },
		command.Table[api.Task]{
			Header: "NUMBER,STATUS,ROUTE,CREATED,REQUEST", Empty: "No task is here. `ambit task create TEXT` asks for one.",
			Row: func(task api.Task) []string {
				return []string{strconv.FormatInt(task.Number, 10), string(task.Status), task.Route, when(task.CreatedAt), clip(task.Text, requestWidth)}
			},
		})
	cmd.Flags().StringVar(&query.Status, "status", "", "only these statuses, comma-separated")
	cmd.Flags().StringVar(&query.Route, "route", "", "only this route's")
	cmd.Flags().BoolVar(&query.Archived, "archived", false, "list the archive instead")
	completeFlag(cmd, "status", strings.Split(command.Commas(api.TaskStatuses), ", ")...)
	return cmd
}

func (a *app) taskReconcile() *cobra.Command {
	var note string
	var made bool
	var cmd *cobra.Command
	cmd = a.onTask("reconcile TASK OUTCOME", "Say whether a task with an unknown outcome succeeded or failed",
		func(ctx context.Context, task *api.Task, args []string) error {
			found := api.TaskReconciliation{ID: task.ID, Outcome: api.TaskStatus(args[1]), Note: note, LastWriteMade: ifSet(cmd, "last-write-made", &made)}
			return perform(ctx, a, api.ReconcileTask, found, a.printStatus)
		})
	cmd.Flags().StringVar(&note, "note", "", "what you found")
	cmd.Flags().BoolVar(&made, "last-write-made", false, "with failed, for a task that stopped halfway: whether its last write went through")
	return cmd
}

func (a *app) taskWait(ctx context.Context, task *api.Task, _ []string) (err error) {
	const pollSeconds = 30
	shown := ""
	for !task.Status.Finished() && task.Status != api.TaskBlocked && task.Status != api.TaskOutcomeUnknown {
		if now := statusLine(task); now != shown && !a.JSON {
			a.Note("%s", now)
			shown = now
		}
		if task, err = a.watchTask(ctx, api.TaskWatch{ID: task.ID, Version: task.Version, WaitSeconds: pollSeconds}); err != nil {
			return err
		}
	}
	if err := a.Show(task, func() { a.printTask(task) }); err != nil || task.Status == api.TaskSucceeded {
		return err
	}
	return fmt.Errorf("task %d is %s", task.Number, task.Status)
}
