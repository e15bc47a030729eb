package console_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"net/http"
	"net/url"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// holdRequest raises a request's card in a running task. extra is appended to each text from the page.
func (w *laptop) holdRequest(task uuid.UUID, operation, extra string) uuid.UUID {
	var picture bytes.Buffer
	_ = jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 320, 120)), nil)
	request := api.HeldRequest{Method: "POST", URL: erp + "/rpc", Fields: []api.CardValue{
		{Name: "method", Value: operation}, {Name: "qty" + extra, Value: "4000" + extra, Changed: true}, {Name: "csrf", Secret: true},
	}}
	next := click("Next" + extra)
	kind := api.RequestKind{Method: "POST", Origin: erp, Key: operation, Rule: api.RequestRule{Path: "/rpc$", Field: "method" + extra, Pattern: operation}}
	return send(w, api.WorkerAuthorize, api.WorkerActionRequest{
		StepRequest: api.StepRequest{Lease: w.lease, TaskID: task},
		Question: api.WorkerQuestion{ID: operation, Gate: &api.GateFacts{Kinds: []api.RequestKind{kind}}, ActionFacts: api.ActionFacts{
			Action: api.BrowserAction{Kind: api.ActionSendRequest, Method: request.Method, URL: request.URL}, Page: next.Page,
		}},
		Card: &api.WorkerCard{Screenshot: picture.Bytes(), CardContext: api.CardContext{
			Row:      "Bolt M2 | Leeds" + extra,
			Values:   []api.CardValue{{Name: "Quantity" + extra, Value: "4000", Was: "40" + extra, Changed: true}},
			Cause:    &api.CardCause{Action: next.Action, Element: next.Element},
			Requests: []api.HeldRequest{request, request},
		}},
	}).Approval.ID
}

// holdRequests takes the next task, an agent's, and leaves it with a suggested rule and a card.
func (w *laptop) holdRequests(person *ambittest.Person, extra string) {
	task := send(w, api.WorkerClaim, api.ClaimRequest{Lease: w.lease, WaitSeconds: 10}).Task.ID
	ambittest.Call(w.t, person.Client, api.ResolveApproval, api.ApprovalResolution{
		ID: w.holdRequest(task, "search", extra), Decision: api.ApproveForTask, SuggestRules: true,
	})
	w.holdRequest(task, "write", extra)
}

func TestARequestsCardLeadsToARule(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "research", RouteDefinition: api.RouteDefinition{
		Title: "Research", Kind: api.RouteAgent, Origins: []string{erp}, Match: []string{"^research "},
	}})
	o.grant(o.mia, "research")
	laptop := o.worker(o.mia)
	task := o.queue(o.mia, "research bolts, order 40")
	send(laptop, api.WorkerClaim, api.ClaimRequest{Lease: laptop.lease, WaitSeconds: 10})
	card := laptop.holdRequest(task, "search", "")
	mia := o.mia.Client.Token
	contains(t, o.fetch(mia, "/inbox", nil).body,
		"research bolts, order 40", "Bolt M2 | Leeds", "<q>4000</q>", "Changed by the agent", "/v1/approvals/"+card.String()+"/screenshot", "POST /rpc method=search")
	equal(t, o.fetch(mia, "/approvals/"+card.String(), url.Values{"decision": {"suggest"}}).status, http.StatusOK)

	o.saveApp("erp", "Harbour ERP", erp)
	suggested := ambittest.Call(t, o.Admin.Client, api.ListSuggestedRules, api.Page{}).Items[0]
	contains(t, o.fetch(o.Admin.Client.Token, "/apps", nil).body, "Add to Harbour ERP")
	equal(t, o.fetch(o.Admin.Client.Token, "/suggested-rules/"+suggested.ID.String(), url.Values{"app": {"erp"}}).status, http.StatusOK)
	equal(t, ambittest.Call(t, o.Admin.Client, api.GetApp, api.ByAppKey{Key: "erp"}).Reads[0], suggested.Rule)
	equal(t, len(ambittest.Call(t, o.Admin.Client, api.ListSuggestedRules, api.Page{}).Items), 0)
}
