package apps

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/agentbus/internal/apps/internal/store"
)

// tellGrants tells browser-grants which origins may be offered for a grant once one app has changed to next.
// It comes before the change commits, so that grants have ended by the time that it returns (promise 1).
// If the commit then fails, no grant is widened, because each action also brings its app's own task_grants.
func (c *Catalog) tellGrants(ctx context.Context, caller *auth.Caller, rows []store.App, next api.App) error {
	list := internalapi.GrantableOrigins{ActorID: caller.Account.ID}
	concerned := next.TaskGrants
	if next.TaskGrants {
		list.Origins = append(list.Origins, next.Origins...)
	}
	for _, row := range rows {
		var stored struct {
			TaskGrants bool `json:"task_grants"`
		}
		switch {
		case json.Unmarshal(row.Definition, &stored) != nil || !stored.TaskGrants:
		case row.Key == next.Key:
			concerned = true
		default:
			list.Origins = append(list.Origins, row.Origins...)
		}
	}
	if !concerned {
		return nil
	}
	_, err := bus.Call(ctx, c.env.Bus, internalapi.SetGrantableOrigins, bus.From{}, list)
	return err
}
