package agentbus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

// readTask returns a task of the caller's. A channel reaches only those that it sent for its present employee.
func (s *agentBus) readTask(ctx context.Context, caller *auth.Caller, id uuid.UUID) (store.Task, error) {
	row, err := s.with(pg.As(caller.Account.ID)).GetTask(ctx, store.GetTaskParams{ID: id, AssigneeID: caller.Account.ID})
	if err == nil && caller.Kind == api.ChannelToken && (row.ChannelID == nil || *row.ChannelID != caller.CredentialID) {
		return store.Task{}, api.NotFound
	}
	return row, err
}

func (s *agentBus) getTask(ctx context.Context, caller *auth.Caller, in *api.TaskWatch) (*api.Task, error) {
	var first, row store.Task
	err := s.Signals.Poll(ctx, caller, bus.Wait{For: time.Duration(in.WaitSeconds) * time.Second}, func(caller *auth.Caller) (_ bool, err error) {
		row, err = s.readTask(ctx, caller, in.ID)
		if in.Version != 0 {
			return row.Version != in.Version, err
		}
		if first.ID == uuid.Nil {
			first = row
		}
		return row.Status != first.Status || row.Attempt != first.Attempt || api.TaskStatus(row.Status).Finished(), err
	})
	if err != nil {
		return nil, err
	}
	return s.view(row)
}

func (s *agentBus) listTasks(ctx context.Context, caller *auth.Caller, in *api.TaskQuery) (*api.List[api.Task], error) {
	statuses, err := parseStatuses(in.Status)
	if err != nil {
		return nil, err
	}
	owner := caller.Account.ID
	var rows []store.Task
	if in.Number != 0 {
		rows, err = s.with(pg.As(owner)).TaskByNumber(ctx, store.TaskByNumberParams{Number: in.Number, AssigneeID: owner})
	} else {
		rows, err = s.with(pg.As(owner)).ListTasks(ctx, store.ListTasksParams{
			AssigneeID: owner, Statuses: statuses, Route: in.Route, Archived: in.Archived, Before: paging.Before(in.Cursor), RowLimit: paging.RowLimit(in.Limit),
		})
	}
	if err != nil {
		return nil, err
	}
	page := paging.Fit(in.Page, rows, api.MaxTaskPageBytes, func(row store.Task) int {
		return len(row.SealedRequest) + len(row.SealedPlan) + len(row.SealedReport) + len(row.History)
	})
	return paging.NewList(page, rows, func(row store.Task) (api.Task, uuid.UUID, error) {
		shown, err := s.view(row)
		if err != nil {
			return api.Task{}, row.ID, err
		}
		return *shown, row.ID, nil
	})
}

func parseStatuses(list string) ([]string, error) {
	var all []string
	for _, status := range api.TaskStatuses {
		all = append(all, string(status))
	}
	if list == "" {
		return all, nil
	}
	wanted := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	if slices.ContainsFunc(wanted, func(status string) bool { return !slices.Contains(all, status) }) {
		return nil, api.Invalid("status", "must be among %s", strings.Join(all, ", "))
	}
	slices.Sort(wanted)
	return slices.Compact(wanted), nil
}

func (s *agentBus) getScreenshot(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.File, error) {
	owner := caller.Account.ID
	sealed, err := s.with(pg.As(owner)).GetScreenshot(ctx, store.GetScreenshotParams{TaskID: in.ID, AssigneeID: owner})
	if err != nil {
		return nil, err
	}
	image, err := s.Vault.Open(in.ID, screenshotField, sealed)
	return &api.File{Body: image}, err
}

func originOf(channel *uuid.UUID) string {
	if channel == nil {
		return api.TaskOriginManual
	}
	return api.TaskOriginAgentBus
}

// view unseals a task for its employee, its channel or its worker.
func (s *agentBus) view(row store.Task) (*api.Task, error) {
	var asked request
	var pinned plan
	t, err := s.open(row, time.Time{})
	if err := errors.Join(err,
		s.Vault.OpenJSON(row.ID, requestField, row.SealedRequest, &asked),
		s.Vault.OpenJSON(row.ID, planField, row.SealedPlan, &pinned)); err != nil {
		return nil, err
	}
	created := api.TaskMoment{At: row.CreatedAt.UTC(), Status: api.TaskAwaitingConfirmation, Cause: api.CauseCreated}
	return &api.Task{
		ID: row.ID, Number: row.Number, Status: t.status(), Cause: api.TaskCause(row.Cause), Version: row.Version,
		Route: row.Route, RouteTitle: row.RouteTitle, Kind: api.RouteKind(row.Kind), Origins: pinned.Origins, TimeoutSeconds: int(row.TimeoutSeconds),
		Origin: originOf(row.ChannelID), AssigneeID: row.AssigneeID, CreatedBy: row.CreatedBy,
		ChannelID: row.ChannelID, ChannelName: row.ChannelName, Sender: asked.Sender,
		Text: asked.Text, Params: asked.Params, Steps: pinned.Steps,
		Attempt: int(row.Attempt), Writes: t.history.Writes, Timeline: append([]api.TaskMoment{created}, t.history.Moments...),
		Output: t.report.Output, Error: t.report.Error, FailedStep: t.report.FailedStep, HasScreenshot: row.HasScreenshot,
		Note: t.report.Note, LateResults: t.report.LateResults, Unresolved: row.Unresolved,
		Archived: row.Archived, Deleted: row.Deleted, CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(),
	}, nil
}
