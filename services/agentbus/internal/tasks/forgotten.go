package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

// A disk snapshot or a copied data folder that is put back looks like the real database, and would
// have finished work done again. Only the workers know better. Each write that is allowed gives its
// worker a proof. Before a run's first write, the worker shows its last proof for that task, and its
// last of all: a batch or a schedule would make its tasks again under new ids.

const proofField = "proof of a write"

// writeProof is sealed, so that no worker can pause everyone's work with a proof of its own making.
type writeProof struct {
	TaskID uuid.UUID `json:"task_id"`
	Epoch  int64     `json:"epoch"`
	At     time.Time `json:"at"`
}

// proveWrite returns the proof of the run's latest write.
func (s *Service) proveWrite(t *task) ([]byte, error) {
	latest := t.history.Writes[len(t.history.Writes)-1]
	return s.Vault.SealJSON(t.AssigneeID, proofField, writeProof{TaskID: t.ID, Epoch: t.Epoch, At: latest.At})
}

// hasForgotten reports whether any of the proofs is of a write that the database does not account for.
func (s *Service) hasForgotten(ctx context.Context, tx *pg.Tx, t *task, proofs [][]byte) (bool, error) {
	for _, sealed := range proofs {
		var proof writeProof
		// One that does not open, such as one from a file that was cut short, proves nothing.
		opens := len(sealed) > 0 && s.Vault.OpenJSON(t.AssigneeID, proofField, sealed, &proof) == nil
		if !opens || t.wasReviewedSince(proof) {
			continue
		}
		if recorded, err := isRecorded(ctx, tx, t.AssigneeID, proof); err != nil || !recorded {
			return true, err
		}
	}
	return false, nil
}

// wasReviewedSince reports whether people have been told that the proof's write may be lost:
// by `ambit restore`, which leaps every epoch, or because this task was stopped for it.
func (t *task) wasReviewedSince(proof writeProof) bool {
	return t.Epoch-proof.Epoch > epochLeap/2 || slices.ContainsFunc(t.history.Moments, func(moment api.TaskMoment) bool {
		return moment.Cause == api.CauseBackupRestored && moment.At.After(proof.At)
	})
}

func isRecorded(ctx context.Context, tx *pg.Tx, owner uuid.UUID, proof writeProof) (bool, error) {
	rows, err := store.New(tx).ReadHistory(ctx, store.ReadHistoryParams{ID: proof.TaskID, AssigneeID: owner})
	if err != nil || len(rows) == 0 {
		return false, err
	}
	var stored history
	if err := json.Unmarshal(rows[0], &stored); err != nil {
		return false, err
	}
	// The history keeps only the latest writes, so a later one counts too.
	return slices.ContainsFunc(stored.Writes, func(write api.TaskWriteRecord) bool { return !write.At.Before(proof.At) }), nil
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
	return refusalAfterCommit{api.TaskNotRunning.Errorf("task %d may have been done already: Ambit's database has forgotten a write of this worker", t.Number)}
}
