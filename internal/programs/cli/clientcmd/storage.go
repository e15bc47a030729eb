package clientcmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

const forever = "forever"

func (a *app) storageCommand() *cobra.Command {
	keep := command.New("keep KIND DAYS", "Set for how many days a kind of data is kept, or forever", func(ctx context.Context, args []string) error {
		change := api.RetentionChange{Kind: api.DataKind(args[0]), Forever: strings.EqualFold(args[1], forever)}
		if !change.Forever {
			days, err := strconv.Atoi(args[1])
			if err != nil {
				return command.Usagef("DAYS must be a whole number or %s, not %q", forever, args[1])
			}
			change.Days = &days
		}
		return perform(ctx, a, api.SetRetention, change, func(kept *api.Retention) { a.Fields(string(kept.Kind), keptFor(*kept)) })
	})
	for _, kind := range api.DefaultRetention() {
		keep.ValidArgs = append(keep.ValidArgs, string(kind.Kind))
	}
	keep.Long = keep.Short + ".\n\nWhat is older is deleted for good, beginning at once. The kinds are\n" + command.Commas(keep.ValidArgs) + "."
	show := command.New("show", "Show what each kind of data takes, and how long it is kept", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.GetStorage, api.Empty{}, a.printStorage)
	})
	return command.Group("storage", "See what is stored, and set how long it is kept", show, keep)
}

func keptFor(kept api.Retention) string {
	switch {
	case kept.Forever:
		return forever
	case kept.Days == 1:
		return "1 day"
	}
	return fmt.Sprintf("%d days", kept.Days)
}

func (a *app) printStorage(stored *api.Storage) {
	command.Table[api.StoredData]{Header: "KIND,ITEMS,SIZE,KEPT", Row: func(kind api.StoredData) []string {
		if kind.Counting {
			return []string{string(kind.Kind), "still counting", "", keptFor(kind.Retention)}
		}
		return []string{string(kind.Kind), strconv.FormatInt(kind.Items, 10), wording.Size(kind.Bytes), keptFor(kind.Retention)}
	}}.Print(a.App, stored.Kinds)
	free := "not known; see AMBIT_DATABASE_DISK"
	if disk := stored.Disk; disk.TotalBytes > 0 {
		free = fmt.Sprintf("%s of %s; new work stops below %s", wording.Size(disk.FreeBytes), wording.Size(disk.TotalBytes), wording.Size(disk.FloorBytes))
	}
	a.Say("")
	a.Fields("Audit log", wording.Size(stored.AuditBytes), "Whole database", wording.Size(stored.DatabaseBytes), "Free space", free)
	a.warnOf(&api.Quotas{LowDisk: stored.Disk.Low})
}
