package agentbus_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestAMessageBecomesAResultOnItsChannel(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	channel, bot := o.mia.channel()
	w := o.mia.start()
	sent := message("m-1", "Restock １２ of nuts & bolts\n")
	sent.Sender = "Jo in dispatch"
	task := ambittest.Call(t, bot, api.SendMessage, sent)
	if task.Status != api.TaskAwaitingConfirmation || task.Origin != api.TaskOriginAgentBus || task.AssigneeID != o.mia.ID ||
		*task.ChannelID != channel.ID || task.Text != sent.Text || task.Sender != sent.Sender || task.Params["count"] != "12" {
		t.Fatalf("got %+v", task)
	}
	equal(t, task.Steps[0].URL, "https://stock.example.com/items/nuts%20%26%20bolts")
	w.gets(uuid.Nil)

	claimed := make(chan uuid.UUID)
	go func() { id, _ := w.claim(25); claimed <- id }()
	o.mia.do(api.ConfirmTask, task.ID)
	equal(t, <-claimed, task.ID)
	equal(t, w.state(), api.WorkerWorking)
	is(t, w.write(task.ID), nil)
	is(t, w.report(task.ID, api.TaskSucceeded), nil)

	done := ambittest.Call(t, bot, api.GetChannelTask, api.TaskWatch{ID: task.ID, WaitSeconds: 25})
	if done.Status != api.TaskSucceeded || done.Output["receipt"] != "R-77" || len(done.Timeline) != 4 || len(done.Writes) != 1 {
		t.Fatalf("got %+v", done)
	}
	want := []string{"task.created", "task.queued", "task.running", "task.write.announced", "task.succeeded"}
	ambittest.Eventually(t, "the task's events are on the stream", func() bool {
		var got []string
		for _, event := range o.StreamEvents() {
			if event.Subject == task.ID.String() {
				got = append(got, event.Type)
			}
		}
		return slices.Equal(got, want)
	})
}

func TestTasksRunOneAtATimeInConfirmationOrder(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	noah := o.hire("noah")
	w := o.mia.start()
	other := noah.start()
	second := o.mia.ask()
	first := o.mia.queue()
	o.mia.do(api.ConfirmTask, second)

	w.gets(first)
	w.gets(first) // As after a lost answer.
	other.gets(noah.queue())
	is(t, other.write(first), api.NotFound)
	is(t, other.report(first, api.TaskSucceeded), api.NotFound)

	w.goodbye()
	is(t, w.beat(), nil)
	w.gets(first)
	is(t, w.write(first), nil)
	w.gets(uuid.Nil)
	is(t, w.report(first, api.TaskFailed), nil)
	equal(t, o.mia.task(first).Status, api.TaskOutcomeUnknown)
	w.gets(second)
}

func TestRepeatsChangeNothing(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := o.mia.ask()
	for _, call := range []func() error{
		func() error { return o.mia.try(api.ConfirmTask, id) },
		func() error { _, err := w.claim(0); return err },
		func() error { return w.write(id) },
		func() error { return w.report(id, api.TaskSucceeded) },
	} {
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				if err := call(); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	for _, event := range []audit.EventType{audit.TaskMoved[api.TaskQueued], audit.TaskMoved[api.TaskRunning], audit.TaskWriteAnnounced, audit.TaskMoved[api.TaskSucceeded]} {
		equal(t, len(o.Events(event)), 1)
	}
}

func TestARevokedGrantStopsEveryStage(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	running := w.gets(o.mia.queue())
	queued := o.mia.queue()
	waiting := o.mia.ask()
	o.mia.revokeRestock()

	ambittest.Refused(t, api.RouteDenied, o.mia.Client, api.CreateTask, asking("restock 1 of nuts"))
	o.mia.cannot(api.RouteDenied, api.ConfirmTask, waiting)
	is(t, w.write(running), api.RouteDenied)
	w.gets(uuid.Nil)
	equal(t, o.mia.task(running).Status, api.TaskBlocked)
	equal(t, o.mia.task(queued).Status, api.TaskBlocked)
	o.mia.cannot(api.RouteDenied, api.ResumeTask, queued)
	equal(t, len(o.Events(audit.TaskDenied)), 5)

	o.mia.grant("restock")
	equal(t, o.mia.do(api.ResumeTask, queued).Status, api.TaskQueued)
	w.gets(queued)
	is(t, w.write(queued), nil)
	o.mia.revokeRestock()
	is(t, w.write(queued), api.RouteDenied)
	equal(t, o.mia.task(queued).Status, api.TaskOutcomeUnknown)
}

func TestARevokedGrantStopsAPlaybookThatOnlyReads(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	noah := o.hire("noah")
	reader := o.mia.start()
	writer := noah.start()
	bystander := o.hire("olga").start()
	reading := reader.gets(o.mia.queue())
	written := writer.gets(noah.queue())
	untouched := bystander.gets(bystander.queue())
	is(t, writer.write(written), nil)
	noah.revokeRestock()
	o.mia.revokeRestock()

	equal(t, o.mia.await(reading, api.TaskBlocked).Cause, api.CauseGrantGone)
	is(t, reader.write(reading), api.RouteDenied)
	is(t, reader.report(reading, api.TaskSucceeded), api.TaskNotRunning)
	is(t, writer.report(written, api.TaskSucceeded), nil)
	is(t, bystander.report(untouched, api.TaskSucceeded), nil)
}

func TestAClaimPassesOverABlockedTask(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "browse", RouteDefinition: api.RouteDefinition{
		Title: "Look around", Kind: api.RouteAgent, Origins: []string{"https://stock.example.com"}, Match: []string{"^browse"},
	}})
	o.mia.grant("browse")
	blocked := o.mia.queue()
	next := o.mia.do(api.ConfirmTask, ambittest.Call(t, o.mia.Client, api.CreateTask, asking("browse the bins")).ID)
	o.mia.revokeRestock()
	o.mia.start().gets(next.ID)
	equal(t, o.mia.task(blocked).Status, api.TaskBlocked)
	equal(t, next.Kind, api.RouteAgent)
}

func TestPause(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	o.pause(true)
	is(t, w.write(id), api.WorkPaused)
	equal(t, o.mia.task(id).Status, api.TaskQueued)
	w.gets(uuid.Nil)

	claimed := make(chan uuid.UUID)
	go func() { id, _ := w.claim(25); claimed <- id }()
	o.pause(false)
	equal(t, <-claimed, id)
	is(t, w.write(id), nil)
	o.pause(true)
	is(t, w.report(id, api.TaskSucceeded), nil)
	equal(t, o.mia.task(id).Status, api.TaskSucceeded)
}

func TestAConfirmationOnOneReplicaWakesAClaimOnAnother(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.AddReplica(api.AgentBus)
	w := o.mia.start()
	for range 8 {
		id := o.mia.ask()
		claimed := make(chan uuid.UUID)
		go func() { id, _ := w.claim(60); claimed <- id }()
		o.mia.do(api.ConfirmTask, id)
		equal(t, <-claimed, id)
		is(t, w.report(id, api.TaskSucceeded), nil)
	}
}
