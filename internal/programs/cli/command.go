package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
)

// refusal is the failure of a command that was used rightly. Any other error is one of usage.
type refusal struct{ error }

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// command makes a command that runs. Its arguments are counted from use:
// NAME is required, [NAME] is optional and NAME... may repeat.
func command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	names := strings.Fields(use)[1:]
	required := len(names) - strings.Count(use, "[")
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < required {
				return fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
			}
			if len(args) > len(names) && !strings.Contains(use, "...") {
				return fmt.Errorf("unexpected argument %q", args[len(names)])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			err := run(cmd.Context(), args)
			if _, usage := errors.AsType[usageError](err); err == nil || usage {
				return err
			}
			return refusal{err}
		},
	}
}

// commandOnID makes a command whose first argument is an id.
func commandOnID(use, short string, run func(ctx context.Context, id uuid.UUID, rest []string) error) *cobra.Command {
	return command(use, short, func(ctx context.Context, args []string) error {
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		return run(ctx, id, args[1:])
	})
}

// group makes a command that only holds others.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	parent.AddCommand(children...)
	return parent
}

// listCommand makes a command that prints a list as a table, with --limit and --all.
// query builds the operation's input from the arguments and the command's other flags.
func listCommand[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](a *app, use, short string, op api.Op[In, api.List[Item]], query func(context.Context, []string) (In, error), columns table[Item],
) *cobra.Command {
	var limit int
	var all bool
	cmd := command(use, short, func(ctx context.Context, args []string) error {
		if limit < 1 {
			return usagef("--limit must be 1 or more")
		}
		var in In
		var err error
		if query != nil {
			if in, err = query(ctx, args); err != nil {
				return err
			}
		}
		var found api.List[Item]
		for page := Paged(&in).Paging(); ; page.Cursor = found.NextCursor {
			if page.Limit = api.MaxPageSize; !all {
				page.Limit = min(page.Limit, limit-len(found.Items))
			}
			next, err := call(ctx, a, op, in)
			if err != nil {
				return err
			}
			found.Items, found.NextCursor = append(found.Items, next.Items...), next.NextCursor
			if found.NextCursor.IsZero() || (!all && len(found.Items) >= limit) {
				break
			}
		}
		return a.show(found, func() {
			columns.print(a, found.Items)
			if !found.NextCursor.IsZero() {
				a.note("There are more: raise --limit, or use --all.")
			}
		})
	})
	cmd.Flags().IntVar(&limit, "limit", api.DefaultPageSize, "how many to show")
	cmd.Flags().BoolVar(&all, "all", false, "show every one")
	return cmd
}

// parseID reads an argument that must be an id.
func parseID(text string) (uuid.UUID, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return id, usagef("%q is not an id", text)
	}
	return id, nil
}
