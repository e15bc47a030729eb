package console_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

const (
	erp = "https://erp.example.com"
	// createStep is the order route's one write.
	createStep = 3
)

var stock = api.Site{Origin: erp, PathPrefix: "/stock"}

// office is a deployment with an order route, and Mia, who is granted it.
type office struct {
	*ambittest.Stack
	t   testing.TB
	mia *ambittest.Person
}

func newOffice(t testing.TB, tweaks ...func(*config.Config)) *office {
	t.Helper()
	// These workers beat only once.
	tweaks = append(tweaks, func(c *config.Config) { c.WorkerStaleAfter = 10 * time.Minute })
	o := &office{Stack: ambittest.Start(t, tweaks...), t: t}
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "sales-order", RouteDefinition: api.RouteDefinition{
		Title: "Enter a sales order", Kind: api.RoutePlaybook, Origins: []string{erp},
		Match:  []string{`(?is)^order (?P<quantity>\S+) for (?P<customer>.+)$`},
		Params: []api.Param{{Name: "quantity", Pattern: `\d+`}, {Name: "customer"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: erp + "/orders/new"},
			{Do: api.StepType, Role: "textbox", Name: "Customer", Text: "{{customer}}", Repeatable: true},
			{Do: api.StepType, Role: "spinbutton", Name: "Quantity", Text: "{{quantity}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Create order"},
			{Do: api.StepRead, Selector: "#number", As: "order_number"},
		},
	}})
	o.mia = o.Employee("mia")
	o.grant(o.mia, "sales-order")
	return o
}

func (o *office) grant(person *ambittest.Person, key string) {
	ambittest.Call(o.t, o.Admin.Client, api.GrantRoute, api.AccountRoute{ID: person.ID, Key: key})
}

func (o *office) tab(person *ambittest.Person, path string) *tab {
	o.t.Helper()
	return newTab(o.t, o.URL).become(person).open(path)
}

func (o *office) ask(person *ambittest.Person, text string) uuid.UUID {
	o.t.Helper()
	return ambittest.Call(o.t, person.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: text}}).ID
}

func (o *office) queue(person *ambittest.Person, text string) uuid.UUID {
	o.t.Helper()
	return ambittest.Call(o.t, person.Client, api.ConfirmTask, api.ByID{ID: o.ask(person, text)}).ID
}

func (o *office) task(id uuid.UUID) *api.Task {
	o.t.Helper()
	return ambittest.Call(o.t, o.mia.Client, api.GetTask, api.TaskWatch{ID: id})
}

// channel binds a channel to Mia and returns its client.
func (o *office) channel(name string) *client.Client {
	channel := ambittest.Call(o.t, o.Admin.Client, api.CreateChannel, api.NewChannel{Name: name, AccountID: &o.mia.ID})
	return o.Client(ambittest.Call(o.t, o.mia.Client, api.MintChannelToken, api.ByID{ID: channel.ID}).Token)
}

// agent lists the stock pages for Mia, and returns an agent that browses for her.
func (o *office) agent(name string) *client.Client {
	ambittest.Call(o.t, o.mia.Client, api.PutSites, api.SiteList{Scopes: []api.Site{stock}})
	token := api.NewToken{Name: name, Permissions: []api.Permission{api.BrowserActionRequest}}
	return o.Client(ambittest.Call(o.t, o.mia.Client, api.CreateToken, token).Token)
}

func click(label string) api.ActionRequest {
	return api.ActionRequest{SessionID: "session", ActionID: uuid.NewString(), ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionClick}, Page: api.BrowserPage{URL: erp + "/stock/items/4471", Title: "Hex bolts M8 · Stock"},
		Element: &api.BrowserElement{Role: "button", Labels: []string{label}},
	}}
}

// card makes an agent ask to click something.
func (o *office) card(agent *client.Client, label string) uuid.UUID {
	o.t.Helper()
	return ambittest.Call(o.t, agent, api.AuthorizeAction, click(label)).Approval.ID
}

