package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

func TestEveryEventNamesTheCredentialThatCausedIt(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	mei := equip(t, s, s.Employee("mei"))
	expect := func(event audit.EventType, kind api.CredentialKind, id uuid.UUID) {
		t.Helper()
		events := s.Events(event)
		if len(events) == 0 {
			t.Fatalf("there is no %s", event.Name)
		}
		if last := events[len(events)-1]; last.CredentialKind != kind || last.CredentialID != id {
			t.Errorf("%s names %s %s, want %s %s", event.Name, last.CredentialKind, last.CredentialID, kind, id)
		}
	}

	session := ambittest.Call(t, s.Admin.Client, api.ListSessions, api.AccountPage{ID: mei.ID}).Items[0].ID
	expect(audit.SessionCreated, api.CredentialPassword, mei.ID)
	expect(audit.EndpointVended, api.CredentialSession, session)
	expect(audit.ApprovalResolved, api.CredentialSession, session)
	expect(audit.TaskCreated, api.CredentialChannelToken, mei.channelID)
	expect(audit.DeliveryHeld, api.CredentialWebhook, mei.webhookID)
	if first := s.Events(audit.AccountCreated)[0]; first.CredentialKind != api.CredentialSystem {
		t.Errorf("the first administrator was created by %q", first.CredentialKind)
	}

	ambittest.Refused(t, api.Unauthenticated, s.Client(""), api.SignIn, api.Login{Username: "mei", Password: "a guess"})
	expect(audit.SessionRefused, api.CredentialPassword, mei.ID)
	ambittest.Call(t, mei.personal, api.VendEndpoint, api.NewEndpoint{Slug: "by-script", ScopeQueues: []string{"inbox"}})
	expect(audit.EndpointVended, api.CredentialPersonalToken, mei.tokenID)
	ambittest.Call(t, mei.endpoint, api.RotateWebhook, api.WebhookRotation{ID: mei.webhookID})
	expect(audit.WebhookRotated, api.CredentialEndpointToken, mei.endpointID)

	worker, _ := mei.dialWorker(t, s.Config.NATSURL)
	heartbeat := []byte(`{"instance_id":"one","erp_account":"mei"}`)
	_, err := worker.Request(api.WorkerSubject(mei.workerID.String(), "heartbeat"), heartbeat, ambittest.Patience)
	must(t, err)
	expect(audit.WorkerLeaseTaken, api.CredentialWorkerToken, mei.workerID)

	// agentbus asks browser-grants on a worker's behalf.
	forWorker := auth.WithCredential(t.Context(), auth.Credential{Kind: api.CredentialWorkerToken, ID: mei.workerID})
	_, err = bus.Call(forWorker, s.Replicas[api.AgentBus].Bus, internalapi.AuthorizeTaskAction, bus.From{},
		internalapi.TaskActionRequest{OwnerID: mei.ID, TaskID: mei.taskID, ActionRequest: mei.click("1", "Next")})
	must(t, err)
	expect(audit.ApprovalRequested, api.CredentialWorkerToken, mei.workerID)

	count := 0
	for event, err := range client.All(t.Context(), s.Admin.Client, api.ListAudit, api.AuditQuery{}) {
		must(t, err)
		count++
		bySystem := event.CredentialKind == api.CredentialSystem
		if event.CredentialKind == "" || bySystem != (event.CredentialID == uuid.Nil) || (bySystem && event.Actor != audit.System) {
			t.Errorf("%s by %s names %q %s", event.Type, event.Actor, event.CredentialKind, event.CredentialID)
		}
	}
	ambittest.Eventually(t, "the stream has every event", func() bool { return len(s.StreamEvents()) >= count })
	if slices.ContainsFunc(s.StreamEvents(), func(event api.Event) bool { return event.CredentialKind == "" }) {
		t.Error("an event on the stream names no credential")
	}
	export := ambittest.Call(t, s.Admin.Client, api.ExportAudit, api.AuditQuery{Type: audit.EndpointVended.Name})
	if want := ",personal_token," + mei.tokenID.String(); !strings.Contains(string(export.Body), want) {
		t.Errorf("the export lacks %q:\n%s", want, export.Body)
	}
}

func TestActionsThatShareABatchKeepTheirOwnCredentials(t *testing.T) {
	s := ambittest.Start(t)
	mei := &holdings{Person: s.Employee("mei")}
	const agents = 12
	tokens := make([]*api.MintedToken, agents)
	for i := range tokens {
		tokens[i] = ambittest.Call(t, mei.Client, api.CreateToken, api.NewToken{Name: fmt.Sprint("agent ", i), Permissions: []api.Permission{api.BrowserActionRequest}})
	}
	var askerByCard sync.Map
	var asking sync.WaitGroup
	for _, token := range tokens {
		asking.Go(func() {
			decision, err := client.Call(t.Context(), s.Client(token.Token), api.AuthorizeAction, mei.click("1", "Delete"))
			if err != nil {
				t.Error(err)
				return
			}
			askerByCard.Store(decision.Approval.ID.String(), token.ID)
		})
	}
	asking.Wait()
	events := s.Events(audit.ApprovalRequested)
	if len(events) != agents {
		t.Fatalf("%d events for %d cards", len(events), agents)
	}
	for _, event := range events {
		if asker, _ := askerByCard.Load(event.Subject); asker != event.CredentialID {
			t.Errorf("the card that %s asked for names %s", asker, event.CredentialID)
		}
	}

	// A batch that does not say whose request an event is from is refused, and never recorded as the system's.
	err := s.Replicas[api.Authz].Audit.RecordAlone(coalesce.MarkBatch(t.Context()), audit.Entry{Type: audit.SettingsUpdated, Actor: mei.ID})
	if err == nil || !strings.Contains(err.Error(), "must name the credential") {
		t.Errorf("got %v", err)
	}
}
