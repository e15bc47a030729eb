// Package cli is the ambit command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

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

// app is what every command shares.
type app struct {
	in       *os.File
	out, err io.Writer
	json     bool
}

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	a := &app{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	command, err := a.root().ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if failed, ok := errors.AsType[refusal](err); ok {
		if ctx.Err() != nil && errors.Is(failed.error, context.Cause(ctx)) {
			failed.error = errInterrupted
		}
		a.explain(failed.error)
		return exitRefused
	}
	fmt.Fprintf(a.err, "ambit: %s\nSee `%s --help`.\n", printableLines(strings.TrimSpace(err.Error())), command.CommandPath())
	return exitUsage
}

// Commands returns the tree of commands, for the reference.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ambit",
		Short: "Hand work to AI agents and browser workers without handing over the keys",
		Long: "Ambit's server, browser worker and client.\n\n" +
			"Client commands use AMBIT_URL and AMBIT_TOKEN, or what `ambit login` saved.\n" +
			"They exit with 0 on success, 1 when refused and 2 for wrong usage.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	section(root, "Run Ambit",
		a.demoCommand(),
		a.serveCommand(),
		a.migrateCommand(),
		a.recoverCommand(),
		a.natsConfigCommand(), a.natsPasswordCommand(),
		a.backupCommand(), a.restoreCommand(), a.refillCommand(), a.pruneCommand(),
	)
	section(root, "Your account",
		a.loginCommand(), a.logoutCommand(), a.whoamiCommand(), a.passwordCommand(), a.tokenCommand(),
	)
	section(root, "Tasks",
		a.routeCommand(), a.channelCommand(), a.taskCommand(), a.dashboardCommand(),
		a.workerCommand(),
	)

	section(root, "Browser grants", a.siteCommand(), a.approvalCommand(), a.grantCommand())

	section(root, "Endpoints and queues",
		a.endpointCommand(), a.webhookCommand(), a.todoCommand(), a.quarantineCommand(),
	)

	section(root, "Administration",
		a.accountCommand(), a.settingsCommand(), a.auditCommand(),
	)
	root.AddCommand(a.versionCommand(), a.doctorCommand())
	return root
}

func section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func (a *app) explain(err error) {
	if problem := api.AsError(err); problem != nil && a.json {
		_ = writeJSON(a.err, problem)
		return
	}
	fmt.Fprintf(a.err, "ambit: %s\n", printableLines(err.Error()))
}
