package audit_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// The tests use the log of scopes, in which a new deployment has no event.
type auditor struct {
	*ambittest.Stack
	t testing.TB
}

func newAuditor(t testing.TB) auditor { return auditor{ambittest.Start(t), t} }

func (a auditor) log() *audit.Log { return a.Replicas[api.Scopes].Audit }

// record stores an event for each subject.
func (a auditor) record(subjects ...string) {
	entries := make([]audit.Entry, len(subjects))
	for i, subject := range subjects {
		entries[i] = audit.Entry{Type: audit.DeliveryDiscarded, Subject: subject, Data: audit.Data{"reason": "<\"é\">"}}
	}
	if err := a.log().RecordAlone(a.t.Context(), entries...); err != nil {
		a.t.Error(err)
	}
}

func (a auditor) checkpoints() []api.AuditCheckpoint {
	return ambittest.Call(a.t, a.Admin.Client, api.GetAuditCheckpoints, api.Empty{}).Items
}

func (a auditor) verify(saved []api.AuditCheckpoint) *auditproof.Report {
	a.t.Helper()
	report, err := auditproof.Verify(a.t.Context(), a.Admin.Client, api.Scopes, saved)
	must(a.t, err)
	return report
}

func (a auditor) wantSound(saved []api.AuditCheckpoint, intact, pruned int64) {
	a.t.Helper()
	if report := a.verify(saved); report.ProblemCount > 0 || report.Intact != intact || report.Pruned != pruned || report.MatchedUntil.IsZero() {
		a.t.Fatalf("got %+v, want %d intact and %d pruned", report, intact, pruned)
	}
}

// pruneAll deletes the events so far. A pruning's time counts in milliseconds, as an id's does.
func (a auditor) pruneAll(want int64) {
	cut := time.Now().Truncate(time.Millisecond).Add(time.Millisecond)
	a.checkpoints()
	ambittest.Eventually(a.t, "the events are relayed", func() bool {
		return time.Now().After(cut) && !ambittest.Value[bool](a.Stack, `select exists (select from scopes.audit_outbox)`)
	})
	if pruned, err := a.log().Prune(a.t.Context(), cut); err != nil || pruned != want {
		a.t.Fatalf("pruned %d events, want %d: %v", pruned, want, err)
	}
}

// snapshot returns a function that puts the events and their log back as they are now.
func (a auditor) snapshot() (putBack func()) {
	var script string
	for _, table := range []string{"audit_events", "audit_leaves", "audit_head"} {
		rows := ambittest.Value[string](a.Stack, `select quote_literal(json_agg(t)) from scopes.`+table+` t`)
		script += fmt.Sprintf(`delete from scopes.%[1]s; insert into scopes.%[1]s select * from json_populate_recordset(null::scopes.%[1]s, %s);`, table, rows)
	}
	return func() { a.Exec(script + `delete from scopes.audit_unlogged`) }
}

