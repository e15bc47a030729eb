package worker_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/worker"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// watchWorker runs Mia's worker through the gateway, and lets the test wait for what it logs and how it ends.
func (o *office) watchWorker() (awaitLog func(words string), ended <-chan error) {
	var logged ambittest.Transcript
	options := o.workerOptions()
	options.NATS = o.URL
	options.Log = slog.New(slog.NewTextHandler(&logged, nil))
	result := make(chan error, 1)
	go func() {
		defer close(result)
		result <- worker.Run(o.t.Context(), options)
	}()
	o.t.Cleanup(func() {
		if err := <-result; err != nil {
			o.t.Errorf("the worker ended with: %v", err)
		}
	})
	return func(words string) {
		o.t.Helper()
		ambittest.Eventually(o.t, "the worker to log "+words, func() bool { return strings.Contains(logged.String(), words) })
	}, result
}

func TestARevokedWorkerStops(t *testing.T) {
	for name, revoke := range map[string]func(*office){
		"while connected": func(o *office) {
			id, _ := api.WorkerID(o.token)
			ambittest.Call(o.t, o.mia.Client, api.RevokeWorkerCredential, api.ByID{ID: id})
		},
		"while away": func(o *office) {
			o.Stop()
			o.Exec(`update agentbus.worker_credentials set revoked_at = now(), disconnected = true`)
			o.Restart()
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			awaitLog, ended := o.watchWorker()
			awaitLog("ready for tasks")
			revoke(o)
			select {
			case err := <-ended:
				if !errors.Is(err, link.ErrRevoked) {
					t.Errorf("it ended with: %v", err)
				}
			case <-time.After(ambittest.Patience):
				t.Error("it is still trying")
			}
		})
	}
}

// Without either service, NATS refuses a good token.
func TestAWorkerOutlastsAnOutageOfItsAdmission(t *testing.T) {
	for _, service := range []api.Service{api.AgentBus, api.Authz} {
		t.Run(string(service), func(t *testing.T) {
			o := newOffice(t)
			o.Replicas[service].Stop(t.Context())
			awaitLog, _ := o.watchWorker()
			awaitLog("waiting for Ambit")
			o.Restart()
			o.await(o.queue("order 5 for Acme"), api.TaskSucceeded)
		})
	}
}
