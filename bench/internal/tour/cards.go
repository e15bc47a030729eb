package tour

import (
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// heldRequest raises a request's card in a running task, and passes its kind on to the administrators.
func (t *Tour) heldRequest(task uuid.UUID) {
	kind := api.RequestKind{Method: "POST", Origin: stock.Origin, Rule: api.RequestRule{Path: "/search$"}, Key: "search"}
	held := api.ActionFacts{Action: api.BrowserAction{Kind: api.ActionSendRequest, Method: kind.Method, URL: stock.Origin + "/search"}, Page: nextPage.Page}
	card := ask(t.with("raises a card"), api.WorkerAuthorize, api.WorkerActionRequest{
		StepRequest: api.StepRequest{Lease: t.worker.Lease, TaskID: task},
		Question:    api.WorkerQuestion{ID: "2", ActionFacts: held, Gate: &api.GateFacts{Kinds: []api.RequestKind{kind}}},
		Card:        &api.WorkerCard{Screenshot: make([]byte, 80<<10)},
	}).Approval
	if t.expect(card != nil, "a card"); t.err != nil {
		return
	}
	call(t, t.employee, api.GetApprovalScreenshot, byID(card.ID))
	call(t.with("suggests a rule"), t.employee, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.ApproveForTask, SuggestRules: true})
	suggested := first(t, call(t, t.admin, api.ListSuggestedRules, api.Page{}).Items)
	call(t, t.admin, api.DeleteSuggestedRule, byID(suggested.ID))
}
