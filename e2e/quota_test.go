package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func quotaOf(t *testing.T, c *client.Client, name string) api.Quota {
	t.Helper()
	quotas := ambittest.Call(t, c, api.GetQuotas, api.Empty{}).Items
	return quotas[slices.IndexFunc(quotas, func(quota api.Quota) bool { return quota.Name == name })]
}

func TestQuotas(t *testing.T) {
	s := ambittest.Start(t, func(c *config.Config) {
		c.TodoQuotaMiB = 1
		c.CardQuotaMiB = 1
	})
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	other := equip(t, s, s.Employee("other"))
	large := func(h *holdings, n int) api.Delivery {
		return api.Delivery{Hook: h.hook, Header: http.Header{"Idempotency-Key": {fmt.Sprint(n)}}, Body: fmt.Appendf(nil, `"%s"`, strings.Repeat("x", 300_000))}
	}
	expect := func(t *testing.T, h *holdings, n int, want string) *api.DeliveryReceipt {
		t.Helper()
		receipt := ambittest.Call(t, s.Client(""), api.Deliver, large(h, n))
		if receipt.Outcome != want {
			t.Fatalf("delivery %d was %s, want %s", n, receipt.Outcome, want)
		}
		return receipt
	}

	t.Run("a delivery past the quota waits until there is room", func(t *testing.T) {
		for n := range 3 {
			if quotaOf(t, owner.Client, api.QuotaTodos).Near() {
				t.Errorf("the owner is warned after %d deliveries", n)
			}
			expect(t, owner, n, api.DeliveryQueued)
		}
		if !quotaOf(t, owner.Client, api.QuotaTodos).Near() {
			t.Error("the owner is not warned")
		}
		expect(t, owner, 3, api.DeliveryQuarantined)
		expect(t, owner, 0, api.DeliveryQueued) // A repeat is still known.
		expect(t, other, 3, api.DeliveryQueued)
		held := ambittest.Call(t, owner.Client, api.ListQuarantine, api.QuarantineQuery{}).Items[0]
		if waiting := ambittest.Call(t, owner.Client, api.GetQuotas, api.Empty{}).HeldOverQuota; held.Reason != api.HeldOverQuota || waiting != 1 {
			t.Errorf("it is held as %s, and the owner is told of %d", held.Reason, waiting)
		}
		ambittest.Refused(t, api.QuotaExceeded, owner.Client, api.ReleaseDelivery, api.QuarantineRelease{ID: held.ID})

		// The todo that equip claimed is left.
		if gone := ambittest.Call(t, owner.Client, api.DiscardTodos, api.QueueDiscard{Queue: "inbox"}); gone.Discarded != 3 || gone.More {
			t.Errorf("discarded %+v, want 3", gone)
		}
		claimed := ambittest.Call(t, owner.endpoint, api.ClaimTodos, api.TodoClaim{Queue: "inbox", WaitSeconds: 30}).Items
		if len(claimed) != 1 || claimed[0].ID != held.ID || string(claimed[0].Payload) != string(large(owner, 3).Body) {
			t.Fatalf("claimed %d todos, want the one that was held", len(claimed))
		}
		if event := ambittest.Call(t, s.Admin.Client, api.ListAudit, api.AuditQuery{Type: audit.DeliveryReleased.Name}).Items[0]; event.Actor != audit.System {
			t.Errorf("the release is recorded as by %s", event.Actor)
		}
		if pending := ambittest.Call(t, other.Client, api.ListTodos, api.TodoQuery{State: api.TodoPending}).Items; len(pending) != 1 {
			t.Errorf("another owner has %d todos on a queue of that name, want 1", len(pending))
		}
	})

	t.Run("the owner is told of what the quarantine refuses", func(t *testing.T) {
		s.Exec("update scopes.quarantine set size = $1 where owner_id = $2", api.MaxHeldBytes, other.ID)
		expect(t, other, 4, api.DeliveryQueued)
		expect(t, other, 5, api.DeliveryQueued)
		for range 2 {
			ambittest.Refused(t, api.QuarantineFull, s.Client(""), api.Deliver, large(other, 6))
		}
		// equip has noted one already.
		refused := ambittest.Call(t, other.Client, api.GetQuotas, api.Empty{}).Refused
		if len(refused) != 1 || refused[0].WebhookID != other.webhookID || refused[0].Count != 3 || !quotaOf(t, other.Client, api.QuotaQuarantine).Near() {
			t.Errorf("the owner is told of %+v", refused)
		}
	})

	t.Run("cancelled cards count", func(t *testing.T) {
		var err error
		made := 0
		for ; err == nil && made < 100; made++ {
			action := owner.click("1", "Delete")
			action.SessionID = fmt.Sprint("session-", made)
			action.Element.Labels = slices.Repeat([]string{"Delete " + strings.Repeat("x", 4000)}, 8)
			_, err = client.Call(t.Context(), owner.agent, api.AuthorizeAction, action)
			ambittest.Call(t, owner.agent, api.EndBrowserSession, api.BrowserSession{SessionID: action.SessionID})
		}
		if problem := api.AsError(err); problem == nil || problem.Code != api.QuotaExceeded || !quotaOf(t, owner.Client, api.QuotaCards).Near() {
			t.Fatalf("after %d cards: %v", made, err)
		}
		ambittest.Call(t, other.agent, api.AuthorizeAction, other.click("9", "Delete"))
		s.Exec("update browser_grants.approvals set created_at = created_at - interval '25 hours' where owner_id = $1", owner.ID)
		ambittest.Eventually(t, "yesterday's cards no longer count", func() bool { return quotaOf(t, owner.Client, api.QuotaCards).Bytes == 0 })
		ambittest.Call(t, owner.agent, api.AuthorizeAction, owner.click("9", "Delete"))
	})

	t.Run("unmatched messages stop adding to the audit log", func(t *testing.T) {
		for n := range api.FreeDenialRecords + 20 {
			ambittest.Refused(t, api.RouteUnknown, owner.channel, api.SendMessage, api.ChannelMessage{
				TaskRequest: api.TaskRequest{Text: "good morning"}, IdempotencyKey: fmt.Sprint("chat-", n),
			})
		}
		ambittest.Call(t, s.Admin.Client, api.RevokeRoute, api.AccountRoute{ID: owner.ID, Key: routeKey})
		ambittest.Refused(t, api.RouteDenied, owner.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "order for anyone"}})
		if events := ambittest.Value[int](s, "select count(*) from agentbus.audit_events where type = $1", audit.TaskDenied.Name); events != api.FreeDenialRecords+1 {
			t.Errorf("%d refusals are recorded, want the free ones and the route that is not granted", events)
		}
	})
}
