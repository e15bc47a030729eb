package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

const spenders = 4

var stockSite = api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}

// grantRound is the life of one grant, from just after it was accepted.
type grantRound struct {
	grant    uuid.UUID
	revision int64

	mu      sync.Mutex
	history []porcupine.Operation
}

// record runs one call, with all its repeats, as one operation of the history.
func (r *grantRound) record(do func() grantCall) grantCall {
	began := time.Since(runStart)
	made := do()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = append(r.history, porcupine.Operation{Input: made, Call: int64(began), Return: int64(time.Since(runStart))})
	return made
}

// runStart is what the history's times are measured from, on the monotonic clock.
var runStart = time.Now()

func stockClick(session, action string) api.ActionRequest {
	return api.ActionRequest{SessionID: session, ActionID: action, ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: stockSite.String() + "/7", Lang: "en"},
		Element: &api.BrowserElement{Role: "button", Labels: []string{"Next"}},
	}}
}

// spendGrant has several clients spend one grant until it is used up, or until its employee takes it away.
func (w *workload) spendGrant(e *employee, random *rand.Rand, n int) {
	session := fmt.Sprintf("session-%d", n)
	list := must(w.caller, e.token, api.GetSites, api.Empty{})
	if len(list.Scopes) == 0 {
		list = must(w.caller, e.token, api.PutSites, api.SiteList{Revision: list.Revision, Scopes: []api.Site{stockSite}})
	}
	agent := must(w.caller, e.token, api.CreateToken, api.NewToken{Name: session, Permissions: []api.Permission{api.BrowserActionRequest}})
	first := must(w.caller, agent.Token, api.AuthorizeAction, stockClick(session, "first"))
	if first.Decision != api.ActionAsk {
		w.violate("an action with no grant got %s", first.Decision)
		return
	}
	card := must(w.caller, e.token, api.ResolveApproval, api.ApprovalResolution{ID: first.Approval.ID, Decision: api.ApproveForTask, TaskGrant: &stockSite})
	round := &grantRound{grant: *card.TaskGrantID, revision: list.Revision}

	revokeToken := func() grantCall {
		if _, repeated, err := call(w.caller, e.token, api.RevokeToken, api.ByID{ID: agent.ID}); err != nil && !repeated {
			w.violate("a token could not be revoked: %v", err)
		}
		return grantCall{kind: revoked}
	}
	var spending sync.WaitGroup
	for spender := range spenders {
		spending.Go(func() {
			// The bound is for a server that never stops allowing.
			for i := 0; i <= api.MaxGrantActions; i++ {
				action := stockClick(session, fmt.Sprintf("%d.%d", spender, i))
				if round.record(func() grantCall { return w.spend(agent.Token, action) }).kind != allowed {
					return
				}
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
	// Take away the site, the grant or the token; or nothing, so that the budget runs out.
	switch random.IntN(4) {
	case 0:
		for _, scopes := range [][]api.Site{{}, {stockSite}} {
			round.record(func() grantCall {
				list = must(w.caller, e.token, api.PutSites, api.SiteList{Revision: list.Revision, Scopes: scopes})
				return grantCall{kind: edited, revision: list.Revision, listed: len(list.Scopes) > 0}
			})
		}
	case 1:
		round.record(func() grantCall {
			must(w.caller, e.token, api.RevokeTaskGrant, api.ByID{ID: round.grant})
			return grantCall{kind: revoked}
		})
	case 2:
		round.record(revokeToken)
		revokeToken = nil
	}
	spending.Wait()
	round.record(func() grantCall { return w.spend(agent.Token, stockClick(session, "last")) })
	e.rounds = append(e.rounds, round)
	if revokeToken != nil {
		revokeToken()
	}
	// An employee may have only so many cards pending.
	for _, card := range listAll(w.caller, e.token, api.ListApprovals, api.ApprovalQuery{Status: string(api.ApprovalPending)}) {
		_, _, _ = call(w.caller, e.token, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.DenyAction})
	}
}

func (w *workload) spend(token string, action api.ActionRequest) grantCall {
	decision, repeated, err := call(w.caller, token, api.AuthorizeAction, action)
	switch {
	case err != nil && !errors.Is(err, api.Unauthenticated):
		w.violate("an action was refused: %v", err)
	case err == nil && decision.Decision == api.ActionAllow:
		return grantCall{kind: allowed}
	}
	if repeated && (err != nil || decision.Decision == api.ActionDeny) {
		return grantCall{kind: doubtful}
	}
	return grantCall{kind: refused}
}
