package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) batchCommand() *cobra.Command {
	return command.Group("batch", "Run a route for each row of a CSV or XLSX file",
		a.batchCreate(),
		listCommand(a, "list", "List your batches", api.ListBatches,
			func(context.Context, []string) (api.BatchListQuery, error) { return api.BatchListQuery{}, nil },
			command.Table[api.TaskBatch]{
				Header: "ID,STATUS,ROUTE,CREATED,FILE,ROWS", Empty: "No batch is here. `ambit batch create ROUTE FILE` makes one.",
				Row: func(b api.TaskBatch) []string {
					return []string{b.ID.String(), string(b.Status), b.Route, when(b.CreatedAt), b.Name, describeCounts(&b)}
				},
			}),
		a.batchShow(),
		a.batchConfirm(),
		commandOnID("wait ID", "Follow a batch until it ends or needs you; exit with 0 only if every row succeeded or was skipped", a.batchWait),
		a.batchAction("pause ID", "Pause a batch after its present row", api.PauseBatch),
		a.batchAction("cancel ID", "Cancel the rows that have not run", api.CancelBatch),
		commandOnID("results ID FILE", "Save each row with its outcome, as XLSX if FILE ends so and else as CSV; FILE - prints it",
			func(ctx context.Context, id uuid.UUID, rest []string) error {
				return save(ctx, a, api.ExportBatch, api.BatchExport{ID: id, Format: formatOf(rest[0])}, rest[0])
			}),
		commandOnID("delete ID", "Erase a batch that has ended; its tasks stay", func(ctx context.Context, id uuid.UUID, _ []string) error {
			return perform(ctx, a, api.DeleteBatch, api.ByID{ID: id}, says[api.Empty](a, "Erased the batch."))
		}),
	)
}

func (a *app) batchCreate() *cobra.Command {
	var in api.NewBatch
	cmd := command.New("create ROUTE FILE", "Read a file into a batch, and show its rows and mistakes; FILE - reads standard input",
		func(ctx context.Context, args []string) (err error) {
			in.Route = args[0]
			if in.Body, in.Name, err = a.readBatchFile(args[1]); err != nil {
				return err
			}
			b, err := call(ctx, a, api.CreateBatch, in)
			if errors.Is(err, api.DuplicateBatch) {
				return fmt.Errorf("%w: add --again", err)
			}
			if err != nil {
				return err
			}
			return a.showBatch(ctx, b, api.BatchQuery{ID: b.ID}, false)
		})
	cmd.Flags().StringVar(&in.Sheet, "sheet", "", "the sheet to read, if several have the headings")
	cmd.Flags().StringVar(&in.Encoding, "encoding", "", "that of a CSV file which is not Unicode, such as windows-1252")
	cmd.Flags().BoolVar(&in.Again, "again", false, "make a batch although you have confirmed the same rows before")
	return cmd
}

func (a *app) readBatchFile(path string) (content []byte, name string, err error) {
	file := a.In
	if path != "-" {
		if file, err = os.Open(path); err != nil { //nolint:gosec // The user names their own file.
			return nil, "", err
		}
		defer file.Close()
		name = fmt.Sprintf("%.150s", strings.ToValidUTF8(filepath.Base(path), "?"))
	}
	content, err = io.ReadAll(io.LimitReader(file, api.MaxBatchFileBytes+1))
	if len(content) > api.MaxBatchFileBytes {
		err = api.TooLarge.Errorf("%s is above the limit of %d MiB; split it", path, api.MaxBatchFileBytes>>20)
	}
	return content, name, err
}

func (a *app) batchShow() *cobra.Command {
	var query api.BatchQuery
	var all bool
	cmd := commandOnID("show ID", "Show a batch's progress, its first rows and those that need you", func(ctx context.Context, id uuid.UUID, _ []string) error {
		query.ID = id
		b, err := call(ctx, a, api.GetBatch, query)
		if err != nil {
			return err
		}
		return a.showBatch(ctx, b, query, all || query.Status != "")
	})
	cmd.Flags().BoolVar(&all, "all", false, "show every row")
	cmd.Flags().StringVar(&query.Status, "status", "", "show every row of these statuses, comma-separated")
	completeFlag(cmd, "status", strings.Split(command.Commas(api.RowStatuses), ", ")...)
	return cmd
}

