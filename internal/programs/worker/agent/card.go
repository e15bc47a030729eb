package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// describe gathers what the card of an action's present part shows. A page that cannot be read gets a plainer card.
func (a *agent) describe(ctx context.Context, act *action) *api.WorkerCard {
	card := &api.WorkerCard{}
	control := act.plan.element
	if act.plan.dialog != nil || act.plan.requests != nil {
		control = act.control
		card.Cause = act.cause
	}
	scene, err := a.Tab.SceneOf(ctx, control)
	if err != nil {
		scene = act.scene
	}
	if a.Tab.Shows(scene) && a.Tab.Dialog() == nil {
		if picture, err := a.Tab.Picture(ctx, scene); err == nil && len(picture) <= api.MaxCardPictureBytes {
			card.Screenshot = picture
		}
	}
	var fields []browser.FieldValue
	if scene != nil {
		card.Row = app.CardText(scene.Row)
		fields = scene.Values
	}
	if act.scene != nil {
		// The action may have redrawn its row, or removed it.
		card.Row = cmp.Or(app.CardText(act.scene.Row), card.Row)
	}
	for _, request := range act.plan.requests {
		card.Requests = append(card.Requests, markChanges(a.Tab.Shown(request), fields))
	}
	if act.plan.requests != nil {
		// The requests say what is sent. The page adds only its own names for what the agent changed.
		fields = slices.DeleteFunc(slices.Clone(fields), func(field browser.FieldValue) bool { return !field.Changed })
	}
	card.Values = cardValues(fields)
	fit(&card.CardContext)
	return card
}

func cardValues(fields []browser.FieldValue) (values []api.CardValue) {
	for _, changed := range []bool{true, false} {
		for _, field := range fields {
			if field.Changed == changed {
				values = append(values, cardValue(field))
			}
		}
	}
	return firstValues(values, api.MaxCardValues)
}

func cardValue(field browser.FieldValue) api.CardValue {
	value := api.CardValue{Name: app.CardText(field.Name), Changed: field.Changed, Hidden: field.Hidden}
	// The agent cannot type a password, so a field that it has changed is no secret merely by its name.
	value.Secret = field.Secret || !field.Changed && (app.NamesSecret(field.Key) || app.NamesSecret(field.Name))
	if !value.Secret {
		value.Value = app.CardText(field.Value)
		value.Was = app.CardText(field.Was)
	}
	return value
}

// markChanges marks the fields of a request that carry what the agent changed in the page.
func markChanges(request api.HeldRequest, fields []browser.FieldValue) api.HeldRequest {
	request.Method = cut(request.Method, maxMethodLength)
	request.URL = cut(request.URL, maxAddressLength)
	for i, sent := range request.Fields {
		request.Fields[i].Value = app.CardText(sent.Value)
		request.Fields[i].Changed = slices.ContainsFunc(fields, func(field browser.FieldValue) bool {
			if !field.Changed {
				return false
			}
			if slices.ContainsFunc(request.Fields, func(other api.CardValue) bool { return other.Name == field.Key }) {
				return sent.Name == field.Key
			}
			return field.Value != "" && strings.TrimSpace(sent.Value) == field.Value
		})
	}
	return request
}

// firstValues keeps at most this many values, and a last line that counts the rest.
func firstValues(values []api.CardValue, most int) []api.CardValue {
	if len(values) <= most+1 {
		return values
	}
	return append(values[:most:most], api.CardValue{Name: "…", Value: fmt.Sprintf("%d more", len(values)-most)})
}

// fit shortens the lists of values until the card is within its limit. Every request stays listed.
func fit(card *api.CardContext) {
	whole := *card
	for most := api.MaxCardValues / 2; most > 0; most /= 2 {
		if encoded, err := api.Marshal(card); err != nil || len(encoded) <= api.MaxCardBytes {
			return
		}
		card.Values = firstValues(whole.Values, most)
		card.Requests = slices.Clone(whole.Requests)
		for i := range card.Requests {
			card.Requests[i].Fields = firstValues(whole.Requests[i].Fields, most)
		}
	}
}
