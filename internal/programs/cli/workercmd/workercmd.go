// Package workercmd holds the commands that drive a browser.
package workercmd

import (
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

type app struct{ *command.App }

// Worker returns `ambit worker`.
func Worker(base *command.App) *cobra.Command { return (&app{base}).workerCommand() }

// RouteTry returns `ambit route try`.
func RouteTry(base *command.App) *cobra.Command { return (&app{base}).routeTry() }
