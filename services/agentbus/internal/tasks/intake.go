package tasks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

func (s *Service) createTask(ctx context.Context, caller *auth.Caller, in *api.NewTask) (*api.Task, error) {
	return s.intake(ctx, caller, in.TaskRequest, in.IdempotencyKey)
}

func (s *Service) receiveMessage(ctx context.Context, caller *auth.Caller, in *api.ChannelMessage) (*api.Task, error) {
	return s.intake(ctx, caller, in.TaskRequest, in.IdempotencyKey)
}

// intake creates a task from a request. If the idempotency key was used before, it returns that task.
func (s *Service) intake(ctx context.Context, caller *auth.Caller, in api.TaskRequest, key string) (*api.Task, error) {
	row := store.CreateTaskParams{ID: api.NewID(), AssigneeID: caller.Account.ID, Generation: caller.Account.Generation}
	var channel uuid.UUID
	if caller.Kind == api.ChannelToken {
		channel = caller.CredentialID
		row.ChannelID = &channel
		row.ChannelName = caller.CredentialName
	}
	if key != "" {
		canonical, err := json.Marshal([]any{in.Text, in.Route, in.Params, in.Sender}, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		row.KeyDigest = s.Vault.Digest(slices.Concat(row.AssigneeID[:], channel[:], []byte(key)))
		row.RequestDigest = s.Vault.Digest(slices.Concat(row.KeyDigest, canonical))
		if first, err := s.firstWithKey(ctx, caller, row); !errors.Is(err, api.NotFound) {
			return first, err
		}
	}
	preparer, err := s.findRoute(ctx, in, row)
	if err != nil {
		return nil, err
	}
	values, err := s.fill(ctx, &row, preparer, route.NewMessage(in.Text), in)
	if err != nil {
		return nil, err
	}
	var consents []uuid.UUID
	if preparer.Unattended && row.ChannelID != nil {
		if consents, err = s.Consents.Covering(ctx, row.AssigneeID, channel, preparer.Saved, values); err != nil {
			return nil, err
		}
	}
	var created store.Task
	err = s.DB.Tx(ctx, pg.As(row.AssigneeID), func(tx *pg.Tx) (err error) {
		if len(consents) > 0 {
			if row.ConsentID, err = s.Consents.Spend(ctx, tx, row.AssigneeID, consents, row.ID); err != nil {
				return err
			}
		}
		created, err = s.insert(ctx, tx, row)
		return err
	})
	if errors.Is(err, api.NotFound) { // Another request with this key got in first.
		return s.firstWithKey(ctx, caller, row)
	}
	if err != nil {
		return nil, err
	}
	return s.view(created)
}

// insert stores a new task. One that belongs to a batch or a standing consent is queued at once.
func (s *Service) insert(ctx context.Context, tx *pg.Tx, row store.CreateTaskParams) (store.Task, error) {
	created, err := store.New(tx).CreateTask(ctx, row)
	if err != nil {
		return created, err
	}
	if err := s.attachUploads(ctx, tx, created); err != nil {
		return created, err
	}
	event := audit.Entry{Type: audit.TaskCreated, Actor: row.AssigneeID, Subject: row.ID.String(), Data: audit.Data{
		"number": created.Number, "route": row.Route, "assignee_id": row.AssigneeID,
		"origin": originOf(row.ChannelID), "channel_id": row.ChannelID, "credential_id": auth.CredentialFrom(ctx).ID,
	}}
	if row.BatchID != nil || row.ConsentID != nil {
		return s.queueUnasked(ctx, tx, created, event)
	}
	s.notify(tx, row.AssigneeID)
	return created, s.Audit.Record(ctx, tx, event)
}

func (s *Service) firstWithKey(ctx context.Context, caller *auth.Caller, repeat store.CreateTaskParams) (*api.Task, error) {
	first, err := s.queries(pg.As(repeat.AssigneeID)).TaskByKey(ctx, store.TaskByKeyParams{KeyDigest: repeat.KeyDigest, AssigneeID: repeat.AssigneeID})
	if err != nil {
		return nil, err
	}
	if !first.Deleted && !bytes.Equal(first.RequestDigest, repeat.RequestDigest) {
		return nil, api.Conflict.Errorf("this Idempotency-Key was used for another request, task %d", first.Number)
	}
	return s.viewFor(caller, first)
}

// findRoute matches a request, and then checks that the employee holds its route.
func (s *Service) findRoute(ctx context.Context, in api.TaskRequest, row store.CreateTaskParams) (none routes.Preparer, _ error) {
	set, err := s.routes.Current(ctx)
	if err != nil {
		return none, err
	}
	found := set.Matching(in.Route, route.NewMessage(in.Text))
	deny := func(refusal *api.Error, subject string, facts audit.Data) error {
		record, unrecorded := s.denials.shouldRecord(row.AssigneeID, refusal.Code)
		if !record {
			return refusal
		}
		if unrecorded > 0 {
			facts["unrecorded"] = unrecorded
		}
		facts["stage"] = "intake"
		facts["reason"] = refusal.Code
		facts["channel_id"] = row.ChannelID
		entry := audit.Entry{Type: audit.TaskDenied, Actor: row.AssigneeID, Subject: subject, Data: facts}
		return cmp.Or[error](s.Audit.RecordAlone(ctx, entry), refusal)
	}
	if len(found) != 1 {
		var keys []string
		for _, r := range found {
			keys = append(keys, r.Key)
		}
		refusal := api.RouteUnknown.Errorf("the request matches no enabled route")
		if len(found) > 1 {
			refusal = api.RouteAmbiguous.Errorf("the request matches %d routes; reword it, or name one in `route`", len(found))
		}
		return none, deny(refusal, row.AssigneeID.String(), audit.Data{"routes": keys})
	}
	r := found[0]
	employee, err := s.Directory.AccountState(ctx, row.AssigneeID, r.Key)
	if err != nil {
		return none, err
	}
	if !employee.Granted || !employee.Honors(row.Generation) {
		return none, deny(routes.NotGranted(r.Key), r.Key, audit.Data{"route": r.Key})
	}
	return s.routes.Preparer(ctx, r)
}

// fill reads a request's values, and writes them and the steps into row.
func (s *Service) fill(ctx context.Context, row *store.CreateTaskParams, r routes.Preparer, message route.Message, in api.TaskRequest) (route.Values, error) {
	values, steps, err := r.Prepare(message, in.Params)
	if err != nil {
		return values, routes.Invalid(err)
	}
	row.Route = r.Key
	row.RouteRevision = r.Revision()
	row.RouteTitle = r.Title
	row.Kind = string(r.Kind)
	row.TimeoutSeconds = int32(r.TimeoutFor(steps).Seconds())
	asked := request{Text: in.Text, Sender: in.Sender, Params: values.Params, Lists: values.Lists, Parameters: r.Labels()}
	if asked.Uploads, err = s.findUploads(ctx, files.Holder{Owner: row.AssigneeID, Channel: row.ChannelID}, r.Route, values); err != nil {
		return values, err
	}
	if row.SealedRequest, err = s.Vault.SealJSON(row.ID, requestField, asked); err != nil {
		return values, err
	}
	row.SealedPlan, err = s.Vault.SealJSON(row.ID, planField, plan{r.Origins, steps})
	return values, err
}
