package servercmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func (a *app) backupCommand() *cobra.Command {
	var replace bool
	cmd := a.databaseCommand("backup FILE", "Write the database to a file and check that, while Ambit runs or not", func(ctx context.Context, settings config.Config, args []string) error {
		if err := restore.Dump(ctx, settings.DatabaseURL, args[0], settings.PostgresBinDir, replace); err != nil {
			return err
		}
		return a.Show(api.Empty{}, func() {
			a.Say("Wrote %s, and read it back. It does not hold the encryption keys, and cannot be restored without them.", args[0])
		})
	})
	cmd.Flags().BoolVar(&replace, "replace", false, "replace an earlier backup of that name, once the new one is whole and checked")
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	var replace, checkOnly bool
	cmd := serverCommand("restore [FILE]", "Load a backup, and make it safe to serve", func(ctx context.Context, settings config.Config, args []string) error {
		var file string
		if len(args) > 0 {
			file = args[0]
		}
		if file == "" && (len(args) > 0 || replace || checkOnly) {
			return command.Usagef("FILE is missing")
		}
		if checkOnly {
			if _, err := server.CheckBackup(ctx, settings, file); err != nil {
				return err
			}
			return a.Show(api.Empty{}, func() { a.Say("%s is a whole backup, and the encryption keys open it.", file) })
		}
		report, err := server.Restore(ctx, settings, file, replace, a.Logger(settings.LogLevel))
		if err != nil {
			return err
		}
		return a.Show(report, func() { a.printRestored(report) })
	})
	cmd.Long = cmd.Short + ".\n\nFILE is checked first, and if anything fails the database stays as it was.\n" +
		"Without FILE, the database has been restored by other means.\n" +
		"Work is paused, unfinished tasks become outcome_unknown, workers lose their leases,\n" +
		"sign-ins, cards and grants end, and the tokens to review are listed."
	cmd.Flags().BoolVar(&replace, "replace", false, "delete what the database holds now, once the backup has been loaded beside it")
	cmd.Flags().BoolVar(&checkOnly, "check", false, "only check that FILE is whole and that the encryption keys open it")
	return cmd
}

func (a *app) printRestored(report *restore.Report) {
	a.Say("Restored. Work is paused until an administrator resumes it.")
	a.Fields(
		"Sign-ins ended", strconv.FormatInt(report.SessionsEnded, 10),
		"Task grants ended", strconv.Itoa(report.GrantsEnded),
		"Batches cancelled", strconv.Itoa(report.BatchesCancelled), "Standing consents ended", strconv.Itoa(report.ConsentsEnded),
		"Tasks now outcome_unknown", strconv.Itoa(report.TasksUnknown),
		"Failed tasks marked as possibly done", strconv.Itoa(report.FailedTasksMarked),
	)
	a.Say("Accounts, passwords and route grants are as they were at the backup. So are these tokens; revoke again any that was revoked since:")
	command.Table[restore.Token]{Header: "OWNER,KIND,NAME,ID", Empty: "No token was live.", Row: func(token restore.Token) []string {
		return []string{token.Owner, token.Kind, token.Name, token.ID.String()}
	}}.Print(a.App, report.Tokens)
}
