package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

const routeKey = "order"

var site = api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}

func saveRoute(t *testing.T, s *ambittest.Stack) {
	ambittest.Call(t, s.Admin.Client, api.SaveRoute, api.RouteChange{Key: routeKey, RouteDefinition: api.RouteDefinition{
		Title: "Create an order", Kind: api.RoutePlaybook, Origins: []string{site.Origin},
		Match: []string{"^order for (?P<customer>.+)$"}, Params: []api.Param{{Name: "customer"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: site.Origin + "/orders/new"},
			{Do: api.StepType, Selector: "#customer", Text: "{{customer}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Create"},
			{Do: api.StepRead, Selector: "#number", As: "number"},
		},
	}})
}

// holdings is an employee with one of everything. All their content contains private.
type holdings struct {
	*ambittest.Person
	private                               string
	personal, agent, channel, endpoint    *client.Client
	workerToken, hook, leaseToken         string
	tokenID, channelID, endpointID        uuid.UUID
	workerID, taskID, approvalID, grantID uuid.UUID
	picturedCardID                        uuid.UUID
	batchID, consentID                    uuid.UUID
	webhookID, todoID, heldID             uuid.UUID
	fileID                                uuid.UUID
}

func equip(t *testing.T, s *ambittest.Stack, person *ambittest.Person) *holdings {
	h := &holdings{Person: person, private: person.Username + "-private-words"}
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: h.ID, Key: routeKey})
	token := ambittest.Call(t, h.Client, api.CreateToken, api.NewToken{Name: "script", Permissions: []api.Permission{
		api.TaskRead, api.TaskWrite, api.ApprovalRead, api.BrowserGrantRead, api.EndpointRead, api.EndpointWrite,
	}})
	h.personal = s.Client(token.Token)
	h.tokenID = token.ID

	h.channelID = ambittest.Call(t, s.Admin.Client, api.CreateChannel, api.NewChannel{Name: "chat of " + h.Username, AccountID: &h.ID}).ID
	h.channel = s.Client(ambittest.Call(t, h.Client, api.MintChannelToken, api.ByID{ID: h.channelID}).Token)
	h.taskID = ambittest.Call(t, h.channel, api.SendMessage, api.ChannelMessage{
		TaskRequest: api.TaskRequest{Text: "order for " + h.private}, IdempotencyKey: "first",
	}).ID
	h.addUnaskedWork(t, s)
	worker := ambittest.Call(t, h.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	h.workerID = worker.ID
	h.workerToken = worker.Token

	h.agent = s.PersonalToken(person, api.BrowserActionRequest, api.ApprovalRead, api.BrowserGrantRead)
	ambittest.Call(t, h.Client, api.PutSites, api.SiteList{Scopes: []api.Site{site}})
	h.approvalID = ambittest.Call(t, h.agent, api.AuthorizeAction, h.click("1", "Next")).Approval.ID
	h.grantID = *ambittest.Call(t, h.Client, api.ResolveApproval, api.ApprovalResolution{ID: h.approvalID, Decision: api.ApproveForTask, TaskGrant: &site}).TaskGrantID
	ambittest.Call(t, h.agent, api.AuthorizeAction, h.click("2", "Next"))
	h.approvalID = ambittest.Call(t, h.agent, api.AuthorizeAction, h.click("3", "Delete")).Approval.ID

	endpoint := ambittest.Call(t, h.Client, api.VendEndpoint, api.NewEndpoint{
		Slug: "lane", ScopeQueues: []string{"inbox"}, WebhookQueues: []string{"inbox"}, WebhookSourceTypes: api.SourceTypes, WebhookMax: 100,
		ScopeVerbs: slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs),
	})
	h.endpoint = s.Client(endpoint.Token)
	h.endpointID = endpoint.ID
	webhook := ambittest.Call(t, h.Client, api.CreateWebhook, api.NewWebhook{Ref: "lane", SourceType: "generic", Queue: "inbox", QueueFromURL: true})
	_, h.hook, _ = strings.Cut(webhook.IngestURL, api.IngestPath)
	h.webhookID = webhook.ID
	delivery := api.Delivery{Hook: h.hook, Header: http.Header{}, Body: []byte(`{"words":"` + h.private + `"}`)}
	ambittest.Call(t, s.Client(""), api.Deliver, delivery)
	delivery.Queue = "elsewhere"
	ambittest.Refused(t, api.NotGranted, s.Client(""), api.Deliver, delivery)
	h.heldID = ambittest.Call(t, h.Client, api.ListQuarantine, api.QuarantineQuery{}).Items[0].ID
	s.Exec("insert into scopes.refused_deliveries (owner_id, webhook_id) values ($1, $2)", h.ID, h.webhookID)
	todo := ambittest.Call(t, h.endpoint, api.ClaimTodos, api.TodoClaim{Queue: "inbox"}).Items[0]
	h.todoID = todo.ID
	h.leaseToken = todo.LeaseToken
	return h
}

func (h *holdings) click(actionID, label string) api.ActionRequest {
	return api.ActionRequest{SessionID: "tab", ActionID: actionID, ActionFacts: api.ActionFacts{
		Action:  api.BrowserAction{Kind: api.ActionClick},
		Page:    api.BrowserPage{URL: site.String() + "/7", Title: h.private, Lang: "en"},
		Element: &api.BrowserElement{Role: "button", Labels: []string{label}},
	}}
}

// owned returns the id of the object that a path names, if that is one of an employee's own.
func (h *holdings) owned(path string) (id uuid.UUID, ok bool) {
	if path == api.GetApprovalScreenshot.Path && h.picturedCardID != uuid.Nil {
		return h.picturedCardID, true
	}
	for prefix, id := range map[string]uuid.UUID{
		"/v1/tokens/{": h.tokenID, "/v1/channels/{": h.channelID, "/v1/tasks/{": h.taskID, "/v1/agentbus/tasks/{": h.taskID,
		"/v1/batches/{": h.batchID, "/v1/standing-consents/{": h.consentID,
		"/v1/worker-credentials/{": h.workerID, "/v1/approvals/{": h.approvalID, "/v1/browser-task-grants/{": h.grantID,
		"/api/v1/endpoints/{": h.endpointID, "/api/v1/webhooks/{": h.webhookID, "/api/v1/todos/{": h.todoID, "/api/v1/quarantine/{": h.heldID,
	} {
		if strings.HasPrefix(path, prefix) {
			return id, true
		}
	}
	return uuid.Nil, false
}

// dialWorker connects with the worker's token. What NATS refuses it arrives on the channel.
func (h *holdings) dialWorker(t *testing.T, url string) (*nats.Conn, <-chan error) {
	refusals := make(chan error, 64)
	conn, err := nats.Connect(url, nats.Token(h.workerToken), nats.CustomInboxPrefix(api.InboxPrefix(h.workerID.String())),
		nats.Timeout(ambittest.Patience), nats.NoReconnect(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn, refusals
}
