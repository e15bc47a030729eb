package agentbus_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

func (w *worker) awaitClosed() {
	w.t.Helper()
	select {
	case <-w.closed:
	case <-time.After(ambittest.Patience):
		w.t.Fatal("the worker is still connected")
	}
}

func TestRevocationClosesTheConnectionAndFreesTheLease(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	noah := o.hire("noah")
	w := o.mia.start(nats.NoReconnect())
	spare := o.mia.connect(nats.NoReconnect())
	id := w.gets(o.mia.queue())
	ambittest.Refused(t, api.NotFound, noah.Client, api.RevokeWorkerCredential, api.ByID{ID: w.credential.ID})
	for range 2 {
		ambittest.Call(t, o.mia.Client, api.RevokeWorkerCredential, api.ByID{ID: w.credential.ID})
	}
	equal(t, o.mia.task(id).Status, api.TaskQueued)
	w.awaitClosed()
	_, err := nats.Connect(o.Config.NATSURL, nats.Token(w.credential.Token), nats.Timeout(ambittest.Patience))
	is(t, err, nats.ErrAuthorization)

	is(t, spare.beat(), nil)
	spare.gets(id)
	equal(t, len(ambittest.Call(t, o.mia.Client, api.ListWorkerCredentials, api.Page{}).Items), 1)
	equal(t, len(o.Events(audit.WorkerCredentialRevoked)), 1)
}

// The database decides, so a worker that is still connected gains nothing by it.
func TestARevokedWorkerIsRefusedBeforeItIsDisconnected(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	w := o.mia.start()
	id := w.gets(o.mia.queue())
	o.Exec(`update agentbus.worker_credentials set revoked_at = now(), disconnected = true`)
	is(t, w.beat(), api.Unauthenticated)
	is(t, w.write(id), api.Unauthenticated)
	is(t, w.report(id, api.TaskSucceeded), api.Unauthenticated)
}

func TestAWorkerReachesOnlyItsOwnSubjects(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	violations := make(chan error, 1)
	w := o.mia.connect(nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { violations <- err }))
	other := o.hire("noah").start().credential.ID.String()
	denied := func(err error) {
		t.Helper()
		is(t, err, nil)
		select {
		case err := <-violations:
			is(t, err, nats.ErrPermissionViolation)
		case <-time.After(ambittest.Patience):
			t.Fatal("it was allowed")
		}
	}
	for _, subject := range []string{api.WorkerSubject(other, "goodbye"), bus.Subject(internalapi.ReadAccountStates.Spec), api.AuditSubjects + "task.created"} {
		denied(w.conn.Publish(subject, nil))
	}
	for _, subject := range []string{api.InboxPrefix(other) + ".>", "ambit.>", ">"} {
		_, err := w.conn.SubscribeSync(subject)
		denied(err)
	}
	for _, wrong := range []string{"", "amb_w_", w.credential.Token + "X", strings.TrimPrefix(w.credential.Token, "amb_w_"), o.mia.Client.Token} {
		_, err := nats.Connect(o.Config.NATSURL, nats.Token(wrong), nats.Timeout(ambittest.Patience))
		is(t, err, nats.ErrAuthorization)
	}
}

func TestDeactivationEndsTokensAndTasksForGood(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	_, bot := o.mia.channel()
	w := o.mia.start(nats.NoReconnect())
	done := w.gets(o.mia.queue())
	is(t, w.report(done, api.TaskSucceeded), nil)
	written := w.gets(o.mia.queue())
	queued := o.mia.queue()
	waiting := o.mia.ask()
	is(t, w.write(written), nil)

	o.mia.change(api.AccountChange{Active: new(false)})
	o.mia.change(api.AccountChange{Active: new(true)})
	ambittest.Refused(t, api.Unauthenticated, bot, api.SendMessage, message("m-1", "restock 1 of nuts"))
	if w.write(written) == nil {
		t.Fatal("the worker may still write")
	}
	w.awaitClosed()

	o.mia.Person = o.SignIn("mia", ambittest.Password)
	o.mia.cannot(api.Conflict, api.ConfirmTask, waiting)
	equal(t, o.mia.await(written, api.TaskCancelled).Unresolved, true)
	equal(t, o.mia.await(queued, api.TaskCancelled).Unresolved, false)
	equal(t, o.mia.task(done).Status, api.TaskSucceeded)
	o.mia.start().gets(o.mia.queue())
}
