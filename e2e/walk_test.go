package e2e

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/apischema"
)

var endsSomething = regexp.MustCompile(`revoke|delete|discard|cancel|rotate|\.end|channel\.(token|update)|settings\.update|route\.save`)

// httpOperations puts those that end something last, so that the others find their objects alive.
func httpOperations() []*api.Spec {
	var first, last []*api.Spec
	for _, spec := range api.Catalog() {
		switch {
		case spec.Path == "" || spec == api.SignOut.Spec:
		case endsSomething.MatchString(spec.Name):
			last = append(last, spec)
		default:
			first = append(first, spec)
		}
	}
	return slices.Concat(first, last, []*api.Spec{api.SignOut.Spec})
}

// send returns status 0 for input that HTTP itself cannot carry.
func send(t *testing.T, c *client.Client, spec *api.Spec, input api.Input) (int, []byte) {
	t.Helper()
	request, err := c.NewRequest(t.Context(), spec, input)
	if err != nil {
		t.Fatalf("%s: %v", spec.Name, err)
	}
	if len(input.Body) > spec.MaxBody {
		// The refusal then comes before the body, which the server will not read.
		request.Header.Set("Expect", "100-continue")
	}
	response, err := c.HTTP.Do(request)
	if err != nil && strings.Contains(err.Error(), "invalid header field value") {
		return 0, nil
	} else if err != nil {
		t.Fatalf("%s: %v", spec.Name, err)
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return response.StatusCode, nil
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%s: %v", spec.Name, err)
	}
	if response.StatusCode >= 400 && (api.DecodeError(body) == nil || response.Header.Get("Content-Type") != "application/problem+json") {
		t.Errorf("%s: status %d without a problem: %.200s", spec.Name, response.StatusCode, body)
	}
	return response.StatusCode, body
}

type caller struct {
	client      *client.Client
	kind        api.Kind
	permissions []api.Permission
}

// mayCall goes by the operation's declaration, which the access table checks.
func (c caller) mayCall(spec *api.Spec) bool {
	return spec.Callers == api.Anyone || (spec.Callers&c.kind != 0 &&
		(c.kind&api.People == 0 || spec.Permission == api.AnyAccount || slices.Contains(c.permissions, spec.Permission) || slices.Contains(c.permissions, spec.OrPermission)))
}

func callersOf(t *testing.T, h *holdings) map[string]caller {
	person := func(c *client.Client) caller {
		return caller{c, api.KindOf(c.Token), ambittest.Call(t, c, api.GetMe, api.Empty{}).Permissions}
	}
	return map[string]caller{
		"a sign-in": person(h.Client), "a personal token": person(h.personal), "an agent's token": person(h.agent),
		"a channel": {h.channel, api.ChannelToken, nil}, "an endpoint": {h.endpoint, api.EndpointToken, nil},
		"a worker": {h.Client.WithToken(h.workerToken), api.WorkerToken, nil},
	}
}

// This is the cross-owner walk: strangers of every kind call every operation on the owner's objects.
func TestEveryOperationAsEveryKindOfCaller(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	owner.addHistory(t, s)
	// The owner's first task has run, and shows a receipt. One that waits is what a stranger could confirm or cancel.
	waiting := *owner
	waiting.taskID = ambittest.Call(t, owner.channel, api.SendMessage, api.ChannelMessage{
		TaskRequest: api.TaskRequest{Text: "order for " + owner.private}, IdempotencyKey: "second",
	}).ID
	spare := s.Employee("spare")
	strangers := callersOf(t, equip(t, s, s.Employee("stranger")))
	strangers["an administrator"] = caller{s.Admin.Client, api.Session, api.RoleAdmin.Permissions()}
	strangers["a team lead"] = caller{s.Add(api.RoleTeamLead, "lead").Client, api.Session, api.RoleTeamLead.Permissions()}
	before := everythingOf(t, owner)

	for _, spec := range httpOperations() {
		if spec.Callers == api.Anyone {
			continue
		}
		params, body := owner.sample(spec, spare.ID)
		expectForgeriesRefused(t, s, spec, api.Input{Params: params, Body: encode(body)})
		expectStrangersKeptOut(t, strangers, spec, owner, spare.ID)
		if strings.Contains(spec.Path, "/tasks/{") {
			expectStrangersKeptOut(t, strangers, spec, &waiting, spare.ID)
		}
	}
	if after := everythingOf(t, owner); !bytes.Equal(after, before) {
		t.Errorf("the owner's objects were changed by others\nbefore: %s\n after: %s", before, after)
	}
}

