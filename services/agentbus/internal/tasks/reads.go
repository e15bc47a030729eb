package tasks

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
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// readTask returns a task of the caller's. A channel reaches only those that it sent for its present employee.
func (s *Service) readTask(ctx context.Context, caller *auth.Caller, id uuid.UUID) (store.Task, error) {
	row, err := s.queries(pg.As(caller.Account.ID)).GetTask(ctx, store.GetTaskParams{ID: id, AssigneeID: caller.Account.ID})
	if err == nil && caller.Kind == api.ChannelToken && (row.ChannelID == nil || *row.ChannelID != caller.CredentialID) {
		return store.Task{}, api.NotFound
	}
	return row, err
}

func (s *Service) getTask(ctx context.Context, caller *auth.Caller, in *api.TaskWatch) (*api.Task, error) {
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
	shown, err := s.viewFor(caller, row)
	if err != nil {
		return nil, err
	}
	return shown, s.explainHolds(ctx, caller, shown)
}

func (s *Service) listTasks(ctx context.Context, caller *auth.Caller, in *api.TaskQuery) (*api.List[api.Task], error) {
	statuses, err := parseStatuses(in.Status)
	if err != nil {
		return nil, err
	}
	owner := caller.Account.ID
	var rows []store.Task
	if in.Number != 0 {
		rows, err = s.queries(pg.As(owner)).TaskByNumber(ctx, store.TaskByNumberParams{Number: in.Number, AssigneeID: owner})
	} else {
		rows, err = s.queries(pg.As(owner)).ListTasks(ctx, store.ListTasksParams{
			AssigneeID: owner, Statuses: statuses, Route: in.Route, Archived: in.Archived, Before: paging.Before(in.Cursor), RowLimit: paging.RowLimit(in.Limit),
		})
	}
	if err != nil {
		return nil, err
	}
	return s.page(ctx, caller, in.Page, rows)
}

// page turns rows into one page of a list.
func (s *Service) page(ctx context.Context, caller *auth.Caller, asked api.Page, rows []store.Task) (*api.List[api.Task], error) {
	page := paging.Fit(asked, rows, api.MaxTaskPageBytes, func(row store.Task) int {
		return len(row.SealedRequest) + len(row.SealedPlan) + len(row.SealedReport) + len(row.History)
	})
	list, err := paging.NewList(page, rows, func(row store.Task) (api.Task, uuid.UUID, error) {
		shown, err := s.view(row)
		if err != nil {
			return api.Task{}, row.ID, err
		}
		return *shown, row.ID, nil
	})
	if err != nil {
		return nil, err
	}
	shown := make([]*api.Task, len(list.Items))
	for i := range list.Items {
		shown[i] = &list.Items[i]
	}
	return list, s.explainHolds(ctx, caller, shown...)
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

func (s *Service) getScreenshot(ctx context.Context, caller *auth.Caller, in *api.ByID) (*api.File, error) {
	owner := caller.Account.ID
	sealed, err := s.queries(pg.As(owner)).GetScreenshot(ctx, store.GetScreenshotParams{TaskID: in.ID, AssigneeID: owner})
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

// viewFor unseals a task for its employee or its channel.
func (s *Service) viewFor(caller *auth.Caller, row store.Task) (*api.Task, error) {
	shown, err := s.view(row)
	if err == nil && caller.Kind == api.ChannelToken {
		hideReceipts(shown)
	}
	return shown, err
}

// hideReceipts leaves out what only the employee may see. A receipt holds whatever
// the site's forms sent, while a channel is owed only what the route reads for it.
func hideReceipts(shown *api.Task) {
	shown.Receipt = nil
	shown.EarlierReceipts = nil
	for i := range shown.LateResults {
		shown.LateResults[i].Receipt = nil
	}
}

// view unseals all of a task.
func (s *Service) view(row store.Task) (*api.Task, error) {
	var asked request
	var confirmed plan
	t, err := s.open(row, time.Time{})
	if err := errors.Join(err,
		s.Vault.OpenJSON(row.ID, requestField, row.SealedRequest, &asked),
		s.Vault.OpenJSON(row.ID, planField, row.SealedPlan, &confirmed)); err != nil {
		return nil, err
	}
	// Format 1 stored no ids.
	route.AssignIDs(confirmed.Steps)
	created := api.TaskMoment{At: row.CreatedAt.UTC(), Status: api.TaskAwaitingConfirmation, Cause: api.CauseCreated}
	return &api.Task{
		ID: row.ID, Number: row.Number, Status: t.status(), Cause: api.TaskCause(row.Cause), Version: row.Version,
		Route: row.Route, RouteTitle: row.RouteTitle, Kind: api.RouteKind(row.Kind), Origins: confirmed.Origins, TimeoutSeconds: int(row.TimeoutSeconds),
		Origin: originOf(row.ChannelID), AssigneeID: row.AssigneeID, CreatedBy: row.CreatedBy,
		ChannelID: row.ChannelID, ChannelName: row.ChannelName, Sender: asked.Sender,
		Text: asked.Text, Params: asked.Params, Lists: asked.Lists, Parameters: asked.Parameters, Steps: confirmed.Steps,
		Attempt: int(row.Attempt), Writes: t.history.Writes, Timeline: append([]api.TaskMoment{created}, t.history.Moments...),
		Output: t.report.Output, Error: t.report.Error, FailedStep: t.report.FailedStep, FailedItem: t.report.FailedItem,
		ResumeFrom: t.history.ResumeFrom, HasScreenshot: row.HasScreenshot,
		Receipt: t.report.Receipt, EarlierReceipts: t.report.EarlierReceipts,
		Uploads: slices.Concat(asked.Uploads, t.report.Uploads), Files: t.report.downloadedFiles(), Tables: t.report.Tables.Rows, TableColumns: t.report.Tables.Columns,
		Note: t.report.Note, LateResults: t.report.LateResults, Unresolved: row.Unresolved,
		BatchID: row.BatchID, ConsentID: row.ConsentID,
		Archived: row.Archived, Deleted: row.Deleted, CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(),
	}, nil
}
