package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
)

// A disk snapshot or a copied data folder that is put back looks like the real database, and would
// have finished tasks run again. Only the workers know better. Each write that is allowed gives its
// worker a proof, which the worker shows when it next wants to write in that task.

const proofField = "proof of a write"

// proofOfWrite is when the run's latest write was announced, which is now unless the announcement is a repeat.
// It is sealed, so that no worker can pause everyone's work with a proof of its own making.
func (s *Service) proofOfWrite(t *task) []byte {
	at := t.history.Writes[len(t.history.Writes)-1].At
	return s.Vault.Seal(t.ID, proofField, at.AppendFormat(nil, time.RFC3339Nano))
}

// hasForgotten reports whether the proof is of a write that the task's history does not account for.
// A proof that does not open, such as one from a file that was cut short, proves nothing.
func (s *Service) hasForgotten(t *task, proof []byte) bool {
	text, err := s.Vault.Open(t.ID, proofField, proof)
	if err != nil {
		return false
	}
	proved, err := time.Parse(time.RFC3339Nano, string(text))
	if err != nil {
		return false
	}
	// The history keeps only the latest writes, so a later one counts too.
	recorded := slices.ContainsFunc(t.history.Writes, func(write api.TaskWriteRecord) bool { return !write.At.Before(proved) })
	doubted := slices.ContainsFunc(t.history.Moments, func(moment api.TaskMoment) bool {
		return moment.Cause == api.CauseBackupRestored && moment.At.After(proved)
	})
	return !recorded && !doubted
}

// stopForReview gives the task to its employee, pauses all work and refuses the write.
func (s *Service) stopForReview(ctx context.Context, tx *pg.Tx, t *task) error {
	if _, err := bus.Call(ctx, s.Bus, internalapi.PauseForReview, bus.From{}, internalapi.ForgottenWrite{TaskID: t.ID}); err != nil {
		return err
	}
	s.Log.Warn("a worker has proved a write that this database has forgotten, so it is an older copy. "+
		"Work is paused: stop Ambit, and run `ambit restore` with no file", "task", t.Number)
	t.EverWrote = true
	if err := s.move(ctx, tx, t, api.CauseBackupRestored, uuid.Nil); err != nil {
		return err
	}
	return refusalAfterCommit{api.TaskNotRunning.Errorf("this worker has written in task %d before, and Ambit's database has forgotten that", t.Number)}
}
