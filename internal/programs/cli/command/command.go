package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// runError marks the failure of a command that was typed correctly, which exits with 1.
// Cobra's own errors have no type, so any error without this mark counts as wrong usage.
type runError struct{ error }

type usageError struct{ error }

// Usagef reports that a command was used wrongly, which makes it exit with 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// New makes a command that calls run. Its arguments are counted from use:
// NAME is required, [NAME] is optional and NAME... may repeat.
func New(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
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
			return runError{err}
		},
	}
}

// Group makes a command that only has subcommands, and prints its help when it is run alone.
func Group(use, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	parent.AddCommand(children...)
	return parent
}
