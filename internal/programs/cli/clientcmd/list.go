package clientcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// listCommand makes a command that prints a list as a table, with --limit and --all.
// query builds the operation's input from the arguments and the command's other flags.
func listCommand[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](a *app, use, short string, op api.Op[In, api.List[Item]], query func(context.Context, []string) (In, error), columns command.Table[Item],
) *cobra.Command {
	var limit int
	var all bool
	cmd := command.New(use, short, func(ctx context.Context, args []string) error {
		if limit < 1 {
			return command.Usagef("--limit must be 1 or more")
		}
		var in In
		var err error
		if query != nil {
			if in, err = query(ctx, args); err != nil {
				return err
			}
		}
		var found api.List[Item]
		page := Paged(&in).Paging()
		for {
			page.Limit = api.MaxPageSize
			if !all {
				page.Limit = min(page.Limit, limit-len(found.Items))
			}
			next, err := call(ctx, a, op, in)
			if err != nil {
				return err
			}
			found.Items = append(found.Items, next.Items...)
			found.NextCursor = next.NextCursor
			if found.NextCursor.IsZero() || (!all && len(found.Items) >= limit) {
				break
			}
			page.Cursor = found.NextCursor
		}
		return a.Show(found, func() {
			columns.Print(a.App, found.Items)
			if !found.NextCursor.IsZero() {
				a.Note("There are more: raise --limit, or use --all.")
			}
		})
	})
	cmd.Flags().IntVar(&limit, "limit", api.DefaultPageSize, "how many to show")
	cmd.Flags().BoolVar(&all, "all", false, "show every one")
	return cmd
}
