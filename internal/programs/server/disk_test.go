//go:build full && linux

package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/ambittest/flood"
	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestAFullDiskCanBeLeftFromInsideTheProduct(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("mounting a small file system takes root")
	}
	small, err := flood.MountSmallDisk(t.Context(), filepath.Join(t.TempDir(), "disk"), 512)
	must(t, err)
	t.Cleanup(func() { must(t, small.Unmount()) })
	s := ambittest.Start(t, func(c *config.Config) {
		c.DatabaseURL = ""
		c.DataDir = small.Dir
	})
	ida := s.Employee("ida").Client
	queues := []string{"kept", "junk"}
	ambittest.Call(t, ida, api.VendEndpoint, api.NewEndpoint{
		Slug: "triage", ScopeQueues: queues, WebhookQueues: queues, WebhookSourceTypes: []string{"generic"}, WebhookMax: 1,
	})
	hook := ambittest.Call(t, ida, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: "generic", Queue: "junk", QueueFromURL: true})
	deliver := func(queue string, size int) (*api.DeliveryReceipt, error) {
		body := bytes.Repeat([]byte("x"), size)
		return client.Call(t.Context(), s.Client(""), api.Deliver, api.Delivery{Hook: path.Base(hook.IngestURL), Queue: queue, Body: body})
	}
	statusOf := func(path string) int {
		response, err := http.Get(s.URL + path)
		must(t, err)
		must(t, response.Body.Close())
		return response.StatusCode
	}
	expectLow := func() {
		t.Helper()
		_, err := deliver("kept", 10)
		if !errors.Is(err, api.LowDisk) || statusOf("/readyz") != http.StatusServiceUnavailable || statusOf("/readyz?disk=ignore") != http.StatusOK {
			t.Fatalf("on a low disk, a delivery got %v and readiness %d", err, statusOf("/readyz"))
		}
		if !ambittest.Call(t, s.SignIn("ida", ambittest.Password).Client, api.GetQuotas, api.Empty{}).LowDisk {
			t.Error("the employee is not told")
		}
		for _, paused := range []bool{true, false} {
			ambittest.Call(t, s.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: &paused})
		}
	}
	expectRecovery := func() {
		t.Helper()
		ambittest.Eventually(t, "it is ready again", func() bool { return statusOf("/readyz") == http.StatusOK })
		_, err := deliver("kept", 10)
		must(t, err)
	}

	// A webhook that nobody drains, with other work in between, so that cutting off the table's end frees nothing.
	var senders errgroup.Group
	for range 4 {
		senders.Go(func() (err error) {
			for err == nil {
				if _, err = deliver("kept", 20_000); err == nil {
					_, err = deliver("junk", 4<<20)
				}
			}
			return err
		})
	}
	if err := senders.Wait(); !errors.Is(err, api.LowDisk) {
		t.Fatalf("filling the disk ended with %v", err)
	}
	expectLow()
	kept := ambittest.Call(t, ida, api.ListTodos, api.TodoQuery{Queue: "kept"}).Items[0]
	ambittest.Call(t, ida, api.DiscardTodos, api.QueueDiscard{Queue: "junk"})
	expectRecovery()
	ambittest.Call(t, ida, api.GetTodo, api.TodoID{ID: kept.ID})

	// Another program takes every byte while Ambit is stopped.
	ambittest.Eventually(t, "the spare room is kept", func() bool {
		info, err := os.Stat(filepath.Join(small.Dir, "spare-room"))
		return err == nil && info.Size() == 64<<20
	})
	s.Stop()
	must(t, small.Fill(0))
	s.Restart()
	expectLow()
	ambittest.Call(t, ida, api.RevokeEndpoint, api.EndpointRef{Ref: "triage"})

	// It takes the spare room too, and a write to the audit stream fails.
	must(t, small.Fill(0))
	n := 0
	ambittest.Eventually(t, "the stream cannot be written", func() bool {
		n++
		_, _ = client.Call(t.Context(), s.Admin.Client, api.UpdateSettings, api.SettingsChange{OrganizationName: new(fmt.Sprint(n))})
		return strings.Contains(s.Logs(), "write error")
	})
	must(t, small.Empty())
	ambittest.Eventually(t, "it is ready again", func() bool { return statusOf("/readyz") == http.StatusOK })
	s.Employee("max")
	ambittest.Eventually(t, "every event has reached the stream", func() bool {
		return ambittest.Value[int](s, "select count(*) from authz.audit_outbox") == 0
	})
}
