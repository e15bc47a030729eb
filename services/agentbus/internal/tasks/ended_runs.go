package tasks

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/tasks/internal/store"
)

const (
	// deliveryTimeout is how long the call that ends a task waits for its grant to end too.
	deliveryTimeout = time.Second
	// deliveryRetry is how often a sweep tells browser-grants what it has missed.
	deliveryRetry = 5 * time.Second
	// everyAttempt stands for all the runs of a deleted task, whose cards are erased as well.
	everyAttempt = 0
)

// sessionOf names the browser session of one run. Each run has its own, so a task grant never carries over to the next.
func sessionOf(task uuid.UUID, attempt int32) string { return fmt.Sprintf("%s/%d", task, attempt) }

// leftRunning is called, inside the transaction, whenever a task stops running, for any cause.
func (s *Service) leftRunning(ctx context.Context, tx *pg.Tx, t *task) error {
	run := t.Task
	tx.AfterCommit(func() { s.stopWorker(ctx, run) })
	return s.endSessions(ctx, tx, t, t.Attempt)
}

// stopWorker frees the worker at once. If the message is lost, its next heartbeat tells it.
func (s *Service) stopWorker(ctx context.Context, run store.Task) {
	if api.RouteKind(run.Kind) == api.RoutePlaybook && run.Reported != "" {
		return // The worker ended it.
	}
	held, err := s.queries(pg.As(run.AssigneeID)).ReadLease(ctx, run.AssigneeID)
	if err != nil || held.WorkerLease.CredentialID == nil {
		return
	}
	stop := api.WorkerCommand{Kind: api.CommandStop, TaskID: run.ID, Attempt: int(run.Attempt), Outcome: api.TaskStatus(run.Reported)}
	if body, err := api.Marshal(stop); err == nil {
		_ = s.Bus.NATS.Publish(api.CommandSubject(*held.WorkerLease.CredentialID, run.Epoch), body)
	}
}

// endSessions asks browser-grants, once tx commits, to end an agent task's grant and cancel its cards.
// The request is stored in tx too, so that a sweep repeats it after a crash or an outage.
func (s *Service) endSessions(ctx context.Context, tx *pg.Tx, t *task, attempt int32) error {
	if api.RouteKind(t.Kind) != api.RouteAgent {
		return nil
	}
	ended := store.EndedRunsRow{TaskID: t.ID, Attempt: attempt, AssigneeID: t.AssigneeID}
	tx.AfterCommit(func() {
		ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
		defer cancel()
		_ = s.deliverEndedRun(ctx, ended)
	})
	return store.New(tx.Later()).NoteRunEnded(ctx, store.NoteRunEndedParams(ended))
}

func (s *Service) deliverEndedRun(ctx context.Context, ended store.EndedRunsRow) error {
	sessions := internalapi.TaskSessions{OwnerID: ended.AssigneeID, TaskID: ended.TaskID, Erase: ended.Attempt == everyAttempt}
	if !sessions.Erase {
		sessions.SessionID = sessionOf(ended.TaskID, ended.Attempt)
	}
	if _, err := bus.Call(ctx, s.Bus, internalapi.EndTaskSessions, bus.From{}, sessions); err != nil {
		return err
	}
	return s.queries(pg.As(ended.AssigneeID)).ForgetEndedRun(ctx, store.ForgetEndedRunParams(ended))
}

func (s *Service) deliverEndedRuns(ctx context.Context) error {
	runs, err := s.queries(sweeping).EndedRuns(ctx, sweepBatch)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = s.deliverEndedRun(ctx, runs[i])
	}
	return err
}
