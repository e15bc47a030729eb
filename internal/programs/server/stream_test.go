package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/service"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func logged(t *testing.T, s *ambittest.Stack) []api.Event {
	t.Helper()
	return ambittest.Call(t, s.Admin.Client, api.ListAudit, api.AuditQuery{Page: api.Page{Limit: api.MaxPageSize}}).Items
}

func awaitRelay(t *testing.T, s *ambittest.Stack) {
	t.Helper()
	ambittest.Eventually(t, "the stream holds the whole log", func() bool {
		streamed := map[uuid.UUID]bool{}
		for _, event := range s.StreamEvents() {
			streamed[event.ID] = true
		}
		for _, event := range logged(t, s) {
			if !streamed[event.ID] {
				return false
			}
		}
		for _, env := range s.Replicas {
			if gauges, err := env.Audit.Gauges(t.Context()); err != nil || gauges[0].Value > 0 {
				return false
			}
		}
		return true
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheStreamIsRefilledWithWhatItLost(t *testing.T) {
	t.Parallel()
	b := startBusy(t)
	awaitRelay(t, b.Stack)
	b.Stop()
	stream := filepath.Join(b.Config.DataDir, "stream")
	earlier := filepath.Join(t.TempDir(), "earlier")
	must(t, os.CopyFS(earlier, os.DirFS(stream)))

	b.Restart()
	b.Employee("late")
	awaitRelay(t, b.Stack)
	b.Stop()
	// The end is gone, as after a power cut.
	must(t, os.RemoveAll(stream))
	must(t, os.Rename(earlier, stream))
	b.Restart()
	// Newer events take the lost ones' sequence numbers.
	b.Employee("later")
	awaitRelay(t, b.Stack)

	b.Stop()
	must(t, os.RemoveAll(stream))
	b.Restart()
	awaitRelay(t, b.Stack)
}

func TestAnOperatorRefillsAndPrunes(t *testing.T) {
	t.Parallel()
	b := startBusy(t)
	awaitRelay(t, b.Stack)
	ambittest.Call(t, b.Admin.Client, api.GetAuditCheckpoints, api.Empty{})
	old := logged(t, b.Stack)
	b.Stop()
	// With the receipts gone too, nothing tells the relay of the loss.
	must(t, os.RemoveAll(filepath.Join(b.Config.DataDir, "stream")))
	b.Exec(`truncate authz.audit_receipts, agentbus.audit_receipts, scopes.audit_receipts, browser_grants.audit_receipts`)
	cut := time.Now()
	prune := func() (total int64) {
		must(t, server.EachStore(t.Context(), b.Config, func(_ api.Service, env *service.Env) error {
			deleted, err := env.Audit.Prune(t.Context(), cut)
			total += deleted
			return err
		}))
		return total
	}
	must(t, server.EachStore(t.Context(), b.Config, func(_ api.Service, env *service.Env) error {
		_, err := env.Audit.Refill(t.Context(), time.Time{})
		return err
	}))
	if deleted := prune(); deleted != 0 {
		t.Fatalf("pruned %d events that waited for the relay", deleted)
	}

	b.Restart()
	b.Employee("kept")
	awaitRelay(t, b.Stack)
	if deleted := prune(); deleted != int64(len(old)) {
		t.Errorf("pruned %d events, want %d", deleted, len(old))
	}
	if len(b.Events(audit.AccountCreated)) != 1 || len(b.Events(audit.AuditPruned[api.Scopes])) != 1 {
		t.Errorf("the log is left with %v", logged(t, b.Stack))
	}
}

func TestReadinessSaysWhyThereIsNoStream(t *testing.T) {
	t.Parallel()
	s := ambittest.Start(t, func(c *config.Config) { c.AuditReplicas = 3 })
	status, body := get(t, s.URL+"/readyz", nil)
	if status != http.StatusOK || !strings.Contains(body, "\nwarning: the audit stream") || !strings.Contains(body, "replicas") {
		t.Errorf("with more replicas than servers: %d %s", status, body)
	}
	s.Restart(func(c *config.Config) { c.AuditReplicas = 1 })
	if _, body := get(t, s.URL+"/readyz", nil); body != "ok\n" {
		t.Errorf("once it can be made: %s", body)
	}
}
