package agentbus_test

import (
	"net/url"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/apischema"
)

func TestChannelBinding(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	admin := o.Admin.Client
	noah := o.hire("noah")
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
