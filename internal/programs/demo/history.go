package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

const historyDays = 30

var (
	colleagues = [][2]string{{"omar", "Omar Haddad"}, {"priya", "Priya Nair"}, {"tomas", "Tomás Ribeiro"}, {"yan", "王燕"}}
	customers  = []string{"Alder & Finch", "Brightwater Pumps", "Calloway Marine", "Dunmore Farm Supply", "Eastgate Lifts", "Kestrel Tooling", "Oakhill Joinery", "海川机械"}
	senders    = []string{"Noor in sales", "Jonas in the warehouse", "Ines in purchasing"}
)

// pastTask is one task of the made-up month.
type pastTask struct {
	at      time.Time
	text    string
	output  map[string]string
	outcome api.TaskStatus
	// clerk is the index of its employee. Mei is 0.
	clerk int
	// sender is empty for a task that the employee made.
	sender string
}

// playHistory gives the dashboard something to show. Each task goes through the
// real operations and the worker protocol, with no browser, and is then backdated.
func (d *demo) playHistory(ctx context.Context) error {
	if d.Once || d.databaseURL == "" {
		return nil
	}
	if _, err := client.Call(ctx, d.admin, api.UpdateSettings, api.SettingsChange{OrganizationName: new("Sample Parts Ltd")}); err != nil {
		return err
	}
	clerks, err := d.addClerks(ctx)
	if err != nil {
		return err
	}
	var ids []uuid.UUID
	var times []time.Time
	for _, past := range pastMonth(time.Now(), len(clerks)) {
		id, err := clerks[past.clerk].play(ctx, past)
		if err != nil {
			return err
		}
		ids = append(ids, id)
		times = append(times, past.at)
	}
	for _, c := range clerks {
		if err := c.leave(ctx); err != nil {
			return err
		}
	}
	// The story's events begin after the month's.
	last, err := client.Call(ctx, d.admin, api.ListAudit, api.AuditQuery{Page: api.Page{Limit: 1}})
	if err != nil {
		return err
	}
	d.opened = last.Items[0].Time
	d.say("History", "is made up, for the dashboard: %d tasks of %d employees over %d days", len(ids), len(clerks), historyDays)
	return backdate(ctx, d.databaseURL, d.Settings.Organization, ids, times)
}

// pastMonth plans working days that grow busier, oldest first, and ends with a few tasks that are stuck.
func pastMonth(now time.Time, clerks int) (tasks []pastTask) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The same month every time.
	// kind is from 0 to 9: six in ten are orders, three are look-ups, and one retires an item.
	add := func(at time.Time, kind int, outcome api.TaskStatus, clerk int) {
		task := pastTask{at: at, outcome: outcome, clerk: clerk}
		switch item := 1 + random.IntN(60); {
		case kind < 6:
			task.text = fmt.Sprintf("order %d for %s", 5*(1+random.IntN(40)), customers[random.IntN(len(customers))])
			task.output = map[string]string{"order_number": fmt.Sprintf("SO-%04d", 700+len(tasks))}
		case kind < 9:
			task.text = fmt.Sprintf("how many of item %d?", item)
			task.output = map[string]string{"on_hand": fmt.Sprint(random.IntN(480))}
		default:
			task.text = fmt.Sprintf("retire item %d", item)
		}
		if random.IntN(3) > 0 {
			task.sender = senders[random.IntN(len(senders))]
		}
		tasks = append(tasks, task)
	}
	for daysAgo := historyDays - 1; daysAgo > 0; daysAgo-- {
		morning := now.Truncate(24*time.Hour).UTC().AddDate(0, 0, -daysAgo).Add(8 * time.Hour)
		count := 3 + random.IntN(4) + (historyDays-daysAgo)/6
		if day := morning.Weekday(); day == time.Saturday || day == time.Sunday {
			count = random.IntN(3)
		}
		for i := range count {
			outcome := api.TaskSucceeded
			if percent := random.IntN(100); percent < 7 {
				outcome = api.TaskFailed
			} else if percent < 12 {
				outcome = api.TaskCancelled
			}
			at := morning.Add(time.Duration((float64(i) + random.Float64()) / float64(count) * float64(9*time.Hour)))
			add(at, random.IntN(10), outcome, min(random.IntN(clerks), random.IntN(clerks+2)))
		}
	}
	add(now.Add(-6*time.Hour), 0, api.TaskOutcomeUnknown, 1)
	add(now.Add(-4*time.Hour), 9, api.TaskAwaitingConfirmation, 2)
	add(now.Add(-2*time.Hour), 0, api.TaskQueued, 3)
	return tasks
}
