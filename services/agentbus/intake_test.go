package agentbus_test

import (
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestIntakeFailsClosed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	mia := o.mia.Client
	stranger := o.Employee("noah").Client
	ambittest.Refused(t, api.RouteUnknown, mia, api.CreateTask, asking("sing a song"))
	equal(t, ambittest.Refused(t, api.InvalidRequest, mia, api.CreateTask, asking("restock many of nuts")).Field, "params.count")
	ambittest.Refused(t, api.RouteDenied, stranger, api.CreateTask, asking("restock many of nuts"))
	ambittest.Refused(t, api.Forbidden, o.Admin.Client, api.CreateTask, asking("restock 1 of nuts"))

	// A route that Mia does not hold still makes her request ambiguous.
	overlap := restock()
	overlap.Key = "refill"
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, overlap)
	ambittest.Refused(t, api.RouteAmbiguous, mia, api.CreateTask, asking("restock 1 of nuts"))
	equal(t, len(ambittest.Call(t, mia, api.ListTasks, api.TaskQuery{}).Items), 0)
	equal(t, len(o.Events(audit.TaskDenied)), 3)

	named := api.NewTask{TaskRequest: api.TaskRequest{Text: "the usual", Route: "restock", Params: map[string]string{"count": "4", "item": "nuts"}}}
	equal(t, ambittest.Call(t, mia, api.CreateTask, named).Steps[1].Text, "4")
	overlap.Enabled = new(false)
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, overlap)
	o.mia.ask()
	named.Route = "refill"
	ambittest.Refused(t, api.RouteUnknown, mia, api.CreateTask, named)
}

func TestAKeyMakesOneTaskEvenAfterDeletion(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	_, bot := o.mia.channel()
	sent := message("m-1", "restock 1 of nuts")
	ids := make([]uuid.UUID, 12)
	var calls sync.WaitGroup
	for i := range ids {
		calls.Go(func() {
			if task, err := client.Call(t.Context(), bot, api.SendMessage, sent); err == nil {
				ids[i] = task.ID
			}
		})
	}
	calls.Wait()
	for _, id := range ids {
		equal(t, id.String(), o.Events(audit.TaskCreated)[0].Subject)
	}
	ambittest.Refused(t, api.Conflict, bot, api.SendMessage, message("m-1", "restock 2 of nuts"))
	ambittest.Refused(t, api.InvalidRequest, bot, api.SendMessage, message("", "restock 2 of nuts"))

	o.mia.do(api.CancelTask, ids[0])
	o.mia.do(api.DeleteTask, ids[0])
	if again := ambittest.Call(t, bot, api.SendMessage, sent); again.ID != ids[0] || !again.Deleted || again.Text != "" {
		t.Errorf("got %+v", again)
	}
	equal(t, len(o.Events(audit.TaskCreated)), 1)

	_, another := o.mia.channel()
	equal(t, ambittest.Call(t, another, api.SendMessage, sent).Deleted, false)
}