func expectForgeriesRefused(t *testing.T, s *ambittest.Stack, spec *api.Spec, input api.Input) {
	forged := []string{"", "no token of Ambit's"}
	for kind := api.Session; kind < api.WorkerToken; kind <<= 1 {
		if spec.Callers&kind != 0 {
			forged = append(forged, kind.TokenPrefix()+strings.Repeat("A", 52))
		}
	}
	for _, token := range forged {
		if status, _ := send(t, s.Client(token), spec, input); status != http.StatusUnauthorized {
			t.Errorf("%s with the token %q: status %d, want 401", spec.Name, token, status)
		}
	}
}

func expectStrangersKeptOut(t *testing.T, strangers map[string]caller, spec *api.Spec, owner *holdings, account uuid.UUID) {
	params, body := owner.sample(spec, account)
	_, owned := owner.owned(spec.Path)
	for name, c := range strangers {
		status, answer := send(t, c.client, spec, api.Input{Params: params, Body: encode(body)})
		manages := slices.Contains(c.permissions, api.ChannelManage) && strings.HasPrefix(spec.Path, "/v1/channels/")
		switch {
		case !c.mayCall(spec) && status != http.StatusForbidden:
			t.Errorf("%s as %s: status %d, want 403", spec.Name, name, status)
		case c.mayCall(spec) && owned && !manages && status != http.StatusNotFound && (len(spec.Permissions()) == 1 || status != http.StatusForbidden):
			t.Errorf("%s as %s on someone else's object: status %d, want 404: %s", spec.Name, name, status, answer)
		case status >= 500 || status == http.StatusUnauthorized:
			t.Errorf("%s as %s: status %d: %s", spec.Name, name, status, answer)
		}
		// The dashboard shows a team lead each request's words, by design, and nothing else of a task.
		if spec.Permission == api.DashboardRead {
			answer = bytes.ReplaceAll(answer, []byte("order for "+owner.private), nil)
		}
		if bytes.Contains(answer, []byte(owner.private)) {
			t.Errorf("%s showed %s someone else's content", spec.Name, name)
		}
	}
}

// everythingOf joins all that the employee can read of their own.
func everythingOf(t *testing.T, h *holdings) []byte {
	employee := caller{h.Client, api.Session, h.Role.Permissions()}
	// These belong to the organization, and an administrator changes them during the walk.
	notTheirOwn := []*api.Spec{api.ListRoutes.Spec, api.GetRoute.Spec, api.GetWorkspace.Spec, api.ListChannels.Spec, api.GetChannel.Spec}
	var all []byte
	for _, spec := range httpOperations() {
		if spec.Method != http.MethodGet || !employee.mayCall(spec) || slices.Contains(notTheirOwn, spec) {
			continue
		}
		params, _ := h.sample(spec, h.ID)
		status, answer := send(t, h.Client, spec, api.Input{Params: params})
		if spec == api.GetApprovalScreenshot.Spec && h.picturedCardID == uuid.Nil {
			continue
		}
		// A task has a picture, files and tables only once it has run.
		if status != http.StatusOK && !slices.Contains([]*api.Spec{api.GetTaskScreenshot.Spec, api.GetTaskFile.Spec, api.ExportTaskTable.Spec}, spec) {
			t.Fatalf("%s: %s", spec.Name, answer)
		}
		all = append(all, answer...)
	}
	return all
}

func TestEveryOperationWithBadInput(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Add(api.RoleTeamLead, "owner"))
	spare := s.Employee("spare")
	callers := callersOf(t, owner)
	rightful := []caller{callers["a channel"], callers["a sign-in"], callers["an endpoint"], {s.Admin.Client, api.Session, api.RoleAdmin.Permissions()}}

	for _, spec := range httpOperations() {
		c := rightful[slices.IndexFunc(rightful, func(c caller) bool { return c.mayCall(spec) })].client
		params, body := owner.sample(spec, spare.ID)
		valid := encode(body)
		try := func(input api.Input) int {
			status, answer := send(t, c, spec, input)
			if status >= 500 || (status >= 400 && bytes.Contains(answer, []byte(secret))) {
				t.Errorf("%s with %.100q and %.200q: status %d: %s", spec.Name, input.Params.Encode(), input.Body, status, answer)
			}
			return status
		}
		for name, broken := range brokenBodies(spec, valid) {
			want := http.StatusBadRequest
			if name == "oversized" {
				want = http.StatusRequestEntityTooLarge
			}
			if status := try(api.Input{Params: params, Body: broken}); status != want && (!apischema.TakesRawBody(spec) || name == "oversized") {
				t.Errorf("%s with a body that is %s: status %d, want %d", spec.Name, name, status, want)
			}
		}
		try(api.Input{Params: params})
		for _, parameter := range spec.Parameters() {
			for _, odd := range oddParams {
				varied := maps.Clone(params)
				varied.Set(parameter.Name, odd)
				try(api.Input{Params: varied, Body: valid})
			}
		}
		for _, odd := range oddBodies(spec, body) {
			try(api.Input{Params: params, Body: odd})
		}
	}
}