func TestWhoeverHoldsTheDatabaseCannotChangeTheLogUnseen(t *testing.T) {
	t.Parallel()
	a := newAuditor(t)
	a.record("old", "older")
	beforePruning := a.checkpoints()
	a.pruneAll(2)
	a.record("first", "second", "third")
	a.checkpoints()
	putBackEarlier := a.snapshot()
	a.record("last")
	saved := append(a.checkpoints(), beforePruning...)
	a.wantSound(saved, 5, 2)
	putBack := a.snapshot()

	const (
		second   = `(select id from audit_events where subject = 'second')`
		copied   = `insert into audit_events select '00000000-0000-7000-8000-000000000001', time, actor, organization_id, `
		lastRun  = ` where position = (select max(position) from audit_leaves)`
		threeRun = ` where length(leaves) >= 144`
	)
	wantProblem := func(how, want string) {
		t.Helper()
		if problems := strings.Join(a.verify(saved).Problems, "\n"); !strings.Contains(problems, want) {
			t.Errorf("after %s\n got %q\nwant %q", how, problems, want)
		}
		putBack()
	}
	for tampering, want := range map[string]string{
		`update audit_events set data = '{}' where subject = 'second'`:                                 "was edited",
		`update audit_events set data = 'not JSON' where subject = 'second'`:                           "was edited",
		`update audit_events set time = time + '1 microsecond' where subject = 'second'`:               "was edited",
		`update audit_events set actor = gen_random_uuid() where subject = 'second'`:                   "was edited",
		`update audit_events set credential_id = gen_random_uuid() where subject = 'second'`:           "was edited",
		`update audit_events set id = '00000000-0000-7000-8000-000000000001' where subject = 'second'`: "not in the log",
		`delete from audit_events where subject = 'second'`:                                            "was removed",
		`delete from audit_events where subject = 'last'`:                                              "was removed",
		`delete from audit_events where type = 'audit.pruned.scopes'`:                                  "was removed",
		// An event that skips the log.
		copied + `type, subject, data from audit_events limit 1; delete from audit_unlogged`: "00000000-0000-7000-8000-000000000001",
		// A removal, dressed up as a pruning.
		copied + `type, subject, json_build_object('through', ` + second + `, 'log_size', 99) from audit_events where type = 'audit.pruned.scopes';
			delete from audit_events where subject = 'second'`: "that pruning is false",
		`update audit_leaves set leaves = substring(leaves from 49) || substring(leaves for 48)` + threeRun: "reordered",
		`delete from audit_leaves` + lastRun: "was removed from the log",
		`delete from audit_leaves` + lastRun + `; delete from audit_events where subject = 'last'; update audit_head set size = size - 1`: "tampered with",
		`update audit_head set checkpoint = replace(checkpoint, e'\n7\n', e'\n6\n')`:                                                      "signature does not match",
		// An edit, after which the service is made to begin its log again.
		`update audit_events set data = '{}'; delete from audit_leaves; delete from audit_head;
			insert into audit_unlogged (id, events, event_ids) select id, 1, array[id] from audit_events`: "are not those of the checkpoint",
	} {
		a.Exec(`set search_path = scopes; ` + tampering)
		wantProblem(tampering, want)
	}
	putBackEarlier()
	wantProblem("putting back an earlier log", "its end was removed, or an older backup was restored")

	// The service must not sign a tree that it did not make.
	a.Exec(`update scopes.audit_head set edge = overlay(edge placing sha256('') from 1)`)
	a.record("late")
	ambittest.Refused(t, api.Conflict, a.Admin.Client, api.GetAuditCheckpoints, api.Empty{})
	wantProblem("changing the stored tree", "takes in no more events")

	a.wantSound(saved, 5, 2)
	a.pruneAll(5)
	a.wantSound(saved, 1, 7)
}

func TestEachEventIsLoggedOnceInWhateverOrderItCommits(t *testing.T) {
	t.Parallel()
	a := newAuditor(t)
	a.AddReplica(api.Scopes)
	var saved []api.AuditCheckpoint
	// This transaction has the lowest id and commits last.
	must(t, a.Replicas[api.Scopes].DB.Tx(t.Context(), pg.Access{}, func(tx *pg.Tx) error {
		must(t, a.log().Record(t.Context(), tx, audit.Entry{Type: audit.DeliveryDiscarded, Subject: "slow"}))
		_, err := tx.Exec(t.Context(), "select") // Sends the event, which waits for the next statement.
		must(t, err)
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				for range 10 {
					a.record(make([]string, 70)...)
				}
			})
		}
		for range 5 {
			saved = append(saved, a.checkpoints()...)
		}
		writers.Wait()
		a.wantSound(saved, 2800, 0)
		return nil
	}))
	_, err := a.log().Refill(t.Context(), time.Time{})
	must(t, err)
	a.wantSound(saved, 2801, 0)
}

func TestCheckpointsOutliveARotationAndSuitNoOtherDeployment(t *testing.T) {
	t.Parallel()
	a := newAuditor(t)
	a.record("first")
	saved := a.checkpoints()
	a.Restart(func(c *config.Config) { c.EncryptionKeys = seal.NewKey() + "," + c.EncryptionKeys })
	a.record("second")
	a.wantSound(saved, 2, 0)
	if problems := newAuditor(t).verify(saved).Problems; len(problems) != 1 || !strings.Contains(problems[0], "another key") {
		t.Errorf("another deployment: %q", problems)
	}
}
