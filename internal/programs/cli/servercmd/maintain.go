package servercmd

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/server"
)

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
