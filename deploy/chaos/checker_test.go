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
	grant := func(used, recorded int, calls ...grantCall) func(*findings) {
		round := &grantRound{grant: id}
		for i, made := range calls {
			round.history = append(round.history, porcupine.Operation{Input: made, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		return func(f *findings) {
			f.checkGrant(round, &api.TaskGrant{ActionsUsed: used}, logOf(audit.ActionAuthorized, recorded))
		}
	}
	task := func(status api.TaskStatus, times int) func(*findings) {
		stored := api.Task{ID: id, Status: status, Writes: []api.TaskWriteRecord{{Step: 1}, {Step: 2}}}
		return func(f *findings) {
			f.checkTasks(&taskRecords{}, []api.Task{stored}, logOf(audit.TaskCreated, 1))
			f.checkWrites(stored, map[write]int{{id, 1}: 1, {id, 2}: times})
		}
	}
	allow := grantCall{kind: allowed}
	budget := slices.Repeat([]grantCall{allow}, api.MaxGrantActions)
	delivered := map[string]uuid.UUID{"{}": id}

	for name, c := range map[string]struct {
		check func(*findings)
		want  string
	}{
		"a budget spent exactly":       {grant(200, 200, append(budget, grantCall{kind: refused})...), ""},
		"one action too many":          {grant(201, 201, append(slices.Clone(budget), allow)...), "not linearizable"},
		"refused with budget left":     {grant(1, 1, allow, grantCall{kind: refused}), "not linearizable"},
		"allowed after a revocation":   {grant(1, 1, grantCall{kind: revoked}, allow), "not linearizable"},
		"revived by listing again":     {grant(1, 1, grantCall{kind: edited, revision: 1}, grantCall{kind: edited, revision: 2, listed: true}, allow), "not linearizable"},
		"an action that spent twice":   {grant(2, 2, allow), "promise 3"},
		"an action with no record":     {grant(1, 0, allow), "promise 2"},
		"a task that wrote once":       {task(api.TaskSucceeded, 1), ""},
		"a write made twice":           {task(api.TaskSucceeded, 2), "written 2 times"},
		"queued again after its write": {task(api.TaskQueued, 0), "promise 4"},
		"a lost task":                  {func(f *findings) { f.checkTasks(&taskRecords{confirmed: delivered}, nil, auditLog{}) }, "is lost"},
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

func TestTheCheckerJudgesBrowserTasksByWhatTheSiteStored(t *testing.T) {
	confirmed := invoice{reference: "INV-1", customer: "Acme", amount: "2.50"}
	right := storedInvoice{invoice: confirmed, number: "7", reply: answered}
	changed := func(change func(*storedInvoice)) []storedInvoice {
		record := right
		change(&record)
		return []storedInvoice{record}
	}
	dropped := changed(func(r *storedInvoice) { r.reply = droppedLate })
	announced := []api.TaskWriteRecord{{Step: 4}}

	for name, c := range map[string]struct {
		status api.TaskStatus
		writes []api.TaskWriteRecord
		stored []storedInvoice
		want   string
	}{
		"stored once":              {api.TaskSucceeded, announced, []storedInvoice{right}, ""},
		"stored, answer lost":      {api.TaskOutcomeUnknown, announced, dropped, ""},
		"failed before its write":  {api.TaskFailed, nil, nil, ""},
		"sent again":               {api.TaskOutcomeUnknown, announced, append(slices.Clone(dropped), right), "stored 2 times"},
		"success with no record":   {api.TaskSucceeded, announced, nil, "stored nothing"},
		"success with no answer":   {api.TaskSucceeded, announced, dropped, "dropped late"},
		"stored, and could resume": {api.TaskFailed, announced, dropped, "promise 4"},
		"stored unannounced":       {api.TaskOutcomeUnknown, nil, dropped, "promise 4"},
		"another amount":           {api.TaskSucceeded, announced, changed(func(r *storedInvoice) { r.amount = "250" }), "wrong record"},
		"another number":           {api.TaskSucceeded, announced, changed(func(r *storedInvoice) { r.number = "8" }), "false success"},
		"nobody's record":          {api.TaskOutcomeUnknown, announced, changed(func(r *storedInvoice) { r.reference = "" }), "no task asked for"},
	} {
		var f findings
		f.checkInvoices([]api.Task{{
			Status: c.status,
			Writes: c.writes,
			Params: map[string]string{"reference": confirmed.reference, "customer": confirmed.customer, "amount": confirmed.amount},
			Output: map[string]string{"number": right.number},
		}}, c.stored)
		if got := strings.Join(f.violations, "; "); !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
