package server_test

import (
	"net/http"
	"path"
	"testing"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// busy is a deployment caught in the middle of a working day.
type busy struct {
	*ambittest.Stack
	ida             *ambittest.Person
	running, queued uuid.UUID
	worker          *api.WorkerCredential
	lease           api.Lease
	agent           *client.Client
	grant, card     uuid.UUID
	todo            uuid.UUID
}

func click(action, label string) api.ActionRequest {
	return api.ActionRequest{SessionID: "tab", ActionID: action, ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: "https://erp.example.com/stock/1"},
		Element: &api.BrowserElement{Role: "button", Labels: []string{label}},
	}}
}

func startBusy(t *testing.T, tweaks ...func(*config.Config)) *busy {
	t.Helper()
	b := &busy{Stack: ambittest.Start(t, tweaks...)}
	b.ida = b.Employee("ida")
	ida := b.ida.Client
	admin := b.Admin.Client
	ambittest.Call(t, admin, api.SaveRoute, api.RouteChange{Key: "count", RouteDefinition: api.RouteDefinition{
		Title: "Count stock", Kind: api.RoutePlaybook, Origins: []string{"https://erp.example.com"}, Match: []string{"^count"},
		Steps: []api.Step{{Do: api.StepNavigate, URL: "https://erp.example.com/stock"}, {Do: api.StepClick, Role: "button", Name: "Book"}},
	}})
	ambittest.Call(t, admin, api.GrantRoute, api.AccountRoute{ID: b.ida.ID, Key: "count"})
	for _, id := range []*uuid.UUID{&b.running, &b.queued} {
		*id = ambittest.Call(t, ida, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "count the bolts"}}).ID
		ambittest.Call(t, ida, api.ConfirmTask, api.ByID{ID: *id})
	}
	b.worker = ambittest.Call(t, ida, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "desk"})
	b.lease = api.Lease{InstanceID: "first", Epoch: b.beat(t).Epoch}
	if _, err := verb(t, b, "claim", api.WorkerClaim, api.ClaimRequest{Lease: b.lease}); err != nil {
		t.Fatal(err)
	}
	channel := ambittest.Call(t, admin, api.CreateChannel, api.NewChannel{Name: "chat", AccountID: &b.ida.ID})
	ambittest.Call(t, ida, api.MintChannelToken, api.ByID{ID: channel.ID})

	site := api.Site{Origin: "https://erp.example.com", PathPrefix: "/stock"}
	ambittest.Call(t, ida, api.PutSites, api.SiteList{Scopes: []api.Site{site}})
	b.agent = b.PersonalToken(b.ida, api.BrowserActionRequest)
	offer := ambittest.Call(t, b.agent, api.AuthorizeAction, click("1", "Next")).Approval
	b.grant = *ambittest.Call(t, ida, api.ResolveApproval, api.ApprovalResolution{ID: offer.ID, Decision: api.ApproveForTask, TaskGrant: &site}).TaskGrantID
	b.card = ambittest.Call(t, b.agent, api.AuthorizeAction, click("2", "Delete")).Approval.ID

	ambittest.Call(t, ida, api.VendEndpoint, api.NewEndpoint{
		Slug: "triage", ScopeQueues: []string{"in"}, WebhookQueues: []string{"in"}, WebhookSourceTypes: []string{"generic"}, WebhookMax: 1,
	})
	hook := ambittest.Call(t, ida, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: "generic", Queue: "in"})
	b.todo = *ambittest.Call(t, b.Client(""), api.Deliver, api.Delivery{Hook: path.Base(hook.IngestURL), Header: http.Header{}, Body: []byte(`{"bin":7}`)}).TodoID
	return b
}

func (b *busy) beat(t *testing.T) *api.HeartbeatReply {
	t.Helper()
	reply, err := verb(t, b, "heartbeat", api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: "first", ERPAccount: "ida"})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func verb[In, Out any](t *testing.T, b *busy, name string, op api.Op[In, Out], in In) (*Out, error) {
	t.Helper()
	id := b.worker.ID.String()
	conn, err := nats.Connect(b.Config.NATSURL, nats.Token(b.worker.Token), nats.CustomInboxPrefix(api.InboxPrefix(id)), nats.Timeout(ambittest.Patience))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	body, _ := api.Marshal(in)
	answer, err := conn.Request(api.WorkerSubject(id, name), body, ambittest.Patience)
	if err != nil {
		t.Fatal(err)
	}
	if answer.Header.Get(bus.StatusHeader) != "" {
		return nil, api.DecodeError(answer.Data)
	}
	return op.DecodeOutput(answer.Data)
}

// opens checks that what each service sealed can be read.
func (b *busy) opens(t *testing.T) {
	t.Helper()
	task := ambittest.Call(t, b.ida.Client, api.GetTask, api.TaskWatch{ID: b.queued})
	card := ambittest.Call(t, b.ida.Client, api.GetApproval, api.ApprovalWait{ID: b.card})
	todo := ambittest.Call(t, b.ida.Client, api.GetTodo, api.TodoID{ID: b.todo})
	if task.Text != "count the bolts" || card.Element.Labels[0] != "Delete" || string(todo.Payload) != `{"bin":7}` {
		t.Errorf("read %q, %v and %s", task.Text, card.Element, todo.Payload)
	}
}
