package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// addReminders gives Mia a playbook that may run unattended.
func (o *office) addReminders(extra string) {
	ambittest.Call(o.t, o.Admin.Client, api.SaveRoute, api.RouteChange{Key: "remind", RouteDefinition: api.RouteDefinition{
		Title: "Send a reminder" + extra, Kind: api.RoutePlaybook, Unattended: true, Origins: []string{erp},
		Params: []api.Param{{Name: "customer", Label: "Customer" + extra}, {Name: "amount", Type: api.ParamNumber}, {Name: "note", Default: new("")}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: erp + "/reminders/{{customer}}"},
			{Do: api.StepType, Role: "textbox", Name: "Amount", Text: "{{amount}}", Repeatable: true},
			{Do: api.StepType, Role: "textbox", Name: "Note", Text: "{{note}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Send"},
		},
	}})
	o.grant(o.mia, "remind")
}

// furnishUnasked is furnish for the pages of batches and standing consent.
func (o *office) furnishUnasked(extra string) []stop {
	o.addReminders(extra)
	mia := o.mia
	file := fmt.Sprintf("customer\tamount\tRegion%[1]s\nLakeside Marine%[1]s\t120.5\tNorth\nAlder & Finch\tsoon%[1]s\tSouth\n", extra)
	batch := ambittest.Call(o.t, mia.Client, api.CreateBatch, api.NewBatch{Route: "remind", Name: "overdue.csv" + extra, Body: []byte(file)})
	consent := ambittest.Call(o.t, mia.Client, api.GiveConsent, api.NewStandingConsent{ConsentTerms: api.ConsentTerms{
		Route: "remind", MaxTasks: 12, ExpiresAt: time.Now().AddDate(1, 0, 0), Bounds: map[string]api.Bound{"amount": {Max: 500}},
		Schedule: &api.Schedule{Cron: "0 8 1 * *", Params: api.Params{"customer": "Lakeside Marine" + extra, "amount": "120"}},
	}})
	return []stop{
		{"batches", mia, "/batches"}, {"batch", mia, "/batches/" + batch.ID.String()},
		{"consents", mia, "/consents"}, {"new-consent", mia, "/consents/new/remind"}, {"consent", mia, "/consents/" + consent.ID.String()},
	}
}

func TestABatchAndStandingConsentInTheConsole(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.addReminders("")
	laptop := o.worker(o.mia)
	file := filepath.Join(t.TempDir(), "overdue.csv")
	if err := os.WriteFile(file, []byte("Customer;Amount\nAlder;1\nBirch;2\nCedar;soon\nDamson;4\nElm;5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b := newTab(t, o.URL).become(o.mia).open("/batches")
	b.press("main", "New batch")
	b.fill("#new-batch", "route", "remind")
	b.do(chromedp.SetUploadFiles("#new-batch [type=file]", []string{file}))
	b.press("#new-batch", "Show the rows")
	b.sees("main", "overdue.csv", "Rows with a mistake, which will not run: 1.", "amount: ")
	b.press("main", "Confirm and run")
	b.sees("main", "0 of 4 rows have run.")
	for range api.MaxBatchFailures {
		laptop.run(api.TaskFailed)
	}
	b.sees("main", "3 of 4 rows have run.", "Three rows failed")
	b.open("/inbox")
	b.press("#cards", "Show the rows")
	b.sees("main", "Try the failed rows again")
	b.press("main", "Go on")
	b.sees("#tally", "Queued 1")
	laptop.run(api.TaskSucceeded)
	b.sees("main", "Finished", "4 of 4 rows have run.")

	chat := o.channel("Accounts chat")
	b.open("/consents/new/remind")
	b.fill("#consent", "for", "channel", "allowed.customer", "Alder (UK)\nBirch", "max.amount", "500")
	b.press("#consent", "Give standing consent")
	b.sees("main", "In force", "at most 500")
	for key, customer := range []string{"Alder (UK)", "Cedar"} {
		ambittest.Call(t, chat, api.SendMessage, api.ChannelMessage{IdempotencyKey: fmt.Sprint(key), TaskRequest: api.TaskRequest{
			Text: "remind " + customer, Route: "remind", Params: api.Params{"customer": customer, "amount": "20"},
		}})
	}
	b.sees("main", "remind Alder (UK)", "1 / 31")
	b.press("main", "Revoke")
	b.sees("main", "Revoked", "To confirm")

	b.open("/consents/new/remind")
	b.fill("#consent", "schedule.params.customer", "Elm", "schedule.params.amount", "5")
	b.press("#consent", "Give standing consent")
	b.sees("main", "0 8 * * mon-fri", "Next runs")
}
