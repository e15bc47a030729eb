package bus_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// quick is an operation that is no long poll.
var quick = api.NewOp[api.Empty, api.Empty](api.Spec{Name: "test.quick", Service: api.BrowserGrants, Callers: auth.Peer})

func TestAFullReplicaRefusesAtOnceAndRecovers(t *testing.T) {
	caller, _, service := connect(t, patience)
	started := make(chan struct{}, api.MaxRequestsInFlight+1)
	release := make(chan struct{})
	bus.Handle(service, quick, func(context.Context, *auth.Caller, *api.Empty) (*api.Empty, error) {
		started <- struct{}{}
		<-release
		return nil, nil
	})
	serve(t, service, func(_ context.Context, _ *auth.Caller, text string) (string, error) { return text, nil })
	call := func() error {
		_, err := bus.Call(t.Context(), caller, quick, bus.From{}, api.Empty{})
		return err
	}
	var held sync.WaitGroup
	for range api.MaxRequestsInFlight {
		held.Go(func() {
			if err := call(); err != nil {
				t.Errorf("a call within the limit: %v", err)
			}
		})
	}
	for range api.MaxRequestsInFlight {
		select {
		case <-started:
		case <-time.After(patience):
			t.Fatal("the calls within the limit did not all start")
		}
	}

	if refusal := api.AsError(call()); refusal == nil || refusal.Code != api.Unavailable || refusal.RetryAfter == 0 {
		t.Errorf("one call too many: %v", refusal)
	}
	if len(started) > 0 {
		t.Error("the refused call was carried out")
	}
	if _, err := ask(t.Context(), caller, "a long poll"); err != nil {
		t.Errorf("long polls have a limit of their own, yet: %v", err)
	}
	close(release)
	held.Wait()
	if err := call(); err != nil {
		t.Errorf("once the others have ended: %v", err)
	}
}

func TestACallThatArrivesAfterItsDeadlineIsNotCarriedOut(t *testing.T) {
	caller, _, service := connect(t, patience)
	var carriedOut atomic.Int64
	serve(t, service, func(_ context.Context, _ *auth.Caller, text string) (string, error) {
		carriedOut.Add(1)
		return text, nil
	})
	replies, err := caller.NATS.SubscribeSync(api.InboxPrefix(string(api.AgentBus)) + ".>")
	if err != nil {
		t.Fatal(err)
	}
	late, cancel := context.WithDeadline(t.Context(), time.Now().Add(-time.Second))
	defer cancel()
	if _, err := ask(late, caller, "late"); !errors.Is(err, api.Unavailable) {
		t.Fatalf("got %v", err)
	}
	// The caller has given up already, so only NATS sees the service's answer.
	reply, err := replies.NextMsg(patience)
	if err != nil {
		t.Fatal(err)
	}
	if carriedOut.Load() > 0 {
		t.Errorf("%s was carried out, and answered %q", internalapi.AuthorizeTaskAction.Name, reply.Data)
	}
}
