package tour

import (
	"fmt"
	"os"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
)

// unattendedRoute saves and grants a playbook that the batches and the schedules share.
func (t *Tour) unattendedRoute() string {
	const key = "unattended"
	playbook := deployment.Playbook(0)
	playbook.Match = nil
	playbook.Unattended = true
	playbook.Params = []api.Param{{Name: "customer"}, {Name: "quantity", Type: api.ParamNumber}}
	call(t, t.admin, api.SaveRoute, api.RouteChange{Key: key, RouteDefinition: playbook})
	call(t, t.admin, api.GrantRoute, api.AccountRoute{ID: self, Key: key})
	return key
}

func (t *Tour) batches() {
	route := t.unattendedRoute()
	for _, rows := range []int{100, api.MaxBatchRows} {
		sized := func() *Tour { return t.with(fmt.Sprintf("%d rows", rows)) }
		content := []byte("Customer;Quantity\n")
		for i := range rows {
			content = fmt.Appendf(content, "Northwind branch %d;%d\n", i, 1+i%40)
		}
		file := t.tempFile(content)
		id := call(sized(), t.employee, api.CreateBatch, api.NewBatch{Route: route, Body: content}, "batch", "create", route, file).ID
		_ = os.Remove(file)
		t.pages(t.employee, id, "/batches", "/batches/{id}")
		call(sized(), t.employee, api.ConfirmBatch, api.BatchConfirmation{ID: id}, "batch", "confirm", id, "--yes")
		call(sized(), t.employee, api.GetBatch, api.BatchQuery{ID: id}, "batch", "show", id)
		call(t, t.employee, api.ListBatches, api.BatchListQuery{}, "batch", "list")
		call(t, t.employee, api.PauseBatch, byID(id), "batch", "pause", id)
		call(t, t.employee, api.CancelBatch, byID(id), "batch", "cancel", id)
		call(sized(), t.employee, api.ExportBatch, api.BatchExport{ID: id}, "batch", "results", id, "-")
		call(sized(), t.employee, api.DeleteBatch, byID(id), "batch", "delete", id)
	}
}

func (t *Tour) tempFile(content []byte) string {
	file, err := os.CreateTemp("", "ambit-tour-*.csv")
	t.expect(err == nil, "a temporary file")
	if err != nil {
		return ""
	}
	defer file.Close()
	_, err = file.Write(content)
	t.expect(err == nil, "room for a temporary file")
	return file.Name()
}

func (t *Tour) consents() {
	route := t.unattendedRoute()
	terms := api.ConsentTerms{
		Route: route, MaxTasks: 3, ExpiresAt: time.Now().AddDate(0, 3, 0),
		Schedule: &api.Schedule{Cron: "@monthly", Params: api.Params{"customer": "Northwind", "quantity": "12"}},
	}
	id := call(t, t.employee, api.GiveConsent, api.NewStandingConsent{ConsentTerms: terms}, "consent", "give", route,
		"--cron", "@monthly", "--param", "customer=Northwind", "--param", "quantity=12", "--max-tasks", 3, "--days", 90, "--yes").ID
	t.pages(t.employee, id, "/consents", "/consents/{id}")
	call(t, t.employee, api.GetConsent, byID(id), "consent", "show", id)
	call(t, t.employee, api.ListConsents, api.Page{}, "consent", "list")
	call(t, t.employee, api.ListConsentTasks, api.ConsentPage{ID: id}, "consent", "tasks", id)
	call(t, t.employee, api.RevokeConsent, byID(id), "consent", "revoke", id)
}
