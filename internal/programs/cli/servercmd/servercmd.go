// Package servercmd holds the commands that run and maintain the server, and
// those that examine the machine.
package servercmd

import (
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

type app struct{ *command.App }

// Commands returns the commands that work with the server's settings.
func Commands(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.demoCommand(),
		a.serveCommand(),
		a.migrateCommand(),
		a.recoverCommand(),
		a.natsConfigCommand(),
		a.natsPasswordCommand(),
		a.backupCommand(),
		a.restoreCommand(),
		a.refillCommand(),
		a.pruneCommand(),
		a.reclaimCommand(),
	}
}

// Diagnostics returns the commands that describe this build and this machine.
func Diagnostics(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.versionCommand(),
		a.doctorCommand(),
	}
}
