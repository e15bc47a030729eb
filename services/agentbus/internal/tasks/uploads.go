package tasks

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// findUploads describes the files that a request's values name, and refuses one that is not the holder's.
func (s *Service) findUploads(ctx context.Context, holder files.Holder, r *route.Route, values route.Values) (uploads []api.TaskFile, err error) {
	ids := r.Files(values)
	if len(ids) == 0 {
		return nil, nil
	}
	if len(ids) > api.MaxTaskFiles {
		return nil, api.Invalid("params", "may name at most %d files", api.MaxTaskFiles)
	}
	err = s.DB.Tx(ctx, pg.As(holder.Owner), func(tx *pg.Tx) error {
		for _, id := range ids {
			as := parameterOf(values, id)
			file, err := s.files().Find(ctx, tx, holder, id)
			if err != nil {
				return explainMissingUpload(err, as)
			}
			uploads = append(uploads, api.TaskFile{ID: id, As: as, Name: file.Name, Size: file.Size})
		}
		return nil
	})
	return uploads, err
}

func explainMissingUpload(err error, parameter string) error {
	if errors.Is(err, api.NotFound) {
		return api.Invalid("params."+parameter, "is no file that you have uploaded; an upload that no task takes is erased after %.0f minutes",
			api.UnusedFileLifetime.Minutes())
	}
	return err
}

// parameterOf returns the name of the parameter, or of the list, that holds a file's id.
func parameterOf(values route.Values, id uuid.UUID) string {
	for _, name := range slices.Sorted(maps.Keys(values.Params)) {
		if values.Params[name] == id.String() {
			return name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values.Lists)) {
		for _, item := range values.Lists[name] {
			if slices.Contains(slices.Collect(maps.Values(item)), id.String()) {
				return name
			}
		}
	}
	return ""
}

// attachUploads gives a task that has just been created the files that its request names.
func (s *Service) attachUploads(ctx context.Context, tx *pg.Tx, created store.Task) error {
	var asked struct {
		Uploads []api.TaskFile `json:"uploads"`
	}
	if err := s.Vault.OpenJSON(created.ID, requestField, created.SealedRequest, &asked); err != nil {
		return err
	}
	for _, upload := range asked.Uploads {
		// It may have expired since it was found.
		if _, err := s.files().Find(ctx, tx, files.Holder{Owner: created.AssigneeID}, upload.ID); err != nil {
			return explainMissingUpload(err, upload.As)
		}
		if err := files.Attach(ctx, tx, created.AssigneeID, created.ID, upload.ID); err != nil {
			return err
		}
	}
	return nil
}

// GiveFiles returns the files that an agent wants to upload. Each must be its task's already,
// or an upload of its channel's that no task has taken, which then becomes this one's.
func (s *Service) GiveFiles(ctx context.Context, caller *auth.Caller, task uuid.UUID, ids []uuid.UUID) (given []api.TaskFile, err error) {
	if _, err := s.FindAgentRun(ctx, caller, task); err != nil {
		return nil, err
	}
	err = s.DB.Tx(ctx, pg.As(caller.Account.ID), func(tx *pg.Tx) error {
		t, err := s.lockTask(ctx, tx, caller.Account.ID, task)
		if err != nil {
			return err
		}
		for _, id := range ids {
			file, err := s.files().OfTask(ctx, tx, t.AssigneeID, t.ID, id)
			if errors.Is(err, api.NotFound) {
				file, err = s.takeUpload(ctx, tx, t, id)
			}
			if errors.Is(err, api.NotFound) {
				return api.Invalid("file_ids", "%s is neither one of the task's files nor a new upload of this channel's", id)
			}
			if err != nil {
				return err
			}
			given = append(given, api.TaskFile{ID: id, Name: file.Name, Size: file.Size})
		}
		return nil
	})
	return given, err
}

func (s *Service) takeUpload(ctx context.Context, tx *pg.Tx, t *task, id uuid.UUID) (*api.UploadedFile, error) {
	file, err := s.files().Find(ctx, tx, files.Holder{Owner: t.AssigneeID, Channel: t.ChannelID}, id)
	switch {
	case err != nil:
		return nil, err
	case file.ExpiresAt.IsZero():
		return nil, api.NotFound // It is another task's.
	case len(t.report.Uploads) >= api.MaxTaskFiles:
		return nil, api.TooLarge.Errorf("a task may be given at most %d files", api.MaxTaskFiles)
	}
	t.report.Uploads = append(t.report.Uploads, api.TaskFile{ID: id, Name: file.Name, Size: file.Size})
	event := t.event(audit.TaskFileAdded, t.AssigneeID, audit.Data{"file_id": id})
	return file, errors.Join(files.Attach(ctx, tx, t.AssigneeID, t.ID, id), s.save(ctx, tx, t, event))
}
