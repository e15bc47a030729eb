package agentbus

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/store"
)

const (
	// endingTimeout is how long the call that ends a task waits for its grant to end too.
	endingTimeout = time.Second
	endingRetry   = 5 * time.Second
	// everyAttempt marks the ending of a deleted task, whose cards are erased as well.
	everyAttempt = 0
)

// sessionOf is the browser session of one run. A grant never passes to the next.
func sessionOf(task uuid.UUID, attempt int32) string { return fmt.Sprintf("%s/%d", task, attempt) }

// leftRunning is called, inside the transaction, whenever a task stops running, for any cause.
func (s *agentBus) leftRunning(ctx context.Context, tx *pg.Tx, t *task) error {
	run := t.Task
	tx.AfterCommit(func() { s.stopWorker(ctx, run) })
	return s.endSessions(ctx, tx, t, t.Attempt)
}

// stopWorker frees the worker at once. If the word is lost, its next heartbeat tells it.
func (s *agentBus) stopWorker(ctx context.Context, run store.Task) {
	if api.RouteKind(run.Kind) == api.RoutePlaybook && run.Reported != "" {
		return // The worker ended it.
	}
	held, err := s.with(pg.As(run.AssigneeID)).ReadLease(ctx, run.AssigneeID)
	if err != nil || held.WorkerLease.CredentialID == nil {
		return
	}
	if body, err := api.Marshal(api.WorkerCommand{Kind: api.CommandStop, TaskID: run.ID, Attempt: int(run.Attempt)}); err == nil {
		_ = s.Bus.NATS.Publish(api.CommandSubject(*held.WorkerLease.CredentialID, run.Epoch), body)
	}
}

// endSessions has an agent task's grant ended and its cards cancelled once tx commits.
// That is stored with the change, so the sweep makes up for a crash or an outage.
func (s *agentBus) endSessions(ctx context.Context, tx *pg.Tx, t *task, attempt int32) error {
	if api.RouteKind(t.Kind) != api.RouteAgent {
		return nil
	}
	ending := store.EndedRunsRow{TaskID: t.ID, Attempt: attempt, AssigneeID: t.AssigneeID}
	tx.AfterCommit(func() {
		ctx, cancel := context.WithTimeout(ctx, endingTimeout)
		defer cancel()
		_ = s.deliverEnding(ctx, ending)
	})
	return store.New(tx.Later()).NoteRunEnded(ctx, store.NoteRunEndedParams(ending))
}

func (s *agentBus) deliverEnding(ctx context.Context, ending store.EndedRunsRow) error {
	sessions := internalapi.TaskSessions{OwnerID: ending.AssigneeID, TaskID: ending.TaskID, Erase: ending.Attempt == everyAttempt}
	if !sessions.Erase {
		sessions.SessionID = sessionOf(ending.TaskID, ending.Attempt)
	}
	if _, err := bus.Call(ctx, s.Bus, internalapi.EndTaskSessions, bus.From{}, sessions); err != nil {
		return err
	}
	return s.with(pg.As(ending.AssigneeID)).ForgetEndedRun(ctx, store.ForgetEndedRunParams(ending))
}

func (s *agentBus) deliverEndings(ctx context.Context) error {
	endings, err := s.with(sweeping).EndedRuns(ctx, sweepBatch)
	for i := 0; i < len(endings) && err == nil; i++ {
		err = s.deliverEnding(ctx, endings[i])
	}
	return err
}
