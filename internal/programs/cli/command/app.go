// Package command holds what all of ambit's commands share: arguments, output,
// prompts, exit statuses and the client for the gateway.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
)

// Exit statuses.
const (
	exitOK = iota
	exitRefused
	exitUsage
)

var errInterrupted = errors.New("interrupted")

// App is what every command shares.
type App struct {
	In  *os.File
	Out io.Writer
	Err io.Writer
	// JSON is the --json flag.
	JSON bool
}

// Execute runs the command that the arguments name, reports its failure and returns the exit status.
func (a *App) Execute(ctx context.Context, root *cobra.Command) int {
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if failed, ok := errors.AsType[runError](err); ok {
		if ctx.Err() != nil && errors.Is(failed.error, context.Cause(ctx)) {
			failed.error = errInterrupted
		}
		a.printError(failed.error)
		return exitRefused
	}
	fmt.Fprintf(a.Err, "ambit: %s\nSee `%s --help`.\n", printableLines(strings.TrimSpace(err.Error())), cmd.CommandPath())
	return exitUsage
}

func (a *App) printError(err error) {
	if problem := api.AsError(err); problem != nil && a.JSON {
		_ = writeJSON(a.Err, problem)
		return
	}
	fmt.Fprintf(a.Err, "ambit: %s\n", printableLines(err.Error()))
}
