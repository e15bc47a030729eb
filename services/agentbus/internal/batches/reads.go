package batches

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/paging"
	"github.com/ambitworks/ambit/services/agentbus/internal/batches/internal/store"
	"github.com/ambitworks/ambit/services/agentbus/internal/routes"
)

func (s *server) get(ctx context.Context, caller *auth.Caller, in *api.BatchQuery) (*api.TaskBatch, error) {
	var b store.Batch
	var first, shown *api.TaskBatch
	err := s.Signals.Poll(ctx, caller, bus.Wait{For: time.Duration(in.WaitSeconds) * time.Second}, func(caller *auth.Caller) (_ bool, err error) {
		if b, err = s.queries(caller.Account.ID).GetBatch(ctx, store.GetBatchParams{ID: in.ID, OwnerID: caller.Account.ID}); err != nil {
			return false, err
		}
		if shown, err = s.view(ctx, b); err != nil {
			return false, err
		}
		first = cmp.Or(first, shown)
		return shown.Status != api.BatchRunning || shown.ToRun() != first.ToRun(), nil
	})
	if err != nil {
		return nil, err
	}
	return shown, s.addRows(ctx, shown, b, *in)
}

func (s *server) list(ctx context.Context, caller *auth.Caller, in *api.BatchListQuery) (*api.List[api.TaskBatch], error) {
	rows, err := s.queries(caller.Account.ID).ListBatches(ctx, store.ListBatchesParams{
		OwnerID: caller.Account.ID, Waiting: in.Waiting, Before: paging.Before(in.Cursor), RowLimit: paging.RowLimit(in.Limit),
	})
	if len(rows) == 0 || err != nil {
		return &api.List[api.TaskBatch]{}, err
	}
	shown, err := s.views(ctx, rows...)
	if err != nil {
		return nil, err
	}
	return paging.NewList(in.Page, shown, func(b api.TaskBatch) (api.TaskBatch, uuid.UUID, error) {
		b.Parameters = nil
		b.Origins = nil
		b.Steps = nil
		return b, b.ID, nil
	})
}

func (s *server) view(ctx context.Context, b store.Batch) (*api.TaskBatch, error) {
	shown, err := s.views(ctx, b)
	if err != nil {
		return nil, err
	}
	return &shown[0], nil
}

// views unseals and counts batches of one employee. It leaves out their rows.
func (s *server) views(ctx context.Context, batches ...store.Batch) ([]api.TaskBatch, error) {
	which := store.CountTasksParams{OwnerID: batches[0].OwnerID}
	for _, b := range batches {
		which.Batches = append(which.Batches, b.ID)
	}
	counted, err := s.queries(which.OwnerID).CountTasks(ctx, which)
	if err != nil {
		return nil, err
	}
	set, err := s.routes.Current(ctx)
	if err != nil {
		return nil, err
	}
	var all []api.TaskBatch
	for _, b := range batches {
		var about details
		if err := s.Vault.OpenJSON(b.ID, detailsField, b.SealedDetails, &about); err != nil {
			return nil, err
		}
		shown := api.TaskBatch{
			ID: b.ID, Status: statusOf(&b), Reason: api.BatchReason(b.Reason), Version: versionOf(&b, set),
			Name: about.Name, Route: b.Route, RouteTitle: b.RouteTitle,
			Total: int(b.RowCount), Counts: countRows(b, counted), Repeated: int(b.RepeatCount),
			Parameters: about.Parameters, IgnoredColumns: about.Ignored, AbsentColumns: about.Absent, DecimalMark: about.DecimalMark,
			CreatedAt: b.CreatedAt.UTC(), ConfirmedAt: b.ConfirmedAt, UpdatedAt: b.UpdatedAt.UTC(),
		}
		if r, err := set.Playbook(b.Route); err == nil && shown.Status != api.BatchRunning && shown.Status != api.BatchCancelled {
			shown.Origins = r.Origins
			shown.Steps = r.Steps
		}
		all = append(all, shown)
	}
	return all, nil
}

// versionOf is a sum of two numbers that only rise, so it changes whenever what a confirmation would mean does.
func versionOf(b *store.Batch, set *routes.Set) int64 { return b.Version + set.Revision(b.Route) }

// unstarted is the status of a valid row that has no task.
func unstarted(b store.Batch) api.RowStatus {
	switch {
	case api.BatchReason(b.Reason) == api.BatchBackupRestored:
		return api.RowStatus(api.TaskOutcomeUnknown) // It may have run after the backup was taken.
	case statusOf(&b).Ended():
		return api.RowStatus(api.TaskCancelled)
	}
	return api.RowWaiting
}

func countRows(b store.Batch, counted []store.CountTasksRow) map[api.RowStatus]int {
	counts := map[api.RowStatus]int{api.RowInvalid: int(b.InvalidCount)}
	if b.SkipRepeats {
		counts[api.RowSkipped] = int(b.RepeatCount)
	}
	for _, count := range counted {
		if count.BatchID == b.ID {
			counts[api.RowStatus(count.Status)] = int(count.Tasks)
		}
	}
	rest := int(b.RowCount)
	for _, count := range counts {
		rest -= count
	}
	counts[unstarted(b)] += rest
	maps.DeleteFunc(counts, func(_ api.RowStatus, count int) bool { return count == 0 })
	return counts
}

// addRows gives a batch one page of its rows.
func (s *server) addRows(ctx context.Context, shown *api.TaskBatch, b store.Batch, in api.BatchQuery) error {
	statuses, err := parseStatuses(in.Status)
	if err != nil {
		return err
	}
	limit := cmp.Or(in.Limit, api.MaxBatchRows)
	rows, err := s.queries(b.OwnerID).ReadRows(ctx, store.ReadRowsParams{
		BatchID: b.ID, OwnerID: b.OwnerID, SkipRepeats: b.SkipRepeats, Unstarted: string(unstarted(b)), Statuses: statuses,
		FromRow: int32(in.FromRow), RowLimit: int32(limit) + 1, MostBytes: api.MaxBatchPageBytes, //nolint:gosec // The schema bounds both.
	})
	if err != nil {
		return err
	}
	shown.Rows = make([]api.BatchRow, 0, len(rows))
	for i, row := range rows {
		if i == limit || row.BytesBefore >= api.MaxBatchPageBytes {
			shown.NextRow = int(row.Number)
			break
		}
		var values rowValues
		if err := s.Vault.OpenJSON(b.ID, rowField(row.Number), row.SealedValues, &values); err != nil {
			return err
		}
		one := api.BatchRow{Row: int(row.Number), Status: api.RowStatus(row.Status), Params: values.Params, Error: values.Error, Repeats: row.Repeats}
		if row.TaskID != nil {
			one.TaskID = row.TaskID
			one.TaskNumber = *row.TaskNumber
			if err := s.tasks.AddOutcome(&one, row.SealedReport); err != nil {
				return err
			}
		}
		shown.Rows = append(shown.Rows, one)
	}
	return nil
}

func parseStatuses(list string) ([]string, error) {
	var all []string
	for _, status := range api.RowStatuses {
		all = append(all, string(status))
	}
	if list == "" {
		return all, nil
	}
	wanted := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	if slices.ContainsFunc(wanted, func(status string) bool { return !slices.Contains(all, status) }) {
		return nil, api.Invalid("status", "must be among %s", strings.Join(all, ", "))
	}
	return wanted, nil
}
