package worker

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// taskStore is the playbook.Store of a task. Its files are Ambit's, and its tables go with the result.
type taskStore struct {
	ctx    context.Context
	files  link.Files
	tables map[string]api.Table
}

func (r *run) files() link.Files { return link.Files{Link: r.link, Lease: r.lease, TaskID: r.task.ID} }

func (s *taskStore) Fetch(id string) (*browser.File, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, errors.New("it names none of the task's files")
	}
	name, content, err := s.files.Read(s.ctx, parsed)
	return &browser.File{Name: name, Bytes: content}, err
}

func (s *taskStore) KeepFile(step int, as string, file browser.File) error {
	_, err := s.files.Write(s.ctx, step, as, file.Name, file.Bytes)
	return err
}

func (s *taskStore) KeepTable(as string, table api.Table) {
	if s.tables == nil {
		s.tables = map[string]api.Table{}
	}
	s.tables[as] = table
}
