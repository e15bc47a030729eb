package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// isCheck reports whether a step only looks at the page.
func isCheck(step route.Planned) bool {
	return route.PurposeOf(step.Step) == route.Looks
}

// finding is what a check sees at one moment.
type finding struct {
	// matches show what the step names, count times in all.
	matches []browser.Sighting
	count   int
	// text is what a read got, or what an expect's element shows.
	text string
	// fleeting says that it is no longer on the page.
	fleeting bool
	// ticking says that only the page's clocks have changed a read's text since the write.
	ticking bool
}

func (p *player) look(ctx context.Context, step api.Step) (finding, error) {
	if step.Do == api.StepRead {
		return p.lookToRead(ctx, step)
	}
	seen, err := p.sightings(ctx, step)
	var found finding
	for _, sighting := range seen {
		found.text = sighting.Text
		if count := countIn(sighting.Text, step); count > 0 {
			found.matches = append(found.matches, sighting)
			found.count += count
		}
	}
	return found, err
}

func (p *player) lookToRead(ctx context.Context, step api.Step) (finding, error) {
	element, err := p.tab.Find(ctx, queryOf(step))
	if err != nil {
		return finding{}, err
	}
	text, err := element.Text(ctx)
	// Pages keep an empty element open with a space of no width.
	if strings.Trim(text, " \u200b\u2060\ufeff") == "" {
		return finding{}, err
	}
	found := finding{text: text, count: 1, matches: []browser.Sighting{{Element: *element, Text: text}}}
	if p.written != nil {
		found.ticking, err = element.OnlyTicks(ctx)
	}
	return found, err
}

// sightings returns what can be seen of the step's element, or else the blocks that hold its text.
func (p *player) sightings(ctx context.Context, step api.Step) ([]browser.Sighting, error) {
	seen, err := p.tab.Sightings(ctx, queryOf(step), step.Text)
	// Messages pile up, and any of them will do. Any other element must be the only one of its name.
	pile := len(seen) > 1 && (step.Absent || !slices.ContainsFunc(seen, isNoMessage))
	if err != nil || !route.HasElement(step) || len(seen) == 1 || pile {
		return seen, err
	}
	element, err := p.tab.Find(ctx, queryOf(step))
	if _, missing := errors.AsType[browser.PageError](err); missing && len(seen) == 0 && (step.Absent || step.Do == api.StepIf) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	sighting, err := element.Sight(ctx, step.Text)
	if sighting == nil {
		return nil, err
	}
	return []browser.Sighting{*sighting}, nil
}

func isNoMessage(sighting browser.Sighting) bool { return !sighting.Message }

// countIn returns how often text shows what the step asks for.
func countIn(text string, step api.Step) int {
	switch {
	case strings.TrimSpace(step.Text) == "" && !step.Exact:
		return 1
	case !step.Exact:
		return meaning.Count(text, step.Text)
	case meaning.Is(text, step.Text, !route.HasElement(step)):
		return 1
	}
	return 0
}

func (t *turn) expect(ctx context.Context) error {
	found, err := t.observe(ctx)
	switch {
	case err != nil:
		return err
	case t.step.Absent && found.count > 0:
		return browser.PageError("it is still there")
	case t.step.Absent || found.count > 0:
		return t.pass(ctx, found)
	case !route.HasElement(t.step.Step):
		return browser.PageError("the page does not show that text")
	case t.step.Text == "":
		return browser.PageError("it cannot be seen")
	}
	return browser.PageError(fmt.Sprintf("it shows %.200q", strings.Join(strings.Fields(found.text), " ")))
}

func (t *turn) read(ctx context.Context) error {
	if t.step.Table {
		return t.readTable(ctx)
	}
	found, err := t.observe(ctx)
	if err != nil {
		return err
	}
	if found.text == "" && !t.step.Optional {
		return browser.PageError("it is empty") // Pages often draw an element before they fill it.
	}
	if err := t.pass(ctx, found); err != nil {
		return err
	}
	t.keep(t.step.As, found.text)
	t.reads = append(t.reads, t.step)
	return nil
}

// pass ends a check that holds, if it may serve as evidence for the write before it.
func (t *turn) pass(ctx context.Context, found finding) error {
	if err := t.weigh(found); err != nil || t.attempts == 1 {
		return err
	}
	// The page was not done when the reads before this check were made.
	for _, earlier := range t.reads {
		if now, _ := t.lookToRead(ctx, earlier.Step); now.text != "" {
			t.keep(earlier.As, now.text)
		}
	}
	return nil
}

// observe is look, with what the page has shown since the last action and taken away again.
func (t *turn) observe(ctx context.Context) (finding, error) {
	found, err := t.look(ctx, t.step.Step)
	if t.step.Do != api.StepRead && queryOf(t.step.Step) == (browser.Query{}) {
		for _, alert := range t.alerts() {
			if countIn(alert, t.step.Step) > 0 {
				found.count++
				found.matches = append(found.matches, browser.Sighting{Text: alert, Message: true})
				return found, nil
			}
		}
	}
	earlier, wasSeen := t.seenEarlier[t.step.Index]
	if found.count > 0 || !wasSeen {
		return found, err
	}
	// An element that now says something else has taken its words back.
	for _, match := range earlier.matches {
		if now, _ := match.Element.Sight(ctx, " "); now != nil && strings.TrimSpace(now.Text) != "" && !match.Message {
			return found, err
		}
	}
	return earlier, nil
}

// alerts returns the texts of the alerts since the last action.
func (p *player) alerts() []string {
	p.notes = append(p.notes, p.tab.Notes()...)
	var texts []string
	for _, note := range p.notes {
		if quoted, isAlert := strings.CutPrefix(note, browser.AlertNote); isAlert {
			texts = append(texts, strings.Trim(quoted, `"`))
		}
	}
	return texts
}

// glance looks ahead while the page is not ready, because waiting for its timers also
// waits for its messages to go. It reports whether the next action must not wait any longer.
func (t *turn) glance(ctx context.Context) bool {
	for _, step := range t.after(t.step) {
		if !isCheck(step) {
			return t.isWrite && t.isInNewMessage(ctx, step)
		}
		if step.Place.Item > t.step.Place.Item+1 {
			break // The checks of a long list are not all about this action.
		}
		if step.Absent || step.Param != "" || len(step.Parts) > 0 {
			continue
		}
		if found, _ := t.look(ctx, step.Step); found.count > 0 && t.isNews(step, found) {
			found.fleeting = true
			t.seenEarlier[step.Index] = found
		}
	}
	return false
}

// isNews reports whether what was seen is of the action's making, and not of the page that it replaces.
func (t *turn) isNews(step route.Planned, found finding) bool {
	if t.isWrite && t.written.before.has(step) {
		return t.written.changedBy(step, found)
	}
	return !slices.ContainsFunc(found.matches, isNoMessage)
}

// isInNewMessage reports whether the step acts on something in a message that the write has brought up.
func (t *turn) isInNewMessage(ctx context.Context, step route.Planned) bool {
	if !route.HasElement(step.Step) || !t.written.before.nextIsMissing || t.written.sent() == 0 {
		return false
	}
	seen, _ := t.tab.Sightings(ctx, queryOf(step.Step), "")
	return len(seen) == 1 && seen[0].Message
}
