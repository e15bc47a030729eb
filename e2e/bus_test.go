package e2e

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

func TestEveryWorkerVerbWithBadInput(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	other := equip(t, s, s.Employee("other"))
	own := equip(t, s, s.Employee("sample"))
	ambittest.Call(t, other.Client, api.ConfirmTask, api.ByID{ID: other.taskID})
	ambittest.Call(t, own.Client, api.ConfirmTask, api.ByID{ID: own.taskID})
	before := everythingOf(t, other)
	conn, _ := own.dialWorker(t, strings.Replace(s.URL, "http", "ws", 1))
	request := func(spec *api.Spec, body []byte) *api.Error {
		reply, err := conn.Request(strings.Replace(spec.Subject(), "*", own.workerID.String(), 1), body, ambittest.Patience)
		if err != nil {
			t.Fatalf("%s: %v", spec.Name, err)
		}
		problem := api.DecodeError(reply.Data)
		if (problem != nil && (problem.Status >= 500 || bytes.Contains(reply.Data, []byte(secret)))) || bytes.Contains(reply.Data, []byte(other.private)) {
			t.Errorf("%s with %.200q: %s", spec.Name, body, reply.Data)
		}
		return problem
	}

	// The samples' instance, ERP account and epoch are those of a real lease, which goodbye gives up last.
	verbs := slices.DeleteFunc(api.Catalog(), func(spec *api.Spec) bool { return spec.Callers != api.WorkerToken || spec == api.WorkerGoodbye.Spec })
	for _, spec := range append(verbs, api.WorkerGoodbye.Spec) {
		for _, named := range []*holdings{other, own} {
			if problem := request(api.WorkerHeartbeat.Spec, []byte(`{"instance_id":"sample","erp_account":"sample"}`)); problem != nil {
				t.Fatalf("before %s: %v", spec.Name, problem)
			}
			_, body := named.sample(spec, named.ID)
			for name, broken := range brokenBodies(spec, encode(body)) {
				if problem := request(spec, broken); problem == nil || (problem.Code != api.InvalidRequest && problem.Code != api.TooLarge) {
					t.Errorf("%s with a body that is %s: %v", spec.Name, name, problem)
				}
			}
			_ = request(spec, encode(body))
			if named == own {
				for _, odd := range oddBodies(spec, maps.Clone(body)) {
					_ = request(spec, odd)
				}
			}
		}
	}
	if after := everythingOf(t, other); !bytes.Equal(after, before) {
		t.Errorf("another employee's worker changed their objects\nbefore: %s\n after: %s", before, after)
	}
}

func expectViolations(t *testing.T, conn *nats.Conn, refusals <-chan error, publish, subscribe []string) {
	t.Helper()
	expect := func(subject string, err error) {
		t.Helper()
		if err == nil {
			select {
			case err = <-refusals:
			case <-time.After(ambittest.Patience):
			}
		}
		if !errors.Is(err, nats.ErrPermissionViolation) {
			t.Errorf("%s on %s: got %v", conn.Opts.User, subject, err)
		}
	}
	for _, subject := range publish {
		expect(subject, conn.Publish(subject, []byte("{}")))
	}
	for _, subject := range subscribe {
		_, err := conn.SubscribeSync(subject)
		expect(subject, err)
	}
}

