package worker_test

import (
	"log/slog"
	"net"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// roaming is a network whose connections go dead, without closing, each time it changes.
type roaming struct{ changes atomic.Int32 }

type roamingConn struct {
	net.Conn
	network *roaming
	madeOn  int32
}

func (r *roaming) Dial(network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).Dial(network, address)
	return roamingConn{conn, r, r.changes.Load()}, err
}

func (c roamingConn) Write(data []byte) (int, error) {
	if c.network.changes.Load() != c.madeOn {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func TestAWorkerReplacesAConnectionThatDiedSilently(t *testing.T) {
	o := newOffice(t)
	network := &roaming{}
	server, err := link.Dial(o.Config.NATSURL, o.token, slog.New(slog.DiscardHandler), nats.SetCustomDialer(network))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	network.changes.Add(1)
	ambittest.Eventually(t, "a heartbeat to get through", func() bool {
		_, err := link.Call(t.Context(), server, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: "one", ERPAccount: "mia"})
		return err == nil
	})
}
