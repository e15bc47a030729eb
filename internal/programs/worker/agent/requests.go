package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// Requests that the gate has stopped become the next part of the action that caused them, with a card
// of their own. Those that no action caused get an action for themselves. The worker sends or drops
// them as soon as the employee answers, whether or not the agent is waiting, because pages time out.

// answerInterval is how often Ambit is asked about the cards of stopped requests.
const answerInterval = 500 * time.Millisecond

// maxKinds is the bound of api.GateFacts.
const maxKinds = 100

var errNotApproved = errors.New("the employee did not approve it")

// adoptRequests makes the stopped requests the action's next part, and reports whether there are any.
func (a *agent) adoptRequests(act *action, causedOnly bool) bool {
	var requests []*browser.GatedRequest
	for _, request := range a.Tab.TakeStopped(causedOnly) {
		if err := a.checkSite(request.From, request.URL); err != nil {
			a.Tab.Drop([]*browser.GatedRequest{request}, err)
			act.result.Notices = append(act.result.Notices, "A request was not sent: "+err.Error()+".")
		} else {
			requests = append(requests, request)
		}
	}
	if len(requests) == 0 {
		return false
	}
	a.adopt(act, a.planRequests(requests))
	if !slices.Contains(a.holding, act) {
		a.holding = append(a.holding, act)
	}
	return true
}

func (a *agent) planRequests(requests []*browser.GatedRequest) *plan {
	last := a.Tab.Shown(requests[len(requests)-1])
	return &plan{
		requests: requests,
		facts: api.ActionFacts{
			Action: api.BrowserAction{Kind: api.ActionSendRequest, Method: cut(last.Method, maxMethodLength), URL: cut(last.URL, maxAddressLength)},
			Page:   pageFacts(browser.Page{URL: a.Tab.Address()}),
		},
		run: func(ctx context.Context, permit browser.Permit) error { return a.Tab.Send(ctx, requests, permit) },
	}
}

// kindsOf returns the kinds of some requests, or none unless each has one.
func kindsOf(requests []*browser.GatedRequest) (all []api.RequestKind) {
	for _, request := range requests {
		kinds := app.Kinds(request.Request)
		if len(kinds) == 0 || len(request.Method) > maxMethodLength {
			return nil
		}
		for _, kind := range kinds {
			if !slices.Contains(all, kind) {
				all = append(all, kind)
			}
		}
	}
	if len(all) > maxKinds {
		return nil
	}
	return all
}

// attend raises a card for requests that the page has made by itself, and follows up those that have one.
// An error that does not end the task leaves them waiting, until the next time.
func (a *agent) attend(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, api.AgentActionTimeout, errPageSilent)
	defer cancel()
	if unprompted := (&action{unprompted: true}); a.adoptRequests(unprompted, false) {
		a.register("", unprompted)
		a.notices = append(a.notices[max(0, len(a.notices)-api.MaxPageNotices+1):], fmt.Sprintf(
			"The page wants to send a write request by itself, which the employee must answer. await_approval with action_id %q tells what became of it.",
			unprompted.result.ActionID))
	}
	var failures error
	for _, act := range slices.Clone(a.holding) {
		if act.holdsRequests() {
			failures = errors.Join(failures, a.followUp(ctx, act))
		}
	}
	a.holding = slices.DeleteFunc(a.holding, func(act *action) bool { return !act.holdsRequests() })
	return failures
}

func (act *action) holdsRequests() bool { return act.plan != nil && act.plan.requests != nil }

// followUp goes on with an action whose requests wait, unless its card is still unanswered.
func (a *agent) followUp(ctx context.Context, act *action) error {
	if act.carded && a.Tab.AnyWaits(act.plan.requests) {
		// This does not check who is signed in, which would load the identity page again and again.
		decision, err := link.Call(ctx, a.Link, api.WorkerAuthorize, a.request(act))
		if err != nil || decision.Decision == api.ActionAsk {
			return err
		}
	}
	return a.advance(ctx, act, act.carded)
}

// undecided deals with an error in asking about requests. The agent's own part has
// run by then, so it must not be told that nothing was done.
func (a *agent) undecided(act *action, err error) error {
	switch {
	case errors.Is(err, api.Unavailable):
		act.result.Detail = "The page's request is held, and Ambit has not yet answered."
		return nil
	case !act.carded && api.AsError(err) != nil && !link.TakenAway(err):
		a.Tab.Drop(act.plan.requests, err)
		act.end(api.AgentFailed, "The page's request was not sent, because it could get no card. "+link.Sentence(err))
		return nil
	}
	return err
}

// withdraw ends an action whose page has given up all its requests, and takes its card away.
func (a *agent) withdraw(ctx context.Context, act *action) {
	if act.carded {
		request := a.request(act)
		request.Withdraw = true
		_, _ = link.Call(ctx, a.Link, api.WorkerAuthorize, request) // A card that is left sends nothing.
	}
	act.conclude(browser.ErrGivenUp)
}

// explainFreeze tells the agent which action to await, when a stopped request keeps the page from answering.
func (a *agent) explainFreeze(ctx context.Context) error {
	if err := a.attend(ctx); err != nil {
		return err
	}
	if len(a.holding) == 0 {
		return api.PageFailed.Errorf("the page waited for a request for a moment; try again")
	}
	id := a.holding[len(a.holding)-1].result.ActionID
	return api.RequestHeld.Errorf("the page waits to send a request, which the employee must answer: await the approval of action_id %q", id).With("action_id", id)
}

// checkSite refuses a write on a site where nobody knows who is signed in. A checked page may
// call its API elsewhere, and a sign-on page may post its answer to a checked site.
func (a *agent) checkSite(from, address string) error {
	to, _ := weburl.Origin(address)
	if a.Covers(from) || a.Covers(to) || !slices.Contains(a.Task.Origins, to) && !slices.Contains(a.Task.Origins, from) {
		return nil
	}
	return fmt.Errorf("nobody has checked who is signed in to %s; an administrator must describe it as an app", to)
}

// allowWrite is asked, on another goroutine, just before each write request leaves.
func (a *agent) allowWrite(ctx context.Context, write browser.Write) error {
	if err := a.checkSite(write.From, write.URL); err != nil || !write.Consented {
		return err
	}
	return a.announce(ctx)
}

// announce has Ambit store that the present action writes, unless it has. From then on the run is never retried.
func (a *agent) announce(ctx context.Context) error {
	step := a.unannounced.Load()
	if step == 0 {
		return nil
	}
	_, err := link.Call(ctx, a.Link, api.WorkerStep, api.StepRequest{Lease: a.Lease, TaskID: a.Task.ID, Step: int(step)})
	if err == nil {
		a.unannounced.CompareAndSwap(step, 0)
	}
	return err
}
