package e2e

import (
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// addUnaskedWork gives the employee a batch and a standing consent. They have a route and
// a site of their own, because the walks change the others, which would rightly end the consent.
func (h *holdings) addUnaskedWork(t *testing.T, s *ambittest.Stack) {
	const key, origin = "remind", "https://reminders.example.com"
	ambittest.Call(t, s.Admin.Client, api.SaveRoute, api.RouteChange{Key: key, RouteDefinition: api.RouteDefinition{
		Title: "Send a reminder", Kind: api.RoutePlaybook, Unattended: true, Origins: []string{origin}, Params: []api.Param{{Name: "customer"}},
		Steps: []api.Step{{Do: api.StepNavigate, URL: origin + "/{{customer}}"}},
	}})
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: h.ID, Key: key})
	h.batchID = ambittest.Call(t, h.Client, api.CreateBatch, api.NewBatch{Route: key, Body: []byte("customer\n" + h.private)}).ID
	h.consentID = ambittest.Call(t, h.Client, api.GiveConsent, api.NewStandingConsent{ConsentTerms: api.ConsentTerms{
		Route: key, ChannelID: &h.channelID, Bounds: map[string]api.Bound{"customer": {Pattern: h.private}}, MaxTasks: 1, ExpiresAt: time.Now().Add(time.Hour),
	}}).ID
}
