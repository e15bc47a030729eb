package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestTheCheckerFindsEachBrokenPromise(t *testing.T) {
	id := uuid.New()
	logOf := func(kind audit.EventType, count int) auditLog {
		return auditLog{about: map[[2]string]int{{kind.Name, id.String()}: count}}
	}
	grant := func(used, recorded int, moves ...move) func(*findings) {
		round := &grantRound{grant: id}
		for i, made := range moves {
			round.history = append(round.history, porcupine.Operation{Input: made, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		return func(f *findings) {
			f.checkGrant(round, &api.TaskGrant{ActionsUsed: used}, logOf(audit.ActionAuthorized, recorded))
		}
	}
	task := func(status api.TaskStatus, times int) func(*findings) {
		stored := api.Task{ID: id, Status: status, Writes: []api.TaskWriteRecord{{Step: 1}, {Step: 2}}}
		return func(f *findings) {
			f.checkTasks(&taskRecords{}, []api.Task{stored}, map[write]int{{id, 1}: 1, {id, 2}: times}, logOf(audit.TaskCreated, 1))
		}
	}
	allow, budget := move{kind: allowed}, slices.Repeat([]move{{kind: allowed}}, api.MaxGrantActions)
	delivered := map[string]uuid.UUID{"{}": id}

	for name, c := range map[string]struct {
		check func(*findings)
		want  string
	}{
		"a budget spent exactly":       {grant(200, 200, append(budget, move{kind: refused})...), ""},
		"one action too many":          {grant(201, 201, append(slices.Clone(budget), allow)...), "not linearizable"},
		"refused with budget left":     {grant(1, 1, allow, move{kind: refused}), "not linearizable"},
		"allowed after a revocation":   {grant(1, 1, move{kind: revoked}, allow), "not linearizable"},
		"revived by listing again":     {grant(1, 1, move{kind: edited, revision: 1}, move{kind: edited, revision: 2, listed: true}, allow), "not linearizable"},
		"an action that spent twice":   {grant(2, 2, allow), "promise 3"},
		"an action with no record":     {grant(1, 0, allow), "promise 2"},
		"a task that wrote once":       {task(api.TaskSucceeded, 1), ""},
		"a write made twice":           {task(api.TaskSucceeded, 2), "written 2 times"},
		"queued again after its write": {task(api.TaskQueued, 0), "promise 4"},
		"a lost task":                  {func(f *findings) { f.checkTasks(&taskRecords{confirmed: delivered}, nil, nil, auditLog{}) }, "is lost"},
		"a lost delivery":              {func(f *findings) { f.checkQueue(&queueRecords{delivered: delivered}, nil) }, "is lost"},
		"a lost completion": {func(f *findings) {
			f.checkQueue(&queueRecords{delivered: delivered, claims: []claimRecord{{id, 1, "{}", true}}}, []api.Todo{{ID: id, State: api.TodoPending, Attempt: 1}})
		}, "was completed"},
		"a lost widening":       {func(f *findings) { f.checkWidens(widenRecord{id, []string{"a"}}, &api.Endpoint{}, nil, auditLog{}) }, "is lost"},
		"an unrelayed event":    {func(f *findings) { f.checkStream(idSet{id: true}, nil, idSet{id: true}) }, "not in the stream"},
		"an event from nowhere": {func(f *findings) { f.checkStream(nil, idSet{id: true}, nil) }, "not in the log"},
	} {
		var f findings
		c.check(&f)
		if got := strings.Join(f.violations, "; "); !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
