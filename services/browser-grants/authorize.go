package browsergrants

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/browser-grants/internal/classify"
)

// factsField is the name under which an action's facts are sealed.
const factsField = "facts"

// request is an action to decide, with all that can be worked out before the lock.
type request struct {
	*api.ActionRequest
	requester
	owner   auth.Principal
	paused  bool
	session uuid.UUID
	verdict classify.Verdict
	// credential is for the audit log, since a batch's context belongs to no one request.
	credential auth.Credential

	// id names the action's row, and its card if it gets one.
	id     uuid.UUID
	digest []byte
	sealed []byte
}

// requester is whose browser session it is.
type requester struct {
	holder uuid.UUID // a credential or a task
	taskID *uuid.UUID
	name   string
}

// sessionKey keeps equal session ids of different holders apart.
func sessionKey(owner, holder uuid.UUID, sessionID string) uuid.UUID {
	sum := sha256.Sum256(append(append(owner[:], holder[:]...), sessionID...))
	return uuid.UUID(sum[:16])
}

func (s *server) authorizeAction(ctx context.Context, caller *auth.Caller, in *api.ActionRequest) (*api.ActionDecision, error) {
	who := requester{holder: caller.CredentialID, name: caller.CredentialName}
	if who.name == "" {
		who.name = caller.Account.Name()
	}
	r, err := s.prepare(in, caller.Account.ID, who)
	if err != nil {
		return nil, err
	}
	return s.await(ctx, caller, r, func(caller *auth.Caller) (internalapi.Standing, error) {
		return internalapi.Standing{Principal: caller.Account, Paused: caller.Paused}, nil
	})
}

func (s *server) authorizeTaskAction(ctx context.Context, caller *auth.Caller, in *internalapi.TaskActionRequest) (*api.ActionDecision, error) {
	r, err := s.prepare(&in.ActionRequest, in.OwnerID, requester{holder: in.TaskID, taskID: &in.TaskID, name: in.Requester})
	if err != nil {
		return nil, err
	}
	return s.await(ctx, caller, r, func(*auth.Caller) (internalapi.Standing, error) { return s.Directory.Standing(ctx, in.OwnerID, "") })
}

func (s *server) prepare(in *api.ActionRequest, owner uuid.UUID, who requester) (*request, error) {
	if strings.ContainsRune(in.SessionID, 0) || strings.ContainsRune(in.ActionID, 0) {
		return nil, api.InvalidRequest.Errorf("session_id and action_id must not contain U+0000")
	}
	if err := classify.Validate(in.ActionFacts); err != nil {
		return nil, api.InvalidRequest.Errorf("%v", err)
	}
	r := &request{
		ActionRequest: in, requester: who, owner: auth.Principal{ID: owner}, id: api.NewID(),
		session: sessionKey(owner, who.holder, in.SessionID), verdict: classify.Judge(in.ActionFacts),
	}
	if r.verdict.Denied() {
		in.Action.Text = "" // not even a digest of a password is kept
	}
	facts, err := api.Marshal(in.ActionFacts)
	if err != nil {
		return nil, err
	}
	r.digest, r.sealed = s.Vault.Digest(facts), s.Vault.Seal(r.id, factsField, facts)
	return r, nil
}

// await decides the request, and again on each change while it asks and may wait.
func (s *server) await(ctx context.Context, caller *auth.Caller, r *request, read func(*auth.Caller) (internalapi.Standing, error)) (decision *api.ActionDecision, err error) {
	r.credential = auth.CredentialFrom(ctx)
	wait := bus.Wait{For: time.Duration(r.WaitSeconds) * time.Second}
	if r.taskID != nil {
		wait.Topics = []string{bus.AccountTopic(r.owner.ID)}
	}
	err = s.Signals.Poll(ctx, caller, wait, func(caller *auth.Caller) (bool, error) {
		standing, err := read(caller)
		if err != nil {
			return false, err
		}
		if !standing.IsEmployee() {
			return false, api.Forbidden.Errorf("the employee is not active")
		}
		if err := s.seedFor(ctx, standing.Principal); err != nil {
			return false, err
		}
		r.owner, r.paused = standing.Principal, standing.Paused
		decision, err = s.decisions.Do(ctx, r)
		return err == nil && decision.Decision != api.ActionAsk, err
	})
	return decision, err
}
