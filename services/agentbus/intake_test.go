package agentbus_test

import (
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestIntakeFailsClosed(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	mia, stranger := o.mia.Client, o.Employee("noah").Client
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

func TestRoutesArePinnedCheckedAndShownOnlyToThoseGranted(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	id, changed := o.mia.queue(), restock()
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, changed)
	changed.Steps[submitStep].Name = "Discard"
	ambittest.Call(t, o.Admin.Client, api.SaveRoute, changed)
	equal(t, len(o.Events(audit.RouteSaved)), 2)
	equal(t, o.mia.task(id).Steps[submitStep].Name, "Restock")

	for _, own := range []string{o.URL, strings.Replace(o.URL, "127.0.0.1", "LOCALHOST", 1)} {
		changed.Origins = []string{"https://stock.example.com", own}
		equal(t, ambittest.Refused(t, api.InvalidRequest, o.Admin.Client, api.SaveRoute, changed).Field, "origins[1]")
	}
	match := ambittest.Call(t, o.Admin.Client, api.MatchRoute, api.RouteSample{Text: "restock 3 of nuts"})
	if match.Outcome != "matched" || match.Steps[submitStep].Name != "Discard" {
		t.Errorf("got %+v", match)
	}
	equal(t, ambittest.Call(t, o.Admin.Client, api.MatchRoute, api.RouteSample{Text: "restock some of nuts"}).Outcome, "invalid")

	_, bot := o.mia.channel()
	stranger := o.Employee("noah").Client
	equal(t, len(ambittest.Call(t, bot, api.ListChannelRoutes, api.Page{}).Items), 1)
	equal(t, len(ambittest.Call(t, stranger, api.ListRoutes, api.Page{}).Items), 0)
	ambittest.Refused(t, api.NotFound, stranger, api.GetRoute, api.ByRouteKey{Key: "restock"})
}

func TestChannelBinding(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	admin, noah := o.Admin.Client, o.hire("noah")
	ambittest.Refused(t, api.ChannelUnbound, admin, api.CreateChannel, api.NewChannel{Name: "x", Enabled: new(true)})
	ambittest.Refused(t, api.Conflict, admin, api.CreateChannel, api.NewChannel{Name: "x", AccountID: &o.Admin.ID})
	unbound := ambittest.Call(t, admin, api.CreateChannel, api.NewChannel{Name: "x"})
	ambittest.Refused(t, api.ChannelUnbound, admin, api.UpdateChannel, api.ChannelChange{ID: unbound.ID, Enabled: new(true)})
	equal(t, ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: unbound.ID, AccountID: &noah.ID}).Enabled, true)

	channel, old := o.mia.channel()
	mint := api.ByID{ID: channel.ID}
	equal(t, len(ambittest.Call(t, o.mia.Client, api.ListChannels, api.Page{}).Items), 1)
	ambittest.Refused(t, api.Forbidden, admin, api.MintChannelToken, mint)
	ambittest.Refused(t, api.Forbidden, o.PersonalToken(o.mia.Person, api.TaskWrite), api.MintChannelToken, mint)
	ambittest.Refused(t, api.NotFound, noah.Client, api.MintChannelToken, mint)
	bot := o.Client(ambittest.Call(t, o.mia.Client, api.MintChannelToken, mint).Token)
	sent := message("m-1", "restock 1 of nuts")
	ambittest.Refused(t, api.Unauthenticated, old, api.SendMessage, sent)
	task := ambittest.Call(t, bot, api.SendMessage, sent)
	ambittest.Refused(t, api.Forbidden, bot, api.ConfirmTask, api.ByID{ID: task.ID})
	ambittest.Refused(t, api.NotFound, bot, api.GetChannelTask, api.TaskWatch{ID: o.mia.ask()})

	ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel.ID, Enabled: new(false)})
	ambittest.Refused(t, api.Forbidden, bot, api.SendMessage, sent)
	ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel.ID, Enabled: new(true)})

	polled := make(chan error)
	go func() {
		_, err := client.Call(t.Context(), bot, api.GetChannelTask, api.TaskWatch{ID: task.ID, WaitSeconds: 25})
		polled <- err
	}()
	ambittest.Call(t, admin, api.UpdateChannel, api.ChannelChange{ID: channel.ID, AccountID: &noah.ID})
	is(t, <-polled, api.Unauthenticated)
	next := o.Client(ambittest.Call(t, noah.Client, api.MintChannelToken, mint).Token)
	ambittest.Refused(t, api.NotFound, next, api.GetChannelTask, api.TaskWatch{ID: task.ID})
	equal(t, ambittest.Call(t, next, api.SendMessage, sent).AssigneeID, noah.ID)
	equal(t, o.mia.task(task.ID).AssigneeID, o.mia.ID)

	noah.change(api.AccountChange{ERPAccount: new("")})
	ambittest.Refused(t, api.Forbidden, next, api.SendMessage, sent)
	ambittest.Refused(t, api.Conflict, admin, api.CreateChannel, api.NewChannel{Name: "x", AccountID: &noah.ID})

	unbind, err := apischema.Decode(api.UpdateChannel, api.Input{Params: url.Values{"id": {channel.ID.String()}}, Body: []byte(`{"account_id": null}`)})
	is(t, err, nil)
	equal(t, ambittest.Call(t, admin, api.UpdateChannel, *unbind).AccountID, nil)
	ambittest.Refused(t, api.Unauthenticated, next, api.SendMessage, sent)
}
