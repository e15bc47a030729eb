package servercmd

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func (a *app) backupCommand() *cobra.Command {
	return a.databaseCommand("backup FILE", "Write the database to a new file, while Ambit runs or not", func(ctx context.Context, settings config.Config, args []string) error {
		if err := restore.Dump(ctx, settings.DatabaseURL, args[0], settings.PostgresBinDir); err != nil {
			return err
		}
		return a.Show(api.Empty{}, func() {
			a.Say("Wrote %s. It does not hold the encryption keys, and cannot be restored without them.", args[0])
		})
	})
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := serverCommand("restore [FILE]", "Load a backup, and make it safe to serve", func(ctx context.Context, settings config.Config, args []string) error {
		report, err := server.Restore(ctx, settings, strings.Join(args, ""), a.Logger(settings.LogLevel))
		if err != nil {
			return err
		}
		return a.Show(report, func() {
			a.Say("Restored. Work is paused until an administrator resumes it.")
			a.Fields("Sign-ins ended", strconv.FormatInt(report.SessionsEnded, 10), "Task grants ended", strconv.Itoa(report.GrantsEnded),
				"Tasks now outcome_unknown", strconv.Itoa(report.TasksUnknown))
			a.Say("Accounts, passwords and route grants are as they were at the backup. So are these tokens; revoke again any that was revoked since:")
			command.Table[restore.Token]{Header: "OWNER,KIND,NAME,ID", Empty: "No token was live.", Row: func(token restore.Token) []string {
				return []string{token.Owner, token.Kind, token.Name, token.ID.String()}
			}}.Print(a.App, report.Tokens)
		})
	})
	cmd.Long = cmd.Short + ".\n\nFILE goes into an empty database. Without it, the database has been restored by other means.\n" +
		"Work is paused, queued and running tasks become outcome_unknown, workers lose their leases,\n" +
		"sign-ins, cards and grants end, and the tokens to review are listed."
	return cmd
}

func (a *app) refillCommand() *cobra.Command {
	return a.auditUpkeep("refill-stream DAYS", "Send the audit events of the last DAYS to JetStream again", "Queued %d events, which the services relay as they run.", (*audit.Log).Refill)
}

func (a *app) pruneCommand() *cobra.Command {
	return a.auditUpkeep("prune-audit DAYS", "Delete audit events older than DAYS for good, as the database's owner", "Deleted %d events.", (*audit.Log).Prune)
}

// auditUpkeep makes a command that calls work on every service's audit log, with the time DAYS ago.
func (a *app) auditUpkeep(use, short, done string, work func(*audit.Log, context.Context, time.Time) (int64, error)) *cobra.Command {
	return a.databaseCommand(use, short, func(ctx context.Context, settings config.Config, args []string) error {
		days, err := strconv.ParseUint(args[0], 10, 16)
		if err != nil || days == 0 {
			return command.Usagef("DAYS must be a whole number from 1 to 65535")
		}
		var total int64
		err = server.EachStore(ctx, settings, func(_ api.Service, env *service.Env) error {
			count, err := work(env.Audit, ctx, time.Now().AddDate(0, 0, -int(days))) //nolint:gosec // Parsed as a small number.
			total += count
			return err
		})
		if err != nil {
			return err
		}
		return a.Show(map[string]int64{"events": total}, func() { a.Say(done, total) })
	})
}
