package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// busyEmployee has an agent's task running, with a file, a card and a grant. The holdings name that task and that file.
type busyEmployee struct {
	*holdings
	worker *nats.Conn
	lease  api.Lease
}

func startWork(t *testing.T, s *ambittest.Stack, h *holdings) *busyEmployee {
	h.taskID = ambittest.Call(t, h.channel, api.SendMessage, api.ChannelMessage{TaskRequest: api.TaskRequest{Text: "look at " + h.private}, IdempotencyKey: "busy"}).ID
	ambittest.Call(t, h.Client, api.ConfirmTask, api.ByID{ID: h.taskID})
	h.fileID = api.NewID()
	lease := api.Lease{InstanceID: "third", Epoch: 3}
	h.sendAsWorker(t, s, []workerMessage{
		{"heartbeat", api.HeartbeatRequest{InstanceID: lease.InstanceID, ERPAccount: h.ERPAccount}},
		{"claim", lease},
		{"write_file", api.FileWriteRequest{Lease: lease, TaskID: h.taskID, FileID: h.fileID, Name: h.private, Last: true, Bytes: []byte("file of " + h.private)}},
		{"authorize", api.WorkerActionRequest{
			StepRequest: api.StepRequest{Lease: lease, TaskID: h.taskID},
			Question:    api.WorkerQuestion{ID: "1", ActionFacts: h.click("1", "Next").ActionFacts},
		}},
	})
	card := ambittest.Call(t, h.Client, api.ListApprovals, api.ApprovalQuery{TaskID: h.taskID}).Items[0]
	ambittest.Call(t, h.Client, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.ApproveForTask, TaskGrant: &site})

	worker, _ := h.dialWorker(t, s.Config.NATSURL)
	_, err := worker.Subscribe(api.CommandSubject(h.workerID, lease.Epoch), func(command *nats.Msg) { _ = command.Respond([]byte("{}")) })
	must(t, err)
	must(t, worker.Flush())
	return &busyEmployee{holdings: h, worker: worker, lease: lease}
}

// answerTo calls an operation on the employee's own objects, but with this id in one input. The id is taken out of the answer.
func (e *busyEmployee) answerTo(t *testing.T, c caller, in idInput, id uuid.UUID) string {
	params, body := e.sample(in.spec, e.ID)
	switch {
	case in.spec.Callers == api.WorkerToken:
		maps.Copy(body, map[string]any{"instance_id": e.lease.InstanceID, "epoch": e.lease.Epoch})
		if _, takesPart := body["part"]; takesPart {
			body["part"] = 0
		}
	case in.spec == api.GiveConsent.Spec:
		maps.Copy(body, map[string]any{"route": "remind", "expires_at": time.Now().Add(time.Hour)})
	}
	if in.inBody {
		withField(body, strings.Split(in.name, "."), id)
	} else {
		params.Set(in.name, id.String())
	}

	var answer string
	if in.spec.Callers == api.WorkerToken {
		reply, err := e.worker.Request(strings.Replace(in.spec.Subject(), "*", e.workerID.String(), 1), encode(body), ambittest.Patience)
		must(t, err)
		answer = string(reply.Data)
	} else {
		status, text := send(t, c.client, in.spec, api.Input{Params: params, Body: encode(body)})
		answer = fmt.Sprintf("%d %s", status, text)
	}
	return strings.ReplaceAll(answer, id.String(), "ID")
}

// withField puts an id into a JSON value, and makes the objects and lists that are missing on the way.
func withField(value any, way []string, id uuid.UUID) any {
	if len(way) == 0 {
		return id
	}
	if way[0] == "0" {
		list, _ := value.([]any)
		return []any{withField(append(list, nil)[0], way[1:], id)}
	}
	object, exists := value.(map[string]any)
	if !exists {
		object = map[string]any{}
	}
	object[way[0]] = withField(object[way[0]], way[1:], id)
	return object
}

// This is the cross-owner walk for ids in a query, in a body or further along a path. The rest of each call
// is the stranger's own, or it would be refused before the id was looked at.
func TestSomeoneElsesIDIsAnsweredLikeOneThatDoesNotExist(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	other := equip(t, s, s.Employee("stranger"))
	owner.addHistory(t, s)
	other.addHistory(t, s)
	startWork(t, s, owner)
	stranger := startWork(t, s, other)
	callers := callersOf(t, other)
	callers["an administrator"] = caller{s.Admin.Client, api.Session, api.RoleAdmin.Permissions()}
	callers["a team lead"] = caller{s.Add(api.RoleTeamLead, "lead").Client, api.Session, api.RoleTeamLead.Permissions()}
	before := everythingOf(t, owner)

	// A result ends the stranger's task, so it comes last.
	specs := slices.DeleteFunc(api.Catalog(), func(spec *api.Spec) bool { return spec == api.WorkerResult.Spec })
	for _, spec := range append(specs, api.WorkerResult.Spec) {
		for _, in := range furtherIDs(spec) {
			if !in.isUnwalked() {
				stranger.expectNothingLearnt(t, callers, in, owner)
			}
		}
	}
	if after := everythingOf(t, owner); !bytes.Equal(after, before) {
		t.Errorf("the owner's objects were changed by others\nbefore: %s\n after: %s", before, after)
	}
}

func (e *busyEmployee) expectNothingLearnt(t *testing.T, callers map[string]caller, in idInput, owner *holdings) {
	owners, _ := owner.named(in)
	own, _ := e.named(in)
	reached := false
	for name, c := range callers {
		if !c.mayCall(in.spec) {
			continue
		}
		got := e.answerTo(t, c, in, owners)
		missing := e.answerTo(t, c, in, api.NewID())
		if in.matches("worker.write_file file_id") {
			// The worker chooses a new file's id, so one that does not exist is accepted.
			if problem := api.DecodeError([]byte(got)); problem == nil || problem.Code != api.Conflict {
				t.Errorf("%s with someone else's id: got %s, want a conflict", in, got)
			}
		} else if got != missing {
			t.Errorf("%s as %s tells someone else's id from one that does not exist:\n%s\n%s", in, name, got, missing)
		}
		if e.answerTo(t, c, in, own) != got {
			reached = true
		}
	}
	if !reached {
		t.Errorf("%s answers the same to the caller's own id, so the walk shows nothing: make its sample valid", in)
	}
}
