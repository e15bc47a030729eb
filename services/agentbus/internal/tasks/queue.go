package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/agentbus/internal/profile"
)

// queue is what one employee's worker has to do: the running task, if there is one, and
// the first queued task of each revision of a route, which stands for all of that revision.
type queue []queueEntry

type queueEntry struct {
	plan
	id           uuid.UUID
	route        string
	running      bool
	waitingSince time.Time
}

// readQueues reads the queues of any number of employees in one query.
func (s *Service) readQueues(ctx context.Context, employees ...uuid.UUID) (map[uuid.UUID]queue, error) {
	if len(employees) == 0 {
		return nil, nil
	}
	rows, err := s.queries(pg.As(employees...)).FirstOfEachRevision(ctx, employees)
	if err != nil {
		return nil, err
	}
	queues := make(map[uuid.UUID]queue, len(employees))
	for _, row := range rows {
		confirmed, err := s.openPlan(row.ID, row.SealedPlan)
		if err != nil {
			return nil, err
		}
		queues[row.AssigneeID] = append(queues[row.AssigneeID], queueEntry{
			plan: confirmed, id: row.ID, route: row.Route, running: api.TaskStatus(row.Status) == api.TaskRunning, waitingSince: row.WaitingSince,
		})
	}
	return queues, nil
}

func (s *Service) readQueue(ctx context.Context, employee uuid.UUID) (queue, error) {
	queues, err := s.readQueues(ctx, employee)
	return queues[employee], err
}

// origins returns those of all the tasks. A task keeps its origins when its route is changed or disabled.
func (q queue) origins() []string {
	var origins []string
	for _, entry := range q {
		origins = append(origins, entry.Origins...)
	}
	return origins
}

// firstRunnable returns the earliest queued task that is not held, or nil.
func (q queue) firstRunnable(checker profile.Checker) *queueEntry {
	for i, entry := range q {
		if !entry.running && checker.Hold(entry.Origins, entry.Steps) == nil {
			return &q[i]
		}
	}
	return nil
}

// awaitedSignIns returns the origins at which an idle worker's tasks wait only for a sign-in.
func (q queue) awaitedSignIns(checker profile.Checker) []string {
	if !checker.KnowsApps() || checker.Employee.Paused {
		return nil
	}
	var origins []string
	for _, entry := range q {
		if entry.running {
			return nil
		}
		origins = append(origins, checker.AwaitedSignIns(entry.Origins, entry.Steps)...)
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