func TestEachNATSUserKeepsToItsSubjects(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	other := equip(t, s, s.Employee("other"))
	own := equip(t, s, s.Employee("own"))
	otherInbox := api.InboxPrefix(other.workerID.String())
	purge := "$JS.API.STREAM.PURGE." + api.AuditStream
	forged := api.AuditSubjects + audit.AccountCreated.Name

	for _, options := range [][]nats.Option{nil, {nats.Token(own.Client.Token)}, {nats.UserInfo("gateway", "a guess")}} {
		if conn, err := nats.Connect(s.Config.NATSURL, append(options, nats.Timeout(ambittest.Patience))...); !errors.Is(err, nats.ErrAuthorization) {
			conn.Close()
			t.Errorf("connecting without a credential for NATS: %v", err)
		}
	}

	worker, refusals := own.dialWorker(t, s.Config.NATSURL)
	expectViolations(t, worker, refusals,
		[]string{api.WorkerSubject(other.workerID.String(), "claim"), bus.Subject(api.GetMe.Spec), bus.Subject(internalapi.ReadAccountStates.Spec), otherInbox + ".x", purge, forged},
		[]string{">", otherInbox + ".>", "ambit.worker.>", "_INBOX.>", api.AuditSubjects + ">"})

	// An answer is never sent outside the asker's own inbox.
	victim, _ := other.dialWorker(t, s.Config.NATSURL)
	inbox, err := victim.SubscribeSync(otherInbox + ".>")
	heartbeat := []byte(`{"instance_id":"a","erp_account":"own"}`)
	if err := errors.Join(err, victim.Flush(), worker.PublishRequest(api.WorkerSubject(own.workerID.String(), "heartbeat"), otherInbox+".x", heartbeat)); err != nil {
		t.Fatal(err)
	}
	if _, err := worker.Request(api.WorkerSubject(own.workerID.String(), "heartbeat"), heartbeat, ambittest.Patience); err != nil || victim.Flush() != nil {
		t.Fatal(err)
	}
	if pending, _, _ := inbox.Pending(); pending != 0 {
		t.Error("a worker had an answer sent to another's inbox")
	}

	reported := make(chan error, 64)
	report := nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { reported <- err })
	expectViolations(t, s.AuditReader(report), reported, []string{purge, forged, bus.Subject(api.GetMe.Spec)}, []string{">", "ambit.call.>", "_INBOX_gateway.>"})
	for service, forbidden := range map[api.Service][]string{
		api.Gateway:       {bus.Subject(internalapi.ReadAccountStates.Spec), bus.Subject(internalapi.AuthorizeTaskAction.Spec), forged},
		api.Scopes:        {bus.Subject(api.GetMe.Spec), bus.Subject(internalapi.AuthorizeTaskAction.Spec), forged},
		api.BrowserGrants: {api.WorkerSubject(own.workerID.String(), "claim"), otherInbox + ".x", forged},
		api.AgentBus:      {bus.Subject(api.VendEndpoint.Spec), "_INBOX_scopes.a.b", forged},
	} {
		options, err := s.BusOptions(service)
		if err != nil {
			t.Fatal(err)
		}
		conn, err := bus.Dial("a test", options, report)
		if err != nil {
			t.Fatal(err)
		}
		expectViolations(t, conn, reported, append(forbidden, purge), []string{">", bus.CallSubjects(api.Authz) + ">", "_INBOX_authz.>"})
		conn.Close()
	}
}

func TestAnUnreachableServiceRefusesAndLosesNoEvent(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	mei := equip(t, s, s.Employee("mei"))
	s.Replicas[api.Authz].Stop(t.Context())
	ambittest.Refused(t, api.Unavailable, mei.Client, api.ConfirmTask, api.ByID{ID: mei.taskID})
	ambittest.Refused(t, api.Unavailable, mei.channel, api.SendMessage, api.ChannelMessage{TaskRequest: api.TaskRequest{Text: "order for x"}, IdempotencyKey: "k"})
	ambittest.Refused(t, api.Unavailable, mei.agent, api.AuthorizeAction, mei.click("4", "Next"))
	ambittest.Refused(t, api.Unavailable, mei.endpoint, api.ClaimTodos, api.TodoClaim{Queue: "inbox"})
	if s.Ready(t.Context()) == nil {
		t.Error("ready without authz")
	}

	// This is what a replica leaves when it dies between its commit and the relay.
	stranded := api.NewID()
	s.Exec(`with event as (insert into authz.audit_events (id, time, actor, type, subject, data) values ($1, now(), $2, 'session.ended', '', '{}'))
		insert into authz.audit_outbox (id, event_ids) values ($1, array[$1::uuid])`, stranded, mei.ID)
	s.Restart()
	ambittest.Eventually(t, "the stream holds the events of the log", func() bool {
		streamed := map[string]api.Event{}
		for _, event := range s.StreamEvents() {
			streamed[event.ID.String()] = event
		}
		logged := ambittest.Call(t, s.Admin.Client, api.ListAudit, api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}}).Items
		return len(logged) == len(streamed) && streamed[stranded.String()].SpecVersion == "1.0" &&
			!slices.ContainsFunc(logged, func(event api.Event) bool { return streamed[event.ID.String()].Type != event.Type })
	})
}
