package worker_test

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

// firstHeartbeat is a heartbeat as the first release knows it.
type firstHeartbeat struct {
	InstanceID string `json:"instance_id"`
	ERPAccount string `json:"erp_account"`
}

// startOlderServer checks heartbeats against the first release's fields, and returns its address.
func startOlderServer(t *testing.T) string {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	t.Cleanup(broker.Shutdown)
	if !broker.ReadyForConnections(ambittest.Patience) {
		t.Fatal("NATS did not start")
	}
	conn, err := nats.Connect(broker.ClientURL())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)

	heartbeat := api.NewOp[firstHeartbeat, api.Empty](api.Spec{Name: api.WorkerHeartbeat.Name, Callers: api.WorkerToken})
	_, err = conn.Subscribe(heartbeat.Subject(), func(request *nats.Msg) {
		_, refusal := apischema.Decode(heartbeat, api.Input{Body: request.Data})
		if refusal == nil {
			t.Errorf("the first release would understand %s", request.Data)
			return
		}
		body, _ := api.Marshal(api.AsError(refusal))
		_ = request.RespondMsg(&nats.Msg{Data: body, Header: nats.Header{bus.StatusHeader: {strconv.Itoa(http.StatusBadRequest)}}})
	})
	if err := errors.Join(err, conn.Flush()); err != nil {
		t.Fatal(err)
	}
	return broker.ClientURL()
}

func TestAWorkerSaysThatItsServerIsTooOldAndExits(t *testing.T) {
	options := newOffice(t).workerOptions()
	options.NATS = startOlderServer(t)
	ctx, cancel := context.WithTimeout(t.Context(), ambittest.Patience)
	defer cancel()
	err := worker.Run(ctx, options)
	if !errors.Is(err, api.InvalidRequest) {
		t.Fatalf("it ended with %v, want it to give up on the server's refusal", err)
	}
	wantText(t, err.Error(), "upgrade it first")
}
