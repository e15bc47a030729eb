package playbook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// after returns the steps that may still run after this one.
func (p *player) after(step route.Planned) []route.Planned {
	return p.steps[p.position(step.Index+1):]
}

// position returns where in p.steps the first step with that index or a later one is.
func (p *player) position(index int) int {
	at, _ := slices.BinarySearchFunc(p.steps, index, func(step route.Planned, index int) int { return cmp.Compare(step.Index, index) })
	return at
}

// branch asks its question once, of a page that is ready.
func (t *turn) branch(ctx context.Context) error {
	if t.step.Param != "" {
		t.takeBranch(t.wasRead(t.step.Param))
		return nil
	}
	if err := t.awaitAnswers(ctx); err != nil {
		return err
	}
	found, err := t.observe(ctx)
	if err != nil {
		return err
	}
	// After a search that failed, nothing is found whether it exists or not.
	if failure := t.tab.FailedCall(); failure != nil && found.count == 0 {
		return fmt.Errorf("the page cannot answer that, because %w", failure)
	}
	t.takeBranch(found.count > 0 != t.step.Absent)
	return nil
}

func (p *player) wasRead(name string) bool { return strings.TrimSpace(p.output[name]) != "" }

// takeBranch drops the other branch from the run. The steps of this one now depend on one question fewer.
func (t *turn) takeBranch(holds bool) {
	first := t.position(t.step.Index + 1)
	elseAt := t.position(t.step.ElseAt)
	end := t.position(t.step.End)
	for i := first; i < end; i++ {
		t.steps[i].Depth--
	}
	if holds {
		t.noteSkipped(t.steps[elseAt:end])
		t.steps = slices.Delete(t.steps, elseAt, end)
	} else {
		t.noteSkipped(t.steps[first:elseAt])
		t.steps = slices.Delete(t.steps, first, elseAt)
	}
	t.endAtStop()
}

// endAtStop ends the run before a stop step that it is sure to reach, so that the checks before it are the closing ones.
func (p *player) endAtStop() {
	if at := slices.IndexFunc(p.steps, func(step route.Planned) bool { return step.Do == api.StepStop && step.Depth == 0 }); at >= 0 {
		p.stop = new(p.steps[at])
		p.steps = p.steps[:at]
	}
}

// keep outputs a text that a step has read, and fills it into the steps that use it.
func (t *turn) keep(name, text string) {
	t.output[name] = text
	for i := t.position(t.step.Index + 1); i < len(t.steps); i++ {
		if template := t.planned[t.steps[i].Index].Step; uses(template, name) {
			// A value that does not fit is reported when its step's turn comes.
			if filled, err := route.Resolve(template, t.output); err == nil {
				t.steps[i].Step = filled
			}
		}
	}
}

func uses(step api.Step, name string) bool {
	for _, parts := range step.Parts {
		if slices.ContainsFunc(parts, func(part api.Part) bool { return part.Name == name }) {
			return true
		}
	}
	return false
}

// filled returns the step with all that has been read filled in, or says what is missing.
func (p *player) filled(step route.Planned) (route.Planned, error) {
	if !step.Late {
		return step, nil
	}
	var err error
	if step.Step, err = route.Resolve(p.planned[step.Index].Step, p.output); err != nil {
		return step, err
	}
	for _, parts := range step.Parts {
		for _, part := range parts {
			if part.Name != "" {
				return step, fmt.Errorf("no step has read %s in this run", part.Name)
			}
		}
	}
	return step, nil
}

// Stopped is how a stop step with the outcome failed ends a run. It holds the step's note.
type Stopped string

func (s Stopped) Error() string { return string(s) }
