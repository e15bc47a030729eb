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

// request is an action to decide, with all that can be worked out before its owner's lock is taken.
type request struct {
	*api.ActionRequest
	requester
	owner   auth.Principal
	paused  bool
	session uuid.UUID
	verdict classify.Verdict
	// credential is for the audit event. It usually comes from the context, but a batch has a context of its own.
	credential auth.Credential

	// id names the action's row, and its card if it gets one.
	id uuid.UUID
	// digest tells a repeat of the same facts from another action under the same id.
	digest []byte
	// sealed is the action's facts, encrypted.
	sealed []byte

	// gated says that the worker lets no write request leave without consent.
	gated bool
	// withdraw cancels the card that the action has.
	withdraw bool
	// kinds are the digests of the kinds of a request action.
	kinds [][]byte
	// details and screenshot are encrypted, for the card. A gated action gets no card until it brings details.
	details, screenshot []byte
}

// requester is the agent whose browser session it is.
type requester struct {
	holder uuid.UUID // The id of the agent's credential, or of its task.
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
	r, err := s.prepare(in, caller.Account.ID, who, classify.Setting{})
	if err != nil {
		return nil, err
	}
	return s.decideAndWait(ctx, caller, r, func(caller *auth.Caller) (internalapi.AccountState, error) {
		return internalapi.AccountState{Principal: caller.Account, Paused: caller.Paused}, nil
	})
}

func (s *server) authorizeTaskAction(ctx context.Context, caller *auth.Caller, in *internalapi.TaskActionRequest) (*api.ActionDecision, error) {
	who := requester{holder: in.TaskID, taskID: &in.TaskID, name: in.Requester}
	r, err := s.prepare(&in.ActionRequest, in.OwnerID, who, classify.Setting{Gate: in.Gate, Apps: in.Apps})
	if err != nil {
		return nil, err
	}
	r.withdraw = in.Withdraw
	if in.Card != nil {
		if err := s.sealDetails(r, in); err != nil {
			return nil, err
		}
	}
	return s.decideAndWait(ctx, caller, r, func(*auth.Caller) (internalapi.AccountState, error) {
		return s.Directory.AccountState(ctx, in.OwnerID, "")
	})
}

func (s *server) prepare(in *api.ActionRequest, owner uuid.UUID, who requester, setting classify.Setting) (*request, error) {
	if strings.ContainsRune(in.SessionID, 0) || strings.ContainsRune(in.ActionID, 0) {
		return nil, api.InvalidRequest.Errorf("session_id and action_id must not contain U+0000")
	}
	if err := classify.ValidateIn(setting, in.ActionFacts); err != nil {
		return nil, api.InvalidRequest.Errorf("%v", err)
	}
	if in.Action.Kind == api.ActionSendRequest && setting.Gate == nil {
		return nil, api.Invalid("action.kind", "a request is raised only by a worker that holds it")
	}
	r := &request{
		ActionRequest: in,
		requester:     who,
		owner:         auth.Principal{ID: owner},
		id:            api.NewID(),
		session:       sessionKey(owner, who.holder, in.SessionID),
		verdict:       classify.JudgeIn(setting, in.ActionFacts),
		gated:         setting.Gate != nil,
		kinds:         [][]byte{},
	}
	if in.Action.Kind == api.ActionSendRequest {
		for _, kind := range setting.Gate.Kinds {
			r.kinds = append(r.kinds, s.Vault.Digest([]byte(kind.Key)))
		}
	}
	if r.verdict.Denied() {
		in.Action.Text = "" // It may be a password, so not even its digest is kept.
		in.Action.ToolFacts = api.ToolFacts{}
	}
	facts, err := api.Marshal(in.ActionFacts)
	if err != nil {
		return nil, err
	}
	r.digest = s.Vault.Digest(facts)
	r.sealed = s.Vault.Seal(r.id, factsField, facts)
	return r, nil
}

// decideAndWait decides the request. While the decision is to ask and the caller is willing to wait,
// it decides again on each change. readOwner returns the owner's account as it is at that moment.
func (s *server) decideAndWait(ctx context.Context, caller *auth.Caller, r *request, readOwner func(*auth.Caller) (internalapi.AccountState, error)) (decision *api.ActionDecision, err error) {
	r.credential = auth.CredentialFrom(ctx)
	wait := bus.Wait{For: time.Duration(r.WaitSeconds) * time.Second}
	if r.taskID != nil {
		wait.Topics = []string{bus.AccountTopic(r.owner.ID)}
	}
	err = s.Signals.Poll(ctx, caller, wait, func(caller *auth.Caller) (bool, error) {
		state, err := readOwner(caller)
		if err != nil {
			return false, err
		}
		if !state.IsEmployee() {
			return false, api.Forbidden.Errorf("the employee is not active")
		}
		if err := s.seedFor(ctx, state.Principal); err != nil {
			return false, err
		}
		r.owner = state.Principal
		r.paused = state.Paused
		decision, err = s.decisions.Do(ctx, r)
		return err == nil && decision.Decision != api.ActionAsk, err
	})
	return decision, err
}
