package audit_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheStreamIsMadeOnASmallNATS(t *testing.T) {
	small, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 100 << 20})
	must(t, err)
	small.Start()
	defer small.WaitForShutdown()
	defer small.Shutdown()
	if !small.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(small))
	must(t, err)
	defer conn.Close()

	must(t, audit.EnsureStream(t.Context(), conn, 1, slog.New(slog.DiscardHandler)))
	manager, err := jetstream.New(conn)
	must(t, err)
	stream, err := manager.Stream(t.Context(), api.AuditStream)
	must(t, err)
	if size := stream.CachedInfo().Config.MaxBytes; size != 64<<20 {
		t.Errorf("the stream may hold %d bytes", size)
	}
}
