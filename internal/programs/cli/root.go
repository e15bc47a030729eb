// Package cli is the ambit command. It puts together the commands of the
// client (clientcmd), the server (servercmd) and the worker (workercmd).
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/programs/cli/clientcmd"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/cli/servercmd"
	"github.com/ambitworks/ambit/internal/programs/cli/workercmd"
)

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	a := &command.App{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	return a.Execute(ctx, newRoot(a))
}

// Commands returns the tree of commands, for the reference.
func Commands() *cobra.Command { return newRoot(new(command.App)) }

func newRoot(a *command.App) *cobra.Command {
	root := &cobra.Command{
		Use:   "ambit",
		Short: "Hand work to AI agents and browser workers without handing over the keys",
		Long: "Ambit's server, browser worker and client.\n\n" +
			"Client commands use AMBIT_URL and AMBIT_TOKEN, or what `ambit login` saved.\n" +
			"They exit with 0 on success, 1 when refused and 2 for wrong usage.",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print JSON")

	// These have subcommands of both the client and the worker.
	route := clientcmd.Route(a)
	route.AddCommand(workercmd.RouteTry(a))
	worker := workercmd.Worker(a)
	worker.AddCommand(clientcmd.WorkerCredentials(a)...)
	app := clientcmd.App(a)
	app.AddCommand(workercmd.AppLearn(a))

	section(root, "Run Ambit", servercmd.Commands(a))
	section(root, "Your account", clientcmd.OwnAccount(a))
	section(root, "Tasks", append(clientcmd.Tasks(a), app, route, worker))
	section(root, "Browser grants", clientcmd.BrowserGrants(a))
	section(root, "Endpoints and queues", clientcmd.Endpoints(a))
	section(root, "Administration", clientcmd.Administration(a, eventTypeNames()))
	root.AddCommand(servercmd.Diagnostics(a)...)
	return root
}

func section(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func eventTypeNames() []string {
	var names []string
	for _, event := range audit.EventTypes() {
		names = append(names, event.Name)
	}
	return names
}
