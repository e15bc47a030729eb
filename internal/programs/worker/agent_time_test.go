//go:build full

package worker_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAnActionThatOutlastsItsCallIsCollectedAndNotLost(t *testing.T) {
	a := newAgent(t).enter()
	var orders atomic.Int32
	answerSite := make(chan struct{})
	a.pages.Store(home+"/stock/order", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		orders.Add(1)
		select {
		case <-answerSite:
		case <-r.Context().Done():
		}
	}))
	a.visit(`<button onclick="fetch('/stock/order', {method: 'POST'})">Place order</button>`)
	request := api.ClickRequest{AgentAction: api.AgentAction{AgentTask: a.task}, Ref: a.ref("Place order")}
	// The employee answers so late that the site is still busy when the call must end.
	late := time.After(api.MaxApprovalWait - 5*time.Second)
	results := make(chan *api.AgentResult)
	go func() {
		result, err := client.Call(t.Context(), a.channel, api.ClickElement, request)
		if err != nil {
			result = &api.AgentResult{Detail: err.Error()}
		}
		results <- result
	}()
	card := a.pendingCard()
	<-late
	a.resolve(card.ID, api.ApproveOnce, "")
	pending := a.want(api.AgentPending, <-results)
	close(answerSite)
	a.want(api.AgentDone, ambittest.Call(t, a.channel, api.AwaitApproval, api.AwaitRequest{AgentTask: a.task, ActionID: pending.ActionID}))
	if orders.Load() != 1 {
		t.Errorf("the site got %d orders", orders.Load())
	}
}
