package e2e

import (
	"reflect"
	"slices"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func storedOf(t *testing.T, s *ambittest.Stack, kind api.DataKind) api.StoredData {
	t.Helper()
	kinds := ambittest.Call(t, s.Admin.Client, api.GetStorage, api.Empty{}).Kinds
	return kinds[slices.IndexFunc(kinds, func(stored api.StoredData) bool { return stored.Kind == kind })]
}

// ageBy makes all of an owner's data as much older.
func ageBy(s *ambittest.Stack, owner *holdings, interval string) {
	for _, update := range []string{
		"agentbus.tasks set waiting_since = waiting_since - $1::interval where assignee_id = $2",
		"browser_grants.approvals set created_at = created_at - $1::interval, not_after = not_after - $1::interval where owner_id = $2",
		"browser_grants.task_grants set created_at = created_at - $1::interval, expires_at = expires_at - $1::interval, ended_at = ended_at - $1::interval where owner_id = $2",
		"browser_grants.approval_screenshots set created_at = created_at - $1::interval where owner_id = $2",
		"scopes.todos set created_at = created_at - $1::interval, due_at = due_at - $1::interval where owner_id = $2",
		"scopes.deliveries set created_at = created_at - $1::interval where owner_id = $2",
	} {
		s.Exec("update "+update, interval, owner.ID)
	}
}

func TestEachKindIsPrunedAtItsOwnAgeAndNothingElseIs(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	lead := s.Add(api.RoleTeamLead, "lead")
	old := equip(t, s, s.Employee("old"))
	recent := equip(t, s, s.Employee("recent"))
	for _, h := range []*holdings{old, recent} {
		h.addHistory(t, s)
		ambittest.Call(t, h.agent, api.EndBrowserSession, api.BrowserSession{SessionID: "tab"})
		ambittest.Call(t, h.endpoint, api.CompleteTodo, api.TodoCompletion{TodoLease: api.TodoLease{ID: h.todoID, LeaseToken: h.leaseToken}})
		for _, key := range []string{"first", "second"} {
			ambittest.Call(t, s.Client(""), api.Deliver, api.Delivery{Hook: h.hook, Header: map[string][]string{"Idempotency-Key": {key}}, Body: []byte("{}")})
		}
	}
	ageBy(s, old, "3 days")
	everythingRecent := everythingOf(t, recent)
	counts := ambittest.Call(t, lead.Client, api.GetDashboard, api.DashboardQuery{}).Summary

	for _, step := range []struct {
		kind api.DataKind
		gone func()
	}{
		{api.KeptPictures, func() {
			ambittest.Refused(t, api.NotFound, old.Client, api.GetTaskScreenshot, api.ByID{ID: old.taskID})
			if card := ambittest.Call(t, old.Client, api.GetApproval, api.ApprovalWait{ID: old.picturedCardID}); card.HasScreenshot || card.TaskText == "" {
				t.Errorf("the card is now %+v", card)
			}
		}},
		{api.KeptFiles, func() {
			if task := ambittest.Call(t, old.Client, api.GetTask, api.TaskWatch{ID: old.taskID}); len(task.Files) > 0 || task.Text == "" {
				t.Errorf("the task is now %q with %v", task.Text, task.Files)
			}
		}},
		{api.KeptTasks, func() { ambittest.Refused(t, api.NotFound, old.Client, api.GetTask, api.TaskWatch{ID: old.taskID}) }},
		{api.KeptCards, func() {
			ambittest.Refused(t, api.NotFound, old.Client, api.GetApproval, api.ApprovalWait{ID: old.approvalID})
			ambittest.Call(t, old.Client, api.GetTaskGrant, api.ByID{ID: old.grantID})
		}},
		{api.KeptUses, func() { ambittest.Refused(t, api.NotFound, old.Client, api.GetTaskGrant, api.ByID{ID: old.grantID}) }},
		{api.KeptFinishedTodos, func() { ambittest.Refused(t, api.NotFound, old.Client, api.GetTodo, api.TodoID{ID: old.todoID}) }},
		{api.KeptWaitingTodos, func() {}},
		{api.KeptDeliveryMarks, func() {}},
	} {
		before := storedOf(t, s, step.kind)
		// Half is the other employee's, who has no marks since none of their todos is pruned.
		left := before.Items / 2
		if step.kind == api.KeptDeliveryMarks {
			left = 0
		}
		if before.Items == 0 || before.Bytes == 0 {
			t.Fatalf("before %s has a shorter time, it is %+v", step.kind, before)
		}
		ambittest.Call(t, s.Admin.Client, api.SetRetention, api.RetentionChange{Kind: step.kind, Days: new(2)})
		ambittest.Eventually(t, string(step.kind)+" are pruned", func() bool { return storedOf(t, s, step.kind).Items == left })
		step.gone()
	}

	if after := everythingOf(t, recent); len(after) != len(everythingRecent) {
		t.Errorf("newer data changed from\n%s\nto\n%s", everythingRecent, after)
	}
	if after := ambittest.Call(t, lead.Client, api.GetDashboard, api.DashboardQuery{}).Summary; !reflect.DeepEqual(after, counts) {
		t.Errorf("the dashboard counted %+v, and now %+v", counts, after)
	}
	for _, table := range []string{"browser_grants.approvals", "browser_grants.actions", "agentbus.file_parts", "scopes.deliveries"} {
		if rows := ambittest.Value[int](s, "select count(*) from "+table+" where owner_id = $1", old.ID); rows > 0 {
			t.Errorf("%d rows are left in %s", rows, table)
		}
	}
}

func TestWhatIsInUseIsNeverPruned(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	busy := equip(t, s, s.Employee("busy"))
	busy.failAfterAWrite(t, s)
	done := equip(t, s, s.Employee("done"))
	done.addHistory(t, s)
	ambittest.Call(t, done.agent, api.EndBrowserSession, api.BrowserSession{SessionID: "tab"})
	ambittest.Call(t, done.endpoint, api.CompleteTodo, api.TodoCompletion{TodoLease: api.TodoLease{ID: done.todoID, LeaseToken: done.leaseToken}})
	for _, kind := range []api.DataKind{api.KeptPictures, api.KeptFiles, api.KeptUses, api.KeptTasks, api.KeptCards, api.KeptFinishedTodos} {
		ambittest.Call(t, s.Admin.Client, api.SetRetention, api.RetentionChange{Kind: kind, Days: new(0)})
	}
	ambittest.Eventually(t, "what has ended is pruned", func() bool {
		return storedOf(t, s, api.KeptTasks).Items+storedOf(t, s, api.KeptFinishedTodos).Items == 0 && storedOf(t, s, api.KeptCards).Items <= 2
	})
	ambittest.Call(t, busy.Client, api.GetTaskScreenshot, api.ByID{ID: busy.taskID})
	ambittest.Call(t, busy.Client, api.GetTodo, api.TodoID{ID: busy.todoID})
	task := ambittest.Call(t, busy.Client, api.GetTask, api.TaskWatch{ID: busy.taskID})
	card := ambittest.Call(t, busy.Client, api.GetApproval, api.ApprovalWait{ID: busy.approvalID})
	grant := ambittest.Call(t, busy.Client, api.GetTaskGrant, api.ByID{ID: busy.grantID})
	if len(task.Files) != 1 || card.Page.Title != busy.private || grant.ActionsUsed == 0 {
		t.Errorf("left are %+v, %+v and %+v", task, card, grant)
	}
	for _, change := range []api.RetentionChange{{Kind: "audit", Days: new(1)}, {Kind: api.KeptCards}, {Kind: api.KeptCards, Days: new(1), Forever: true}, {Kind: api.KeptWaitingTodos, Days: new(0)}} {
		ambittest.Refused(t, api.InvalidRequest, s.Admin.Client, api.SetRetention, change)
	}
}

// expectNothingNewIsPruned checks a deployment from before there were settings, which pruned only finished todos.
func expectNothingNewIsPruned(t *testing.T, s *ambittest.Stack) {
	for _, kind := range ambittest.Call(t, s.Admin.Client, api.GetStorage, api.Empty{}).Kinds {
		if kind.Forever == (kind.Kind == api.KeptFinishedTodos) {
			t.Errorf("after the upgrade: %+v", kind.Retention)
		}
	}
}
