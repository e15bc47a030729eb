package clientcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) settingsCommand() *cobra.Command {
	pause := func(paused bool) func(context.Context, []string) error {
		return func(ctx context.Context, _ []string) error {
			return perform(ctx, a, api.UpdateSettings, api.SettingsChange{Paused: &paused}, a.printSettings)
		}
	}
	var wanted api.Settings
	var set *cobra.Command
	set = command.New("set", "Change the settings", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.UpdateSettings, api.SettingsChange{
			OrganizationName: ifSet(set, "organization-name", &wanted.OrganizationName),
			TimeZone:         ifSet(set, "time-zone", &wanted.TimeZone),
			Language:         ifSet(set, "language", &wanted.Language),
			Locale:           ifSet(set, "locale", &wanted.Locale),
		}, a.printSettings)
	})
	set.Flags().StringVar(&wanted.OrganizationName, "organization-name", "", "shown in the console")
	set.Flags().StringVar(&wanted.TimeZone, "time-zone", "", "an IANA name, such as Asia/Shanghai")
	set.Flags().StringVar(&wanted.Language, "language", "", "en or zh-CN")
	set.Flags().StringVar(&wanted.Locale, "locale", "", "how people write numbers and dates in requests, such as en-GB or de-DE")
	set.MarkFlagsOneRequired("organization-name", "time-zone", "language", "locale")
	completeFlag(set, "language", "en", "zh-CN")

	return command.Group("settings", "Show and change the settings, or pause all browser work",
		command.New("show", "Show the settings", func(ctx context.Context, _ []string) error {
			return perform(ctx, a, api.GetWorkspace, api.Empty{}, a.printSettings)
		}),
		set,
		command.New("pause", "Allow no claim, step or browser action from now on", pause(true)),
		command.New("resume", "Allow browser work again", pause(false)),
	)
}

func (a *app) printSettings(settings *api.Settings) {
	a.Fields("Organization", settings.OrganizationName, "Time zone", settings.TimeZone, "Language", settings.Language,
		"Locale", settings.Locale, "Paused", yesNo(settings.Paused))
}
