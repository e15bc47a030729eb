package wording

import (
	"reflect"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// Hold tells an employee why a task waits, and who can do something about it.
func (l Language) Hold(hold *api.TaskHold) string {
	site := hold.AppTitle
	if site == "" {
		site = l.Say("the ERP")
	}
	switch {
	case hold.Reason == api.HoldSignIn:
		return l.Say("It waits until you sign in to {1} as {2}, in your worker’s browser.", site, hold.Account)
	case hold.Reason == api.HoldNoAccount:
		return l.Say("It waits until an administrator sets your account in {1}.", site)
	case hold.Reason == api.HoldBrokenApp:
		return l.Say("It waits until an administrator repairs the app {1}.", site)
	case hold.Reason == api.HoldOldWorker && hold.Needs != "":
		return l.Say("It waits until you update your worker, which does not know this of its steps: {1}.", hold.Needs)
	case hold.Reason == api.HoldOldWorker:
		return l.Say("It waits until you update your worker, which cannot check who is signed in to {1}.", site)
	}
	return Reveal(hold.Detail)
}

// Receipt is the write requests of one run, under a heading.
type Receipt struct {
	Heading  string
	Requests []api.SentRequest
}

// Receipts lists all that a task is known to have sent: its last run first, and each receipt once.
func (l Language) Receipts(task api.Task) []Receipt {
	var all []Receipt
	add := func(heading string, requests []api.SentRequest) {
		if len(requests) > 0 {
			all = append(all, Receipt{heading, requests})
		}
	}
	add(l.Say("Sent to the site"), task.Receipt)
	for _, earlier := range slices.Backward(task.EarlierReceipts) {
		add(l.Say("Sent in attempt {1}", earlier.Attempt), earlier.Receipt)
	}
	for _, late := range task.LateResults {
		// A result that came late, but before the next run, is among those above.
		if !slices.ContainsFunc(all, func(r Receipt) bool { return reflect.DeepEqual(r.Requests, late.Receipt) }) {
			add(l.Say("Sent by a worker that reported too late"), late.Receipt)
		}
	}
	return all
}

// ReceiptCaveat keeps an employee from taking a receipt for proof that nothing was saved, and running the task twice.
func (l Language) ReceiptCaveat(task api.Task) string {
	if len(task.Receipt) == 0 {
		return l.Say("The worker reported no request to the site. One may still have been sent.")
	}
	return l.Say("The site may have saved a request that got an error or no answer. Only the site can tell you.")
}

// Answer says how a request ended. A status of 200 does not say that the record was stored, so neither does this.
func (l Language) Answer(request api.SentRequest) string {
	switch {
	case request.Status == 0:
		return l.Say("No answer")
	case Troubled(request):
		return l.Say("Answered with an error ({1})", request.Status)
	}
	return l.Say("Answered ({1})", request.Status)
}

// Troubled reports whether a request got an error or no answer.
func Troubled(request api.SentRequest) bool {
	const firstErrorStatus = 400
	return request.Status == 0 || request.Status >= firstErrorStatus || request.Error != ""
}
