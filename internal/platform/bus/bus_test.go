package bus_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

const patience = 30 * time.Second

// connect returns a caller and a server that does not serve yet, on a NATS of their own.
func connect(t *testing.T, timeout time.Duration) (caller, callee *bus.Conn, service *bus.Server) {
	t.Helper()
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, MaxPayload: api.MaxMessageBytes})
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	t.Cleanup(broker.Shutdown)
	if !broker.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	log := slog.New(slog.DiscardHandler)
	join := func(name api.Service) *bus.Conn {
		conn, err := bus.Connect(name, bus.Options{URL: broker.ClientURL(), Timeout: timeout}, log)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(conn.Close)
		return conn
	}
	callee = join(api.BrowserGrants)
	return join(api.AgentBus), callee, bus.NewServer(callee, log)
}

// serve answers an operation that may wait, with a note that depends on the request's text.
func serve(t *testing.T, service *bus.Server, note func(ctx context.Context, caller *auth.Caller, text string) (string, error)) {
	t.Helper()
	bus.Handle(service, internalapi.AuthorizeTaskAction, func(ctx context.Context, caller *auth.Caller, in *internalapi.TaskActionRequest) (*api.ActionDecision, error) {
		text, err := note(ctx, caller, in.Action.Text)
		return &api.ActionDecision{Note: text}, err
	})
	if err := service.Serve(); err != nil {
		t.Fatal(err)
	}
}

func ask(ctx context.Context, conn *bus.Conn, text string) (string, error) {
	facts := api.ActionFacts{Action: api.BrowserAction{Kind: api.ActionType, Text: text}, Page: api.BrowserPage{URL: "about:blank"}}
	out, err := bus.Call(ctx, conn, internalapi.AuthorizeTaskAction, bus.From{}, internalapi.TaskActionRequest{ActionRequest: api.ActionRequest{SessionID: "s", ActionID: "a", ActionFacts: facts}})
	if err != nil {
		return "", err
	}
	return out.Note, nil
}

func TestCallsThatTravelTogetherGetTheirOwnAnswersAndWaitForNoOther(t *testing.T) {
	caller, _, service := connect(t, patience)
	var quick, all sync.WaitGroup
	// Some answers are larger than a message that gathers.
	answerTo := func(text string) string { return strings.Repeat(text, 1+len(text)%20) }
	serve(t, service, func(_ context.Context, _ *auth.Caller, text string) (string, error) {
		switch {
		case strings.HasPrefix(text, "slow"):
			quick.Wait()
		case strings.HasPrefix(text, "refused"):
			return "", api.Conflict.Errorf("%s", text)
		}
		return answerTo(text), nil
	})
	const calls = 600
	quick.Add(calls * 2 / 3)
	for i := range calls {
		all.Go(func() {
			kind := []string{"slow", "quick", "refused"}[i%3]
			if kind != "slow" {
				defer quick.Done()
			}
			text := fmt.Sprint(kind, i, strings.Repeat("x", i*i%9000))
			got, err := ask(t.Context(), caller, text)
			if refusal := api.AsError(err); kind == "refused" && (refusal == nil || refusal.Detail != text) || kind != "refused" && got != answerTo(text) {
				t.Errorf("call %d got %.20q, %.40v", i, got, err)
			}
		})
	}
	all.Wait()
	if sent := caller.NATS.Stats().OutMsgs; sent >= calls {
		t.Errorf("%d calls took %d messages", calls, sent)
	}
}

func TestCallsInAnotherFrameVersionAreNotCarriedOut(t *testing.T) {
	caller, _, service := connect(t, patience)
	serve(t, service, func(_ context.Context, _ *auth.Caller, text string) (string, error) { return text, nil })
	seen, err := caller.NATS.SubscribeSync(bus.Subject(internalapi.AuthorizeTaskAction.Spec))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ask(t.Context(), caller, "carried out"); err != nil {
		t.Fatal(err)
	}
	call, err := seen.NextMsg(patience)
	if err != nil {
		t.Fatal(err)
	}
	for version, understood := range map[string]bool{"1": true, "2": false} {
		again := &nats.Msg{Subject: call.Subject, Data: call.Data, Header: nats.Header{"Ambit-Frame-Version": {version}}}
		reply, err := caller.NATS.RequestMsg(again, patience)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(reply.Data), "carried out") != understood {
			t.Errorf("version %s was answered %q", version, reply.Data)
		}
	}
}

func TestAHangUpEndsOnlyItsOwnPoll(t *testing.T) {
	caller, callee, service := connect(t, patience)
	const calls = 40
	var waiting, hungUp, all sync.WaitGroup
	waiting.Add(calls)
	hungUp.Add(calls / 2)
	release := make(chan struct{})
	serve(t, service, func(_ context.Context, caller *auth.Caller, text string) (string, error) {
		gone, stop := callee.Signals.Watch(caller.LongPoll.HangUpTopic)
		defer stop()
		waiting.Done()
		select {
		case <-gone:
			hungUp.Done()
			return "", context.Canceled
		case <-release:
			return text, nil
		}
	})
	leaving, leave := context.WithCancel(t.Context())
	for i := range calls {
		all.Go(func() {
			got, err := ask([]context.Context{leaving, t.Context()}[i%2], caller, "stayed")
			if leaves := i%2 == 0; leaves != errors.Is(err, api.Unavailable) || !leaves && got != "stayed" {
				t.Errorf("call %d got %q, %v", i, got, err)
			}
		})
	}
	waiting.Wait()
	leave()
	hungUp.Wait()
	close(release)
	all.Wait()
}

func TestALongPollOutlastsTheTimeoutOnlyWhileItsReplicaLives(t *testing.T) {
	const timeout = 1500 * time.Millisecond
	caller, callee, service := connect(t, timeout)
	if _, err := ask(t.Context(), caller, "early"); !errors.Is(err, api.Unavailable) {
		t.Errorf("with no replica: got %v", err)
	}
	serve(t, service, func(_ context.Context, _ *auth.Caller, text string) (string, error) {
		if text == "dies" {
			callee.NATS.Close()
		} else {
			time.Sleep(timeout * 3 / 2)
		}
		return text, nil
	})
	if got, err := ask(t.Context(), caller, "lives"); got != "lives" {
		t.Errorf("a live replica: got %q, %v", got, err)
	}
	if _, err := ask(t.Context(), caller, "dies"); !errors.Is(err, api.Unavailable) {
		t.Errorf("a dead replica: got %v", err)
	}
}
