package clientcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	apprules "github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) appCommand() *cobra.Command {
	return command.Group("app", "Describe the sites that tasks run on",
		applyCommand(a, definitions[api.App]{
			noun:  "app",
			read:  a.readApp,
			keyOf: func(site api.App) string { return site.Key },
			save: func(ctx context.Context, site api.App) (*api.App, error) {
				return call(ctx, a, api.SaveApp, api.AppChange{Key: site.Key, AppDefinition: site.AppDefinition})
			},
		}),
		listCommand(a, "list", "List the apps", api.ListApps, nil, command.Table[api.App]{
			Header: "KEY,TITLE,ORIGINS,IDENTITY PAGE",
			Empty:  "There is no app. `ambit app apply FILE` adds one.",
			Row: func(site api.App) []string {
				return []string{site.Key, site.Title, command.Commas(site.Origins), identityCell(site)}
			},
		}),
		command.New("show KEY", "Show an app; with --json, as a file that apply reads", func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.GetApp, api.ByAppKey{Key: args[0]}, a.printApp)
		}),
		a.appDelete(),
		a.appSuggestions(),
		a.appDismiss(),
	)
}

func (a *app) readApp(file, key string) (site api.App, err error) {
	if file == "-" {
		site, err = document.Read[api.App](a.In)
	} else {
		site, err = document.ReadFile[api.App](file)
		site.Key = cmp.Or(site.Key, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	}
	if err != nil {
		return site, err
	}
	site.Key = cmp.Or(key, site.Key)
	checked, err := apprules.Compile(site)
	if err != nil {
		// Not wrapped: --json would print only the refusal, without the name of the file.
		return site, fmt.Errorf("%s: %s", file, api.AsError(err).Detail)
	}
	return checked.App, nil
}

func (a *app) appDelete() *cobra.Command {
	var yes bool
	cmd := command.New("delete KEY", "Delete an app, and the employees' accounts there", func(ctx context.Context, args []string) error {
		agreed, err := a.Confirm(ctx, yes, "Delete this app, and every employee's account in it?")
		if err != nil {
			return err
		}
		if !agreed {
			return errors.New("nothing was changed")
		}
		return perform(ctx, a, api.DeleteApp, api.ByAppKey{Key: args[0]}, says[api.Empty](a, "Deleted app %s.", args[0]))
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func identityCell(site api.App) string {
	switch {
	case site.Problem != "":
		return "(out of service)"
	case site.Identity.None:
		return "(no sign-in)"
	}
	return site.Identity.URL
}

func (a *app) printApp(site *api.App) {
	pairs := []string{
		"Key", site.Key,
		"Title", site.Title,
		"Origins", command.Commas(site.Origins),
		"Identity page", identityCell(*site),
		"Selector", site.Identity.Selector,
		"Pattern", site.Identity.Pattern,
	}
	if site.TaskGrants {
		pairs = append(pairs, "Task grants", "offered")
	}
	pairs = append(pairs, "Ordinary", strings.Join(site.Ordinary, ", "))
	for _, rule := range site.Reads {
		pairs = append(pairs, "Reads", describeRequestRule(rule))
	}
	for _, rule := range site.Writes {
		pairs = append(pairs, "Writes", describeRequestRule(rule))
	}
	a.Fields(append(pairs, "Out of service", site.Problem)...)
}

func describeRequestRule(rule api.RequestRule) string {
	switch {
	case rule.Field == "":
		return rule.Path
	case rule.Pattern == "":
		return fmt.Sprintf("%s with %s", rule.Path, rule.Field)
	}
	return fmt.Sprintf("%s where %s matches %s", rule.Path, rule.Field, rule.Pattern)
}
