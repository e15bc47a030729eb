package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) siteCommand() *cobra.Command {
	return command.Group("site", "Manage the websites on which an agent may be offered a task grant",
		command.New("list", "Show your website list", func(ctx context.Context, _ []string) error {
			return perform(ctx, a, api.GetSites, api.Empty{}, a.printSites)
		}),
		command.New("add ADDRESS...", "Add the site and first path segment of a page's address", func(ctx context.Context, args []string) error {
			return a.editSites(ctx, args, func(list []api.Site, entry api.Site) ([]api.Site, error) {
				if slices.Contains(list, entry) {
					return list, nil
				}
				return append(list, entry), nil
			})
		}),
		command.New("remove ADDRESS...", "Remove entries, which ends their task grants at once", func(ctx context.Context, args []string) error {
			return a.editSites(ctx, args, func(list []api.Site, entry api.Site) ([]api.Site, error) {
				at := slices.Index(list, entry)
				if at < 0 {
					return nil, fmt.Errorf("%s is not on your list, so nothing was removed; see `ambit site list`", entry)
				}
				return slices.Delete(list, at, at+1), nil
			})
		}),
	)
}

// editSites applies an edit for each address and saves the list. If another
// client saved the list meanwhile, it starts again from that client's list.
func (a *app) editSites(ctx context.Context, addresses []string, edit func([]api.Site, api.Site) ([]api.Site, error)) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		list, err := call(ctx, a, api.GetSites, api.Empty{})
		if err != nil {
			return err
		}
		for _, address := range addresses {
			origin, prefix, err := weburl.SplitPage(address)
			if err != nil {
				return fmt.Errorf("an address is %w", err)
			}
			if list.Scopes, err = edit(list.Scopes, api.Site{Origin: origin, PathPrefix: prefix}); err != nil {
				return err
			}
		}
		err = perform(ctx, a, api.PutSites, *list, a.printSites)
		if !errors.Is(err, api.Conflict) || attempt == attempts {
			return err
		}
	}
}

func (a *app) printSites(list *api.SiteList) {
	if len(list.Scopes) == 0 {
		a.Note("Your website list is empty, so every action asks. `ambit site add https://erp.example.com/stock` adds an entry.")
	}
	for _, entry := range list.Scopes {
		a.Say("%s", entry)
	}
}
