package servercmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

func (a *app) reclaimCommand() *cobra.Command {
	const short = "Give the space of deleted data back to the disk, as the database's owner"
	cmd := a.databaseCommand("reclaim", short, func(ctx context.Context, settings config.Config, _ []string) error {
		reclaimed, err := pg.Reclaim(ctx, settings.DatabaseURL, settings.Organization, func(int64) bool { return true })
		if err != nil {
			return err
		}
		return a.Show(reclaimed, func() {
			a.Say("Gave back %s. About %s more is free within the database's files.", wording.Size(reclaimed.Returned), wording.Size(reclaimed.Reusable))
		})
	})
	cmd.Long = short + ".\n\nEach table that is more than half empty is written anew. That needs room for what is left of it,\nand calls that use the table wait meanwhile."
	return cmd
}
