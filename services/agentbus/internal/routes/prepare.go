package routes

import (
	"context"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Preparer turns requests for one route into values and steps.
type Preparer struct {
	*Saved
	// Locale is how the organization writes numbers and dates.
	Locale notation.Locale
	sites  map[string]*api.App
}

// Preparer reads what a route's numbers and dates depend on, once for any number of requests. For a route with neither it reads nothing.
func (c *Catalog) Preparer(ctx context.Context, r *Saved) (Preparer, error) {
	p := Preparer{Saved: r}
	if !r.UsesLocale() {
		return p, nil
	}
	settings, err := bus.Call(ctx, c.env.Bus, internalapi.ReadSettings, bus.From{}, api.Empty{})
	if err != nil {
		return p, err
	}
	// English is the default language everywhere, so only another one says how people write.
	if settings.Locale == "" && settings.Language != "en" {
		settings.Locale = settings.Language
	}
	if p.Locale, err = notation.ParseLocale(settings.Locale); err != nil {
		return p, err
	}
	p.sites, err = c.Apps(ctx)
	return p, err
}

// Prepare checks a request's values and fills in the steps. Its errors are *route.FieldError.
func (p Preparer) Prepare(message route.Message, given api.Params) (route.Values, []api.Step, error) {
	values, err := p.Bind(message, given, p.Locale)
	if err != nil {
		return values, nil, err
	}
	steps, err := p.Fill(values, p.sites)
	return values, steps, err
}
