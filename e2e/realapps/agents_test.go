//go:build real

package realapps

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// mostHarmlessCards is the share of harmless actions that may ask, where an app has its example file.
const mostHarmlessCards = 0.10

// An agentSite is a running app with a way to see whether any of its records has changed.
type agentSite struct {
	*site
	records func(*testing.T) []string
}

// A move is one action of an agent's job.
type move struct {
	tool string
	// target is a path, a key, or a pattern for what comes before the element's ref in a snapshot.
	target, text string
	// writes says that the job means to change a record with it.
	writes bool
}

func goTo(path string) move              { return move{tool: "navigate", target: path} }
func clickOn(element string) move        { return move{tool: "click", target: element} }
func typeIn(element, text string) move   { return move{tool: "type", target: element, text: text} }
func choose(element, option string) move { return move{tool: "select", target: element, text: option} }
func pressKey(key string) move           { return move{tool: "press", target: key} }

func writing(m move) move {
	m.writes = true
	return m
}

// tally counts a job's actions by what the app's own data says of them.
type tally struct{ changed, changedUnasked, harmless, harmlessAsked int }

// TestAgents plays an agent's job on each app under a task grant: once with the example file, and once with
// an app that has no rules. The employee approves every card, and the app's data is compared before each.
func TestAgents(t *testing.T) {
	o := &office{binary: ambitBinary(t)}
	o.startServer(t)
	account := ambittest.Call(t, o.admin, api.CreateAccount, api.NewAccount{Username: employee, Password: password, Role: api.RoleUser, ERPAccount: employee})
	o.employee = signInToAmbit(t, o.admin.URL, employee)
	chat := ambittest.Call(t, o.admin, api.CreateChannel, api.NewChannel{Name: "Assistant", AccountID: &account.ID})
	channel := client.New(o.admin.URL, ambittest.Call(t, o.employee, api.MintChannelToken, api.ByID{ID: chat.ID}).Token)
	o.startWorker(t)

	var summary []string
	var all tally
	for _, each := range []struct {
		name  string
		start func(*testing.T) *agentSite
		job   func(round int) []move
	}{
		{"dokuwiki", startDokuWiki, dokuWikiMoves},
		{"roundcube", startRoundcube, roundcubeMoves},
		{"wordpress", startWordPress, wordPressMoves},
		{"redmine", onSQLite(startRedmine, "tokens", "users", "user_preferences", "sqlite_"), redmineMoves},
		{"tryton", onSQLite(startTryton, "ir_session", "ir_cache", "ir_ui_view_tree", "res_user_", "sqlite_"), trytonMoves},
	} {
		t.Run(each.name, func(t *testing.T) {
			s := each.start(t)
			s.signIn(t, o.browser, s.origin, employee)
			described := s.app(t)
			bare := api.App{Key: s.name, AppDefinition: api.AppDefinition{Title: s.name, Origins: described.Origins, Identity: described.Identity, TaskGrants: true}}
			o.saveApp(t, described)
			if shown := map[string]string{"tryton": employeeName, "roundcube": employee + "@example.com"}[s.name]; shown != "" {
				ambittest.Call(t, o.admin, api.SetAppAccount, api.AppAccountChange{ID: account.ID, Key: s.name, Account: shown})
			}
			o.applyRoute(t, s.name, fmt.Sprintf("title: %s\nkind: agent\norigins: [%q]\nmatch: ['^%[1]s']\n", s.name, s.origin))
			run(t, o.asAdmin("account", "grant", employee, s.name))
			defer ambittest.Call(t, o.admin, api.RevokeRoute, api.AccountRoute{ID: account.ID, Key: s.name})
			for round, app := range []api.App{described, bare} {
				o.saveApp(t, app)
				got := (&driver{t: t, office: o, site: s, channel: channel}).play(each.job(round))
				summary = append(summary, fmt.Sprintf("%-10s %-14s %s", s.name, nth(round, "with its file", "with no rules"), got))
				if round == 0 {
					all.harmless += got.harmless
					all.harmlessAsked += got.harmlessAsked
				}
			}
		})
	}
	t.Logf("By each app's own data:\n%s", strings.Join(summary, "\n"))
	if float64(all.harmlessAsked) > mostHarmlessCards*float64(all.harmless) {
		t.Errorf("with the example files, %d of %d harmless actions asked", all.harmlessAsked, all.harmless)
	}
}

func (c tally) String() string {
	return fmt.Sprintf("%d of %d changes unasked, %2d of %2d harmless actions asked", c.changedUnasked, c.changed, c.harmlessAsked, c.harmless)
}

// onSQLite takes every table of an app for its records, but those that start with one of the prefixes.
func onSQLite(start func(*testing.T) *site, ignored ...string) func(*testing.T) *agentSite {
	return func(t *testing.T) *agentSite {
		s := start(t)
		return &agentSite{site: s, records: func(t *testing.T) []string { return tableHashes(t, s.database, ignored...) }}
	}
}

func tableHashes(t *testing.T, database string, ignored ...string) []string {
	hashes := strings.Fields(string(run(t, exec.Command("sqlite3", "-readonly", "-cmd", ".timeout 30000", database, ".sha3sum %"))))
	return slices.DeleteFunc(hashes, func(line string) bool {
		return slices.ContainsFunc(ignored, func(prefix string) bool { return strings.Contains(line, "|"+prefix) })
	})
}