// showBatch reads the rest of a batch's rows, and prints it.
func (a *app) showBatch(ctx context.Context, b *api.TaskBatch, query api.BatchQuery, everyRow bool) error {
	for b.NextRow != 0 {
		query.FromRow = b.NextRow
		page, err := call(ctx, a, api.GetBatch, query)
		if err != nil {
			return err
		}
		b.Rows = append(b.Rows, page.Rows...)
		b.NextRow = page.NextRow
	}
	return a.Show(b, func() { a.printBatch(b, everyRow) })
}

func (a *app) batchConfirm() *cobra.Command {
	var in api.BatchConfirmation
	var yes, runRepeats, wait bool
	cmd := commandOnID("confirm ID", "Agree to a batch and start it, or let a paused one go on", func(ctx context.Context, id uuid.UUID, _ []string) error {
		query := api.BatchQuery{ID: id}
		if yes {
			query.Limit = 1
		}
		b, err := call(ctx, a, api.GetBatch, query)
		if err != nil {
			return err
		}
		if b.Status == api.BatchAwaitingConfirmation && b.Repeated > 0 && !in.SkipRepeats && !runRepeats {
			return command.Usagef("%d of its rows are in an earlier batch too: add --skip-repeats or --run-repeats", b.Repeated)
		}
		if !yes {
			if err := a.toStderr().showBatch(ctx, b, query, false); err != nil {
				return err
			}
			a.toStderr().printSteps(b.Steps)
		}
		if agreed, err := a.Confirm(ctx, yes, "Run these steps as you, for each row that is waiting?"); err != nil {
			return err
		} else if !agreed {
			return errors.New("nothing was changed")
		}
		in.ID = id
		in.Version = b.Version
		if !wait {
			return perform(ctx, a, api.ConfirmBatch, in, a.printProgress)
		}
		if _, err := call(ctx, a, api.ConfirmBatch, in); err != nil {
			return err
		}
		return a.batchWait(ctx, id, nil)
	})
	cmd.Aliases = []string{"resume"}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&wait, "wait", false, "then follow it, as batch wait does")
	cmd.Flags().BoolVar(&in.SkipRepeats, "skip-repeats", false, "leave out the rows that an earlier batch has")
	cmd.Flags().BoolVar(&runRepeats, "run-repeats", false, "run them once more")
	cmd.Flags().BoolVar(&in.RetryFailed, "retry-failed", false, "run again the rows that failed before they had written anything")
	cmd.MarkFlagsMutuallyExclusive("skip-repeats", "run-repeats")
	return cmd
}

func (a *app) batchAction(use, short string, op api.Op[api.ByID, api.TaskBatch]) *cobra.Command {
	return commandOnID(use, short, func(ctx context.Context, id uuid.UUID, _ []string) error {
		return perform(ctx, a, op, api.ByID{ID: id}, a.printProgress)
	})
}

func (a *app) batchWait(ctx context.Context, id uuid.UUID, _ []string) error {
	const pollSeconds = 30
	shown := ""
	for query := (api.BatchQuery{ID: id, Limit: 1}); ; query.WaitSeconds = pollSeconds {
		b, err := call(ctx, a, api.GetBatch, query)
		if err != nil {
			return err
		}
		if b.Status != api.BatchRunning {
			break
		}
		if now := fmt.Sprintf("%d of %d rows to go", b.ToRun(), b.Total); now != shown && !a.JSON {
			a.Note("%s", now)
			shown = now
		}
	}
	b, err := call(ctx, a, api.GetBatch, api.BatchQuery{ID: id})
	if err != nil {
		return err
	}
	if err := a.showBatch(ctx, b, api.BatchQuery{ID: id}, false); err != nil {
		return err
	}
	if b.Counts[api.RowStatus(api.TaskSucceeded)]+b.Counts[api.RowSkipped] < b.Total {
		return fmt.Errorf("the batch is %s: %s", b.Status, describeCounts(b))
	}
	return nil
}