func (o *office) approval(id uuid.UUID) *api.Approval {
	o.t.Helper()
	return ambittest.Call(o.t, o.mia.Client, api.GetApproval, api.ApprovalWait{ID: id})
}

// laptop speaks the worker protocol, with no browser behind it.
type laptop struct {
	t     testing.TB
	link  *link.Link
	lease api.Lease
}

func (o *office) worker(person *ambittest.Person) *laptop {
	o.t.Helper()
	credential := ambittest.Call(o.t, person.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "Office laptop"})
	return o.connect(o.Config.NATSURL, credential.Token, person.ERPAccount)
}

func (o *office) connect(address, token, erpAccount string) *laptop {
	o.t.Helper()
	server, err := link.Dial(address, token, slog.New(slog.DiscardHandler))
	if err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(server.Close)
	w := &laptop{o.t, server, api.Lease{InstanceID: "test"}}
	w.lease.Epoch = send(w, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: "test", ERPAccount: erpAccount}).Epoch
	return w
}

func send[In, Out any](w *laptop, op api.Op[In, Out], in In) *Out {
	w.t.Helper()
	out, err := link.Call(w.t.Context(), w.link, op, in)
	if err != nil {
		w.t.Fatalf("%s: %v", op.Name, err)
	}
	return out
}

// run takes the next task and leaves it with this status.
func (w *laptop) run(status api.TaskStatus) {
	w.t.Helper()
	task := send(w, api.WorkerClaim, api.ClaimRequest{Lease: w.lease, WaitSeconds: 10}).Task
	result := api.ResultRequest{Lease: w.lease, TaskID: task.ID, Outcome: api.TaskSucceeded, Output: map[string]string{"order_number": "SO-20417"}}
	if status != api.TaskFailed {
		send(w, api.WorkerStep, api.StepRequest{Lease: w.lease, TaskID: task.ID, Step: createStep})
		result.Receipt = orderReceipt(task, status)
	}
	if status != api.TaskSucceeded {
		var picture bytes.Buffer
		_ = jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 320, 120)), nil)
		result.Outcome = api.TaskFailed
		result.Output = nil
		result.Screenshot = picture.Bytes()
		result.Error = "no such element appeared within 15 seconds"
		result.FailedStep = new(len(task.Steps) - 1)
		if status == api.TaskFailed {
			result.FailedStep = new(1)
		}
	}
	send(w, api.WorkerResult, result)
}

// response is an answer that was read without a browser.
type response struct {
	status int
	header http.Header
	body   string
}

// fetch gets a path, or posts a form to it, with this sign-in token and these header names and values.
func (o *office) fetch(token, path string, form url.Values, headers ...string) response {
	o.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, _ := http.NewRequestWithContext(o.t.Context(), method, o.URL+path, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.AddCookie(&http.Cookie{Name: web.SessionCookie, Value: token})
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	answer, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		o.t.Fatal(err)
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, string(body)}
}

// deliver posts an event to a generic webhook.
func (o *office) deliver(ingestURL, payload string) {
	o.t.Helper()
	answer, err := http.Post(ingestURL, "application/json", strings.NewReader(payload))
	if err != nil {
		o.t.Fatal(err)
	}
	_ = answer.Body.Close()
}

// killTodo makes the next todo on the orders queue a dead letter.
func (o *office) killTodo(endpointToken, reason string) uuid.UUID {
	o.t.Helper()
	agent := o.Client(endpointToken)
	todo := ambittest.Call(o.t, agent, api.ClaimTodos, api.TodoClaim{Queue: "orders", WaitSeconds: 10}).Items[0]
	ambittest.Call(o.t, agent, api.FailTodo, api.TodoFailure{TodoLease: api.TodoLease{ID: todo.ID, LeaseToken: todo.LeaseToken}, Error: reason, Permanent: true})
	return todo.ID
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
