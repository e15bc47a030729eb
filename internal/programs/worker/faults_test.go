//go:build full

package worker_test

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/programs/worker"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

func (o *office) letLeaseLapse() {
	o.Exec(`update agentbus.worker_leases set fresh_until = fresh_until - interval '1 hour'`)
}

func TestAReplacedWorkerWritesNothingAndStandsBy(t *testing.T) {
	o := newOffice(t)
	o.startWorker()
	reached, release := o.hold(home + "/orders/new")
	id := o.queue("order 5 for Acme")
	<-reached
	other, err := link.Dial(o.URL, o.token, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	var taken *api.HeartbeatReply
	ambittest.Eventually(t, "the other worker to take over", func() bool {
		o.letLeaseLapse()
		taken, err = link.Call(t.Context(), other, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: "other", ERPAccount: "mia"})
		return err == nil
	})
	release()
	ambittest.Eventually(t, "the first worker to be refused", func() bool { return len(o.Events(audit.WorkerRefused)) > 0 })
	o.wantOrders(0)

	if _, err := link.Call(t.Context(), other, api.WorkerGoodbye, api.Lease{InstanceID: "other", Epoch: taken.Epoch}); err != nil {
		t.Fatal(err)
	}
	o.await(id, api.TaskSucceeded)
	o.wantOrders(1)
}

func TestATaskOutlivesARestartOfAmbit(t *testing.T) {
	o := newOffice(t)
	o.startWorker(func(options *worker.Options) { options.NATS = o.URL })
	reached, release := o.hold(home + "/orders/new")
	id := o.queue("order 5 for Acme")
	<-reached
	o.Stop()
	release()
	o.Restart()
	if task := o.await(id, api.TaskSucceeded); task.Attempt != 1 {
		t.Errorf("it took %d attempts, want 1", task.Attempt)
	}
	o.wantOrders(1)
}

func TestACancelledTaskFreesTheWorker(t *testing.T) {
	o := newOffice(t)
	o.startWorker()
	stuck := o.play(home+"/orders", api.Step{Do: api.StepExpect, Text: "Never", TimeoutSeconds: 280})
	o.await(stuck, api.TaskRunning)
	ambittest.Call(t, o.mia.Client, api.CancelTask, api.ByID{ID: stuck})
	o.await(o.queue("order 5 for Acme"), api.TaskSucceeded)
}

// sleeper is a connection whose owner falls asleep once, just after announcing a write.
type sleeper struct {
	net.Conn
	announced atomic.Bool
	sleep     func()
}

func (s *sleeper) Dial(network, address string) (_ net.Conn, err error) {
	s.Conn, err = new(net.Dialer).DialContext(context.Background(), network, address)
	return s, err
}

func (s *sleeper) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(".step ")) {
		s.announced.Store(true)
	}
	return s.Conn.Write(p)
}

func (s *sleeper) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if s.announced.Load() && bytes.Contains(p[:n], []byte(`{"proof":`)) {
		s.sleep()
	}
	return n, err
}

func TestAWorkerThatSleptOnItsAcknowledgementDoesNotClick(t *testing.T) {
	o := newOffice(t)
	asleep := make(chan struct{})
	conn := &sleeper{sleep: sync.OnceFunc(func() {
		close(asleep)
		time.Sleep(api.WriteAcknowledgementLife)
	})}
	o.startWorker(func(options *worker.Options) { options.Transport = []nats.Option{nats.SetCustomDialer(conn)} })
	id := o.queue("order 5 for Acme")
	<-asleep
	// Nothing tells the worker of this, unless it asks again.
	ambittest.Call(t, o.Admin.Client, api.RevokeRoute, api.AccountRoute{ID: o.mia.ID, Key: "order"})
	o.await(id, api.TaskOutcomeUnknown)
	o.wantOrders(0)
}

func TestAHeartbeatReplacesAClaimThatIsNeverWoken(t *testing.T) {
	o := newOffice(t)
	o.Restart(func(settings *config.Config) { settings.WorkerStaleAfter = 8 * time.Second })
	id := o.queue("order 5 for Acme")
	o.Exec(`update agentbus.tasks set status = 'blocked'`)
	o.startWorker()
	db := o.SQL()
	beats := map[time.Time]bool{}
	ambittest.Eventually(t, "a second heartbeat, by which the claim waits", func() bool {
		var seen time.Time
		if db.QueryRow(t.Context(), `select seen_at from agentbus.worker_leases where credential_id is not null`).Scan(&seen) == nil {
			beats[seen] = true
		}
		return len(beats) > 1
	})
	// No signal tells the claim of this, just as none reaches one whose replica has died.
	o.Exec(`update agentbus.tasks set status = 'queued'`)
	o.await(id, api.TaskSucceeded)
	o.wantOrders(1)
}