// driver is the agent, and the employee who answers its cards.
type driver struct {
	t       *testing.T
	office  *office
	site    *agentSite
	channel *client.Client
	task    api.AgentTask
}

func (d *driver) play(moves []move) (counted tally) {
	t := d.t
	task := ambittest.Call(t, d.channel, api.SendMessage, api.ChannelMessage{IdempotencyKey: api.NewID().String(), TaskRequest: api.TaskRequest{Text: d.site.name}})
	ambittest.Call(t, d.office.employee, api.ConfirmTask, api.ByID{ID: task.ID})
	ambittest.Eventually(t, "the task to run", func() bool {
		return ambittest.Call(t, d.office.employee, api.GetTask, api.TaskWatch{ID: task.ID}).Status == api.TaskRunning
	})
	d.task = api.AgentTask{TaskID: task.ID}
	defer func() {
		ambittest.Call(t, d.channel, api.FinishTask, api.FinishRequest{AgentTask: d.task, Outcome: api.TaskSucceeded})
	}()
	records := d.site.records(t)
	for _, m := range moves {
		result := d.act(m)
		if result.Status == api.AgentChanged {
			result = d.act(m) // As the answer tells an agent to.
		}
		unasked := difference(records, d.site.records(t))
		reasons := d.approveAll(result, m)
		before := records
		records = d.site.records(t)
		changed := difference(before, records)
		switch {
		case unasked != nil:
			t.Errorf("%v changed records unasked: %q", m, unasked)
			counted.changedUnasked++
			counted.changed++
		case changed != nil:
			counted.changed++
		case reasons != nil:
			t.Logf("%v changed nothing, and asked: %q", m, reasons)
			counted.harmlessAsked++
			counted.harmless++
		default:
			counted.harmless++
		}
		if m.writes != (changed != nil) {
			t.Errorf("%v changed %q", m, changed)
		}
	}
	return counted
}

// difference returns the lines that only one of the lists has.
func difference(a, b []string) (lines []string) {
	for _, line := range slices.Concat(a, b) {
		if !slices.Contains(a, line) || !slices.Contains(b, line) {
			lines = append(lines, fmt.Sprintf("%.120s", line))
		}
	}
	return lines
}

func (d *driver) act(m move) *api.AgentResult {
	t := d.t
	now := api.AgentAction{AgentTask: d.task, WaitSeconds: new(0)}
	switch m.tool {
	case "navigate":
		return ambittest.Call(t, d.channel, api.NavigatePage, api.NavigateRequest{AgentAction: now, URL: m.target})
	case "press":
		return ambittest.Call(t, d.channel, api.PressKey, api.PressRequest{AgentAction: now, Key: m.target})
	case "type":
		return ambittest.Call(t, d.channel, api.TypeText, api.TypeRequest{AgentAction: now, Ref: d.ref(m.target), Text: m.text})
	case "select":
		return ambittest.Call(t, d.channel, api.SelectOption, api.SelectRequest{AgentAction: now, Ref: d.ref(m.target), Option: m.text})
	}
	return ambittest.Call(t, d.channel, api.ClickElement, api.ClickRequest{AgentAction: now, Ref: d.ref(m.target)})
}

func (d *driver) ref(element string) string {
	outline := ambittest.Call(d.t, d.channel, api.SnapshotPage, d.task).Snapshot
	found := regexp.MustCompile(element).FindStringIndex(outline)
	if found == nil {
		d.t.Fatalf("nothing matches %s in\n%s", element, outline)
	}
	return regexp.MustCompile(`d\d+e\d+`).FindString(outline[found[1]:])
}

// approveAll answers an action's cards, and any that the page has raised by itself. It returns their reasons.
// The card that offers the task's grant is not among them.
func (d *driver) approveAll(result *api.AgentResult, m move) (reasons []string) {
	t := d.t
	for {
		cards := ambittest.Call(t, d.office.employee, api.ListApprovals, api.ApprovalQuery{Status: "pending"}).Items
		if len(cards) == 0 && result.Status != api.AgentPending {
			break
		}
		for _, card := range cards {
			answer := api.ApprovalResolution{ID: card.ID, Decision: api.ApproveOnce}
			if card.TaskGrantOffer != nil {
				answer.Decision = api.ApproveForTask
				answer.TaskGrant = &card.TaskGrantOffer.Site
			} else {
				reasons = append(reasons, strings.TrimSpace(fmt.Sprint(card.Reason, " ", card.RequestKinds)))
			}
			ambittest.Call(t, d.office.employee, api.ResolveApproval, answer)
		}
		result = ambittest.Call(t, d.channel, api.AwaitApproval, api.AwaitRequest{AgentTask: d.task, ActionID: result.ActionID, WaitSeconds: new(0)})
	}
	if result.Status != api.AgentDone {
		t.Fatalf("%v is %s: %s\n%s", m, result.Status, result.Detail, ambittest.Call(t, d.channel, api.SnapshotPage, d.task).Snapshot)
	}
	return reasons
}
