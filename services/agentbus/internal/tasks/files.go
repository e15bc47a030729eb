package tasks

import (
	"context"
	"errors"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/files"
)

// download is a file that a run has fetched.
type download struct {
	api.TaskFile
	Attempt int32 `json:"attempt"`
	Step    int   `json:"step"`
}

func (s *Service) handleFiles() {
	bus.Handle(s.Server, internalapi.DescribeTaskFile, s.describeFile)
	bus.Handle(s.Server, internalapi.ReadTaskFile, s.readFile)
	bus.Handle(s.Server, internalapi.ReadTaskTable, s.readTable)
	bus.Handle(s.Server, api.WorkerReadFile, s.readFileForWorker)
	bus.Handle(s.Server, api.WorkerWriteFile, s.storeDownload)
}

func (s *Service) files() files.Store { return files.Store{Vault: s.Vault} }

func (s *Service) describeFile(ctx context.Context, caller *auth.Caller, in *api.TaskFileRef) (*api.TaskFile, error) {
	row, err := s.readTask(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	file, err := s.files().OfTask(ctx, s.DB.With(pg.As(row.AssigneeID)), row.AssigneeID, row.ID, in.FileID)
	if err != nil {
		return nil, err
	}
	return &api.TaskFile{ID: file.ID, Name: file.Name, Size: file.Size}, nil
}

func (s *Service) readFile(ctx context.Context, caller *auth.Caller, in *internalapi.TaskFilePart) (*api.File, error) {
	row, err := s.readTask(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	part, err := s.files().Read(ctx, s.DB.With(pg.As(row.AssigneeID)), row.AssigneeID, row.ID, in.FileID, in.Part)
	if err != nil {
		return nil, err
	}
	return &api.File{Body: part.Bytes}, nil
}

func (s *Service) readFileForWorker(ctx context.Context, caller *auth.Caller, in *api.FileReadRequest) (*api.FilePart, error) {
	row, _, err := s.runningTask(ctx, caller.CredentialID, in.Lease, in.TaskID)
	if err != nil {
		return nil, err
	}
	part, err := s.files().Read(ctx, s.DB.With(pg.As(row.AssigneeID)), row.AssigneeID, row.ID, in.FileID, in.Part)
	if errors.Is(err, api.NotFound) {
		return nil, api.NotFound.Errorf("task %d has no such file", row.Number)
	}
	return part, err
}

// storeDownload checks, as result does, only that the task is still this worker's:
// the file may be all that shows for a write that was made.
func (s *Service) storeDownload(ctx context.Context, caller *auth.Caller, in *api.FileWriteRequest) (stored *api.TaskFile, err error) {
	w, err := s.identify(ctx, caller.CredentialID)
	if err != nil {
		return nil, err
	}
	err = s.transact(ctx, w.employee.ID, func(tx *pg.Tx) error {
		l, err := lockLease(ctx, tx, w.employee.ID)
		if err != nil {
			return err
		}
		if !l.heldBy(w.id, in.Lease) {
			return errReplaced
		}
		t, err := s.lockTask(ctx, tx, l.AccountID, in.TaskID)
		if err != nil {
			return err
		}
		if t.status() != api.TaskRunning || t.Epoch != in.Epoch {
			return notRunning(t)
		}
		stored, err = s.appendDownload(ctx, tx, t, in)
		return err
	})
	return stored, err
}

func (s *Service) appendDownload(ctx context.Context, tx *pg.Tx, t *task, in *api.FileWriteRequest) (*api.TaskFile, error) {
	holder := files.Holder{Owner: t.AssigneeID, Channel: t.ChannelID}
	if in.Part == 0 {
		if _, err := s.files().Begin(ctx, tx, holder, in.FileID, in.Name); err != nil {
			return nil, err
		}
	}
	file, isNew, err := s.files().Append(ctx, tx, holder, files.Part{FileID: in.FileID, Number: in.Part, Bytes: in.Bytes, Last: in.Last})
	if err != nil {
		return nil, err
	}
	shown := &api.TaskFile{ID: file.ID, As: in.As, Name: file.Name, Size: file.Size}
	if !isNew || !in.Last {
		return shown, nil
	}
	return shown, s.addDownload(ctx, tx, t, download{TaskFile: *shown, Attempt: t.Attempt, Step: in.Step})
}

// addDownload gives the task a file. It replaces what the same step of a playbook fetched in an earlier run.
func (s *Service) addDownload(ctx context.Context, tx *pg.Tx, t *task, fetched download) error {
	var failures []error
	t.report.Downloads = slices.DeleteFunc(t.report.Downloads, func(old download) bool {
		replaced := api.RouteKind(t.Kind) == api.RoutePlaybook && old.Attempt < fetched.Attempt && old.Step == fetched.Step
		if replaced {
			failures = append(failures, files.Detach(ctx, tx, t.AssigneeID, t.ID, &old.ID))
		}
		return replaced
	})
	if len(t.report.Downloads) >= api.MaxTaskFiles {
		return api.TooLarge.Errorf("a task may download at most %d files", api.MaxTaskFiles)
	}
	t.report.Downloads = append(t.report.Downloads, fetched)
	event := t.event(audit.TaskFileDownloaded, t.AssigneeID, audit.Data{"file_id": fetched.ID, "size": fetched.Size, "step": fetched.Step})
	return errors.Join(append(failures, files.Attach(ctx, tx, t.AssigneeID, t.ID, fetched.ID), s.save(ctx, tx, t, event))...)
}

func (r report) downloadedFiles() []api.TaskFile {
	var shown []api.TaskFile
	for _, fetched := range r.Downloads {
		shown = append(shown, fetched.TaskFile)
	}
	return shown
}
