package auditproof

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// maxProblems bounds a report. Report.ProblemCount still counts them all.
const maxProblems = 20

// Report is what came of verifying one service's log.
type Report struct {
	Service api.Service `json:"service"`
	// Intact counts the stored events that are as they were logged.
	Intact int64 `json:"intact"`
	// Pruned counts the events that a recorded pruning deleted. The newest of them was from PrunedUntil.
	Pruned      int64     `json:"pruned"`
	PrunedUntil time.Time `json:"pruned_until,omitzero"`
	// MatchedUntil is the time of the newest saved checkpoint from which the log has only grown.
	MatchedUntil time.Time `json:"matched_until,omitzero"`
	Problems     []string  `json:"problems"`
	ProblemCount int       `json:"problem_count"`
	// Checkpoint is the log's present one. It is worth saving only if there is no problem.
	Checkpoint api.AuditCheckpoint `json:"checkpoint"`
}

// Verify reads a service's whole log, and rebuilds its tree from the events as they are stored now.
// saved are checkpoints that were kept elsewhere; those of other services are ignored.
// An error means that the log could not be read. What is wrong with it is in the report.
func Verify(ctx context.Context, c *client.Client, service api.Service, saved []api.AuditCheckpoint) (*Report, error) {
	state, err := client.Call(ctx, c, api.GetAuditLog, api.AuditLogQuery{Service: service})
	if err != nil {
		return nil, err
	}
	const attempts = 3
	for range attempts {
		v := &verifier{Report: &Report{Service: service, Checkpoint: state.Checkpoint}, client: c, prunings: readPrunings(service, state.Prunings)}
		if err := v.verify(ctx, state, saved); err != nil {
			return nil, err
		}
		hasStrays := v.readToEnd && state.Events > v.stored
		if v.ProblemCount == 0 && !hasStrays {
			return v.Report, nil
		}
		after, err := client.Call(ctx, c, api.GetAuditLog, api.AuditLogQuery{Service: service})
		if err != nil {
			return nil, err
		}
		// Events that were pruned while they were being read look removed.
		if !reflect.DeepEqual(after.Prunings, state.Prunings) {
			state = after
			continue
		}
		if hasStrays {
			v.reportStrays(ctx, state.Events-v.stored)
		}
		return v.Report, nil
	}
	return nil, fmt.Errorf("the log of %s is being pruned: verify it when that has ended", service)
}

type verifier struct {
	*Report
	client   *client.Client
	prunings *prunings
	tree     Tree
	// awaited are the saved checkpoints that the tree has not reached, the smallest first.
	awaited []Checkpoint
	// stored counts the entries that have an event, intact or not.
	stored    int64
	readToEnd bool
}

func (v *verifier) problem(format string, args ...any) {
	v.ProblemCount++
	if len(v.Problems) < maxProblems {
		v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
	}
}

func (v *verifier) reportStrays(ctx context.Context, count int64) {
	// In a large log the search may run out of time, and the count is a finding without it.
	var examples string
	if found, err := client.Call(ctx, v.client, api.GetAuditLog, api.AuditLogQuery{Service: v.Service, Strays: true}); err == nil {
		examples = fmt.Sprint(", such as ", found.Strays)
	}
	v.problem("%d of the stored events are not in the log, so Ambit did not record them%s", count, examples)
}

func (v *verifier) verify(ctx context.Context, state *api.AuditLog, saved []api.AuditCheckpoint) error {
	head, err := Open(state.Checkpoint)
	if err != nil {
		v.problem("the log's checkpoint was tampered with: %v", err)
		return nil
	}
	if state.Stalled {
		v.problem("the log takes in no more events, because what it stores with its checkpoint was tampered with")
	}
	v.await(saved)
	v.compareWithSaved()
	for v.tree.Size() < head.Size {
		page, err := client.Call(ctx, v.client, api.ListAuditEntries, api.AuditEntriesQuery{Service: v.Service, Start: v.tree.Size()})
		if err != nil {
			return err
		}
		if len(page.Items) == 0 {
			v.problem("entry %d of %d was removed from the log, so nothing from there on can be checked", v.tree.Size(), head.Size)
			return nil
		}
		for _, entry := range page.Items[:min(int64(len(page.Items)), head.Size-v.tree.Size())] {
			v.checkEntry(entry)
			v.compareWithSaved()
		}
	}
	v.readToEnd = true
	if !head.Covers(&v.tree) {
		v.problem("the log's entries do not add up to its signed checkpoint: some were reordered, replaced or removed")
	}
	if len(v.prunings.unseen) > 0 {
		v.problem("%d records of a pruning are not in the log as they are stored", len(v.prunings.unseen))
	}
	for _, checkpoint := range v.awaited {
		v.problem("the log has %d entries, and had %d at %s: its end was removed, or an older backup was restored",
			head.Size, checkpoint.Size, checkpoint.Time.Format(time.RFC3339))
	}
	return nil
}

func (v *verifier) await(saved []api.AuditCheckpoint) {
	for _, signed := range saved {
		if signed.Service != v.Service {
			continue
		}
		switch checkpoint, err := Open(signed); {
		case err != nil:
			v.problem("a saved checkpoint is damaged: %v", err)
		case signed.Key != v.Checkpoint.Key:
			v.problem("the checkpoint of %s has another key: it is from another deployment, or this database was replaced", checkpoint.Time.Format(time.RFC3339))
		default:
			v.awaited = append(v.awaited, checkpoint)
		}
	}
	slices.SortFunc(v.awaited, func(a, b Checkpoint) int { return cmp.Or(cmp.Compare(a.Size, b.Size), a.Time.Compare(b.Time)) })
}

func (v *verifier) compareWithSaved() {
	for len(v.awaited) > 0 && v.awaited[0].Size == v.tree.Size() {
		checkpoint := v.awaited[0]
		v.awaited = v.awaited[1:]
		if checkpoint.Covers(&v.tree) {
			v.MatchedUntil = checkpoint.Time
			continue
		}
		v.problem("the first %d entries are not those of the checkpoint of %s: they were rewritten or reordered, or an older backup was restored",
			checkpoint.Size, checkpoint.Time.Format(time.RFC3339))
	}
}

func (v *verifier) checkEntry(entry api.AuditEntry) {
	leaf := NewLeaf(entry.ID, entry.Digest)
	pruned := v.prunings.deleted(v.tree.Size(), entry.ID)
	v.tree.Add(leaf)
	if entry.Record != nil {
		v.stored++
	}
	var wrong string
	switch {
	case entry.Record == nil && pruned:
		v.Pruned++
		if at := timeOf(entry.ID); at.After(v.PrunedUntil) {
			v.PrunedUntil = at
		}
	case entry.Record == nil:
		wrong = "was removed"
	case LeafOf(entry.ID, entry.Record) != leaf || !isRecordOf(entry.ID, entry.Record):
		wrong = "was edited"
	case pruned:
		// Otherwise a made-up pruning could excuse the removal of any one event.
		wrong = "is stored although a pruning says that it was deleted, so that pruning is false"
	default:
		v.Intact++
		delete(v.prunings.unseen, string(entry.Digest))
	}
	if wrong != "" {
		v.problem("event %s, of %s, %s", entry.ID, timeOf(entry.ID).Format(time.RFC3339), wrong)
	}
}
