package server_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/restore"
	"github.com/ambitworks/ambit/internal/programs/server"
)

func TestARestoreEndsBatchesAndStandingConsent(t *testing.T) {
	t.Parallel()
	s := ambittest.Start(t)
	ida := s.Employee("ida")
	const origin = "https://stock.example.com"
	ambittest.Call(t, s.Admin.Client, api.SaveRoute, api.RouteChange{Key: "count", RouteDefinition: api.RouteDefinition{
		Title: "Count", Kind: api.RoutePlaybook, Unattended: true, Origins: []string{origin}, Params: []api.Param{{Name: "item"}},
		Steps: []api.Step{{Do: api.StepNavigate, URL: origin + "/{{item}}"}},
	}})
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: ida.ID, Key: "count"})
	rows := api.NewBatch{Route: "count", Body: []byte("item\nnuts\nbolts\nwashers\n")}
	batch := ambittest.Call(t, ida.Client, api.CreateBatch, rows).ID
	ambittest.Call(t, ida.Client, api.ConfirmBatch, api.BatchConfirmation{ID: batch})
	consent := ambittest.Call(t, ida.Client, api.GiveConsent, api.NewStandingConsent{ConsentTerms: api.ConsentTerms{
		Route: "count", MaxTasks: 3, ExpiresAt: time.Now().AddDate(0, 2, 0), Schedule: &api.Schedule{Cron: "@monthly", Params: api.Params{"item": "nuts"}},
	}}).ID
	file := filepath.Join(t.TempDir(), "backup")
	must(t, restore.Dump(t.Context(), s.Config.DatabaseURL, file, os.Getenv("AMBIT_POSTGRES_BIN"), false))

	copied := s.Config
	copied.DatabaseURL = ambittest.EmptyDatabase(t)
	report, err := server.Restore(t.Context(), copied, file, false, quiet)
	must(t, err)
	if report.BatchesCancelled != 1 || report.ConsentsEnded != 1 {
		t.Errorf("report %+v, want one batch and one consent", report)
	}
	s.Restart(func(c *config.Config) { c.DatabaseURL = copied.DatabaseURL })
	ida = s.SignIn("ida", ambittest.Password)
	if status := ambittest.Call(t, ida.Client, api.GetConsent, api.ByID{ID: consent}).Status; status != api.ConsentBackupRestored {
		t.Errorf("the consent is %s", status)
	}
	counts := ambittest.Call(t, ida.Client, api.GetBatch, api.BatchQuery{ID: batch}).Counts
	if !maps.Equal(counts, map[api.RowStatus]int{api.RowStatus(api.TaskOutcomeUnknown): 3}) {
		t.Errorf("any row may have run since, but they are %v", counts)
	}
	ambittest.Refused(t, api.Conflict, ida.Client, api.ConfirmBatch, api.BatchConfirmation{ID: batch})
	ambittest.Refused(t, api.DuplicateBatch, ida.Client, api.CreateBatch, rows)
}
