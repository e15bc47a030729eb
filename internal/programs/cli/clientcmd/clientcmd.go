// Package clientcmd holds the commands that call a running Ambit over HTTP.
// It imports nothing of the server or the browser.
package clientcmd

import (
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

type app struct{ *command.App }

// toStderr returns an app that prints everything to standard error, so that a script does not take it for the result.
func (a *app) toStderr() *app { return &app{&command.App{Out: a.Err, Err: a.Err}} }

// OwnAccount returns the commands about the user's own sign-in.
func OwnAccount(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.withQuotaWarnings(a.loginCommand()),
		a.logoutCommand(),
		a.withQuotaWarnings(a.whoamiCommand()),
		a.passwordCommand(),
		a.tokenCommand(),
		a.quotaCommand(),
	}
}

// Tasks returns the commands about tasks, apart from Route and WorkerCredentials.
func Tasks(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.channelCommand(),
		a.withQuotaWarnings(a.taskCommand()),
		a.fileCommand(),
		a.batchCommand(),
		a.consentCommand(),
		a.dashboardCommand(),
	}
}

// BrowserGrants returns the commands about what agents may do in a browser.
func BrowserGrants(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.siteCommand(),
		a.withQuotaWarnings(a.approvalCommand()),
		a.grantCommand(),
	}
}

// Endpoints returns the commands about endpoints and their queues.
func Endpoints(base *command.App) []*cobra.Command {
	a := &app{base}
	return []*cobra.Command{
		a.endpointCommand(),
		a.withQuotaWarnings(a.webhookCommand()),
		a.withQuotaWarnings(a.todoCommand()),
		a.withQuotaWarnings(a.quarantineCommand()),
	}
}

// Administration returns the administrator's commands. eventTypes are offered as completions of `audit --type`.
func Administration(base *command.App, eventTypes []string) []*cobra.Command {
	a := &app{base}
	account := a.accountCommand()
	account.AddCommand(a.appAccountCommands()...)
	return []*cobra.Command{
		account,
		a.settingsCommand(),
		a.storageCommand(),
		a.auditCommand(eventTypes),
	}
}

// Route returns `ambit route`.
func Route(base *command.App) *cobra.Command { return (&app{base}).routeCommand() }

// App returns `ambit app`, without the subcommand that drives a browser.
func App(base *command.App) *cobra.Command { return (&app{base}).appCommand() }

// WorkerCredentials returns the subcommands of `ambit worker`.
func WorkerCredentials(base *command.App) []*cobra.Command {
	return (&app{base}).workerCredentialCommands()
}
