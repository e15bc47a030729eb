package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/baseline"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
)

// fastestSpending is above any rate seen, and tells when the grants might run out within a round.
const fastestSpending = 40_000

var stockPages = api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}

var labels = []string{"Next page", "Show details", "Sort by name", "Weiter", "Expand row", "Previous"}

// click is the body of the n-th action, after the given first fields.
func click(first string, n int) []byte {
	return fmt.Appendf(nil, `{%s,"action_id":"a%d","action":{"kind":"click"},"page":{"url":"https://erp.example.com/stock/items/%d?view=list","title":"Stock"},`+
		`"element":{"role":"button","labels":["%s"]}}`, first, n, n%5000, labels[n%len(labels)])
}

func (b *bench) spend(ctx context.Context, ambit *deployment.Deployment) error {
	return b.eachWay(ctx, ambit, func(deployments []*deployment.Deployment) error {
		var systems []*system
		for _, d := range deployments {
			s, err := b.spendingOn(ctx, d)
			if err != nil {
				return err
			}
			systems = append(systems, s)
		}
		if b.peers {
			bare, db, stop, err := startBaseline(ctx, ambit, "Bare five-step transaction", baseline.SpendRole, "bare")
			if err != nil {
				return err
			}
			defer stop()
			var sent atomic.Int64
			bare.request = func(conn *load.Conn) error {
				n := int(sent.Add(1))
				return conn.Expect("/", "", click(fmt.Sprint(`"budget":`, n%baseline.Budgets), n), http.StatusOK, `"allow"`)
			}
			bare.settle = func(ctx context.Context, acknowledged int) (time.Time, error) {
				return time.Time{}, expectCount(ctx, db, `select sum(used) from budgets`, acknowledged)
			}
			bare.target = 2.5
			systems = append(systems, bare)
		}
		return b.compare(ctx, fmt.Sprintf("Spending a grant, across %d employees", b.scaled(baseline.Budgets)), systems)
	})
}

// spender is every employee's agent. They take turns, each under its own grant.
type spender struct {
	d       *deployment.Deployment
	agents  []*client.Client
	headers []string
	// sessions counts how often every agent has been given a new grant.
	sessions int
	// sent counts the actions since the last time.
	sent atomic.Int64
}

func (b *bench) spendingOn(ctx context.Context, d *deployment.Deployment) (*system, error) {
	employees := b.scaled(baseline.Budgets)
	if err := d.Hire(ctx, employees); err != nil {
		return nil, err
	}
	s := &spender{d: d, agents: make([]*client.Client, employees), headers: make([]string, employees)}
	err := load.Each(ctx, employees, 16, func(n int) error {
		_, listErr := client.Call(ctx, d.Employee(n), api.PutSites, api.SiteList{Scopes: []api.Site{stockPages}})
		token, err := client.Call(ctx, d.Employee(n), api.CreateToken, api.NewToken{Name: "agent", Permissions: []api.Permission{api.BrowserActionRequest}})
		if err == nil {
			s.agents[n] = d.Client(token.Token)
			s.headers[n] = load.Bearer(token.Token)
		}
		return errors.Join(listErr, err)
	})
	return &system{
		name: d.Name, address: d.Address, processes: d.Processes, request: s.spend, settle: s.settle,
		prepare: func(ctx context.Context) error {
			if left := int64(employees*api.MaxGrantActions) - s.sent.Load(); s.sessions > 0 && float64(left) > fastestSpending*b.round.Seconds() {
				return nil
			}
			s.sessions++
			s.sent.Store(0)
			return load.Each(ctx, employees, 16, func(n int) error { return s.grant(ctx, n) })
		},
	}, err
}

// grant has employee n accept a task grant for a new session.
func (s *spender) grant(ctx context.Context, n int) error {
	first := api.ActionRequest{SessionID: fmt.Sprint(s.sessions), ActionID: "first", ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionScroll}, Page: api.BrowserPage{URL: stockPages.Origin + stockPages.PathPrefix},
	}}
	asked, err := client.Call(ctx, s.agents[n], api.AuthorizeAction, first)
	if err != nil {
		return err
	}
	if asked.Approval == nil {
		return fmt.Errorf("the first action was answered %s, without a card", asked.Decision)
	}
	_, resolveErr := client.Call(ctx, s.d.Employee(n), api.ResolveApproval, api.ApprovalResolution{ID: asked.Approval.ID, Decision: api.ApproveForTask, TaskGrant: &stockPages})
	_, err = client.Call(ctx, s.agents[n], api.AuthorizeAction, first)
	return errors.Join(resolveErr, err)
}

func (s *spender) spend(conn *load.Conn) error {
	n := int(s.sent.Add(1))
	return conn.Expect(api.AuthorizeAction.Path, s.headers[n%len(s.headers)], click(fmt.Sprintf(`"session_id":"%d"`, s.sessions), n),
		http.StatusOK, `"decision":"allow","via":"task_grant"`)
}

// settle counts the time until the last audit event has reached JetStream.
func (s *spender) settle(ctx context.Context, acknowledged int) (time.Time, error) {
	err := awaitNone(ctx, s.d.DB, `select from browser_grants.audit_outbox`)
	relayed := time.Now()
	return relayed, errors.Join(err,
		expectCount(ctx, s.d.DB, `select sum(actions_used) from browser_grants.task_grants`, acknowledged),
		// The action on each grant's card is audited too, and is free.
		expectCount(ctx, s.d.DB, `select count(*) from browser_grants.audit_events where type = 'browser.action.authorized'`, acknowledged+s.sessions*len(s.agents)))
}
