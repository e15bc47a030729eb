package clientcmd

import (
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// commandOnID makes a command whose first argument is an id.
func commandOnID(use, short string, run func(ctx context.Context, id uuid.UUID, rest []string) error) *cobra.Command {
	return command.New(use, short, func(ctx context.Context, args []string) error {
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		return run(ctx, id, args[1:])
	})
}

// parseID reads an argument that must be an id.
func parseID(text string) (uuid.UUID, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return id, command.Usagef("%q is not an id", text)
	}
	return id, nil
}

// idByName returns idOrName if it is an id. Otherwise exactly one item of the list must have that name.
func idByName[Item any](ctx context.Context, a *app, list api.Op[api.Page, api.List[Item]], noun, idOrName string,
	identify func(Item) (uuid.UUID, string),
) (uuid.UUID, error) {
	if id, err := parseID(idOrName); err == nil {
		return id, nil
	}
	items, err := everyItem(ctx, a, list, api.Page{Limit: api.MaxPageSize})
	if err != nil {
		return uuid.Nil, err
	}
	var found []uuid.UUID
	for _, item := range items {
		if id, name := identify(item); name == idOrName {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return uuid.Nil, api.NotFound.Errorf("no %s is named %q", noun, idOrName)
	case 1:
		return found[0], nil
	}
	return uuid.Nil, command.Usagef("%d %ss are named %q: give the id", len(found), noun, idOrName)
}
