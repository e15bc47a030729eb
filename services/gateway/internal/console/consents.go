package console

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
)

func showConsents(v *visit) error {
	var calls errgroup.Group
	routes := startAll(&calls, v, api.ListRoutes, api.Page{})
	consents := start(&calls, v, api.ListConsents, v.page())
	if err := calls.Wait(); err != nil {
		return err
	}
	sortRoutes(routes.Items)
	return v.show("consents", v.t("Standing consent"), view{
		"Consents": consents.Items, "Pager": v.pager(consents.NextCursor),
		"Playbooks": slices.DeleteFunc(routes.Items, func(route api.Route) bool { return !route.Unattended }),
	})
}

// boundField is a value that the form lets the employee bound.
type boundField struct {
	Name, Label string
	Type        api.ParamType
}

func boundFields(params []api.Param) (fields []boundField) {
	for _, p := range params {
		label := wording.Label(p)
		fields = append(fields, boundField{p.Name, label, p.Type})
		for _, field := range p.Fields {
			fields = append(fields, boundField{p.Name + "." + field.Name, label + " · " + wording.Label(field), field.Type})
		}
	}
	return slices.DeleteFunc(fields, func(field boundField) bool { return field.Type == api.ParamFile })
}

func showNewConsent(v *visit) error {
	var calls errgroup.Group
	saved := start(&calls, v, api.GetRoute, api.ByRouteKey{Key: v.param("key")})
	channels := startAll(&calls, v, api.ListChannels, api.Page{})
	if err := calls.Wait(); err != nil {
		return err
	}
	// Compiling adds the parameters that only a pattern names, which a channel can fill as well.
	compiled, err := route.Compile(*saved)
	if err != nil {
		return err
	}
	params := compiled.Parameters()
	today := time.Now().In(v.zone)
	return v.show("new-consent", v.t("Give standing consent"), view{
		"Route": saved, "Seen": saved.UpdatedAt.Format(time.RFC3339Nano), "Steps": stepRows(saved.Steps, nil),
		"Params": params, "Bounds": boundFields(params), "Channels": channels.Items, "Zone": v.zone.String(),
		"Today": today.Format(time.DateOnly), "Until": today.AddDate(0, 1, 0).Format(time.DateOnly), "MaxTasks": api.MaxConsentTasks,
	})
}

func giveConsent(v *visit) error {
	in := api.NewStandingConsent{ConsentTerms: api.ConsentTerms{Route: v.param("key")}}
	var err error
	if in.MaxTasks, err = v.number("max_tasks"); err != nil {
		return err
	}
	if in.RouteUpdatedAt, err = time.Parse(time.RFC3339Nano, v.field("seen")); err != nil {
		return api.InvalidRequest
	}
	lastDay, err := time.ParseInLocation(time.DateOnly, v.field("expires_at"), v.zone)
	if err != nil {
		return v.mistake("expires_at", v.t("Choose the last day."))
	}
	in.ExpiresAt = lastDay.AddDate(0, 0, 1)
	if channel, err := uuid.Parse(v.field("channel_id")); err == nil {
		in.ChannelID = &channel
		in.Bounds = v.bounds()
	} else if in.Schedule, err = v.schedule(); err != nil {
		return err
	}
	consent, err := call(v, api.GiveConsent, in)
	if err != nil {
		return err
	}
	return v.doneAt(nil, "/consents/"+consent.ID.String(), v.t("It is in force. You can revoke it here at any time."))
}

func (v *visit) bounds() map[string]api.Bound {
	bounds := map[string]api.Bound{}
	for _, name := range v.r.PostForm["bounded"] {
		// People list the values that they allow, one to a line. The API takes a pattern.
		var allowed []string
		for line := range strings.Lines(v.field("allowed." + name)) {
			if value := route.Plain(line); value != "" {
				allowed = append(allowed, regexp.QuoteMeta(value))
			}
		}
		bound := api.Bound{Pattern: strings.Join(allowed, "|")}
		if limit := v.field("min." + name); limit != "" {
			bound.Min = limit
		}
		if limit := v.field("max." + name); limit != "" {
			bound.Max = limit
		}
		if bound != (api.Bound{}) {
			bounds[name] = bound
		}
	}
	return bounds
}

func (v *visit) schedule() (*api.Schedule, error) {
	schedule := &api.Schedule{Cron: v.field("schedule.cron"), TimeZone: v.field("schedule.time_zone"), Params: api.Params{}}
	if schedule.Cron == "" {
		at, err := time.Parse("15:04", v.field("time"))
		if err != nil {
			return nil, v.mistake("time", v.t("Choose a time of day."))
		}
		schedule.Cron = fmt.Sprintf("%d %d %s", at.Minute(), at.Hour(), v.field("days"))
	}
	for _, name := range v.r.PostForm["params"] {
		if value := v.field("schedule.params." + name); value != "" {
			schedule.Params[name] = value
		}
	}
	return schedule, nil
}

func showConsent(v *visit) error {
	var calls errgroup.Group
	consent := start(&calls, v, api.GetConsent, api.ByID{ID: v.id()})
	tasks := start(&calls, v, api.ListConsentTasks, api.ConsentPage{ID: v.id(), Page: v.page()})
	if err := calls.Wait(); err != nil {
		return err
	}
	slices.Reverse(consent.Missed)
	return v.show("consent", consent.RouteTitle, view{"Consent": consent, "Tasks": tasks.Items, "Pager": v.pager(tasks.NextCursor)})
}

func revokeConsent(v *visit) error {
	_, err := call(v, api.RevokeConsent, api.ByID{ID: v.id()})
	return v.done(err, v.t("Revoked. You are asked each time again."))
}
