package playbook

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

const (
	// maxQuote is how many characters of the site's own words a failure gives.
	maxQuote     = 400
	quoteTimeout = 3 * time.Second
)

// clock is a time with its seconds, which a newly loaded page shows anew whether a write went through or not.
var clock = regexp.MustCompile(`\d?\d:\d\d:\d\d`)

const errNoChange = browser.PageError("the page showed that before the write too, so it does not show that the write went through")

// baseline is how the page looked just before a write.
type baseline struct {
	// page is nil if it could not be read, or nothing will ask about it.
	page *browser.Overview
	// findings are those of the checks that follow, by their numbers.
	findings map[int]finding
	// nextIsMissing says that the element of the next action was not there yet.
	nextIsMissing bool
}

func (b *baseline) has(step route.Planned) bool {
	_, known := b.findings[step.Index]
	return known
}

// takeBaseline plays the checks that may be asked to show that this step's write went through.
func (t *turn) takeBaseline(ctx context.Context) (*baseline, error) {
	if t.tab.Dialog() != nil {
		if t.beforeDialog != nil {
			return t.beforeDialog, nil
		}
		return &baseline{}, nil
	}
	before := &baseline{findings: map[int]finding{}}
	mayBeLast := true
	inDialog := t.opensDialog()
	looked := map[int]bool{}
	for _, step := range t.after(t.step) {
		if isCertainWrite(step) && !inDialog {
			mayBeLast = false
			break
		}
		inDialog = inDialog && !answersDialog(step)
		if !isCheck(step) || step.Do == api.StepIf {
			continue
		}
		// A check inside an each is looked at for one item only. See changedBy for the others.
		if looked[step.Place.Step] || len(step.Parts) > 0 {
			continue
		}
		looked[step.Place.Step] = true
		// With twins on the page, more of them is the change.
		step.Absent = step.Do == api.StepExpect
		found, err := t.look(ctx, step.Step)
		if _, missing := errors.AsType[browser.PageError](err); err != nil && !missing {
			return nil, err
		}
		before.findings[step.Index] = found
		if step.Do == api.StepRead && len(found.matches) > 0 {
			if err := found.matches[0].Element.WatchText(ctx); err != nil {
				return nil, err
			}
		}
	}
	if !mayBeLast && len(before.findings) == 0 && t.step.Do == api.StepType {
		return before, nil
	}
	later := t.after(t.step)
	if next := slices.IndexFunc(later, func(step route.Planned) bool { return !isCheck(step) }); next >= 0 && route.HasElement(later[next].Step) {
		seen, _ := t.tab.Sightings(ctx, queryOf(later[next].Step), "")
		before.nextIsMissing = len(seen) == 0
	}
	page, err := t.tab.Overview(ctx)
	before.page = &page
	return before, err
}

// isCertainWrite reports whether a step will write if it is reached. A box may be ticked already.
func isCertainWrite(step route.Planned) bool {
	return route.IsWrite(step.Step) && step.Depth == 0 && step.Do != api.StepCheck
}

// write is the evidence about one write step.
type write struct {
	tab     *browser.Tab
	place   api.StepPlace
	purpose route.Purpose
	before  *baseline
	// made says that it has been shown to have gone through: see noteIfMade.
	made bool
	// entered are the values that were in the form. A page repeats those whether it saves or not.
	entered []string
	// commits says that the step was of the kind that saves a form, and submits that it surely was.
	commits, submits bool
	// sentEarlier counts the requests that only leaving the last field had made.
	sentEarlier int

	// movedOn says that another action has followed, which changes the page too.
	movedOn bool
	// checked says that a check has passed since, and changed that one showed a change.
	checked, changed bool
	// checkSkipped says that an if has passed over the steps that would have checked it.
	checkSkipped bool
	// onlyOldMessage says that a check passed on a message from before the write.
	onlyOldMessage bool
	// confirmations are new texts that an expect step named. They outweigh an error elsewhere on the page.
	confirmations []string
}

func (t *turn) newWrite(before *baseline, target *browser.Reading) *write {
	w := &write{tab: t.tab, place: t.step.Place, purpose: route.PurposeOf(t.step.Step), before: before, entered: t.form.values()}
	if target != nil {
		w.submits = target.Submits
		w.commits = target.Submits || t.step.Key == "Enter" || t.step.Do == api.StepClick && target.Role == "button"
	}
	if t.leftField {
		w.sentEarlier = t.tab.Outcome().Sent
	}
	return w
}

func (w *write) sent() int { return w.tab.Outcome().Sent - w.sentEarlier }

// changedBy reports whether a check's finding is something new, or something gone, since the write.
func (w *write) changedBy(step route.Planned, now finding) bool {
	before := w.before.findings[step.Index]
	// Where the page could not be compared, or has changed for other reasons, the site must have heard of the write.
	wasSent := w.tab.Outcome().Contacted
	switch {
	case step.Late && !w.before.has(step):
		return false // Nobody knows what it would have found before.
	case !wasSent && (w.movedOn || !w.before.has(step)):
		return false
	case step.Do == api.StepRead:
		// Any new text would do for a read, the page's own refusal too.
		return wasSent && !now.ticking && clock.ReplaceAllString(now.text, ":") != clock.ReplaceAllString(before.text, ":")
	case step.Absent:
		return before.count > 0
	case now.count > before.count:
		return true
	}
	// The same words count if the page has said them anew.
	return wasSent && slices.ContainsFunc(now.matches, func(match browser.Sighting) bool {
		old := slices.IndexFunc(before.matches, func(old browser.Sighting) bool { return old.Element == match.Element })
		if old < 0 {
			return match.Message
		}
		return before.matches[old].Stamp != match.Stamp
	})
}

// weigh enters a passing check as evidence. The last one waits until some check has shown a change.
func (t *turn) weigh(found finding) error {
	w := t.written
	if w == nil {
		return nil
	}
	w.checked = true
	if !w.changedBy(t.step, found) {
		w.onlyOldMessage = w.onlyOldMessage || !w.movedOn && slices.ContainsFunc(found.matches, func(s browser.Sighting) bool { return s.Message })
		closing := !slices.ContainsFunc(t.after(t.step), func(step route.Planned) bool { return isCheck(step) || route.IsWrite(step.Step) })
		if closing && !w.changed {
			return w.explainNoChange()
		}
		return nil
	}
	w.changed = true
	echoes := slices.ContainsFunc(w.entered, func(value string) bool { return meaning.Same(value, t.step.Text) })
	for _, match := range found.matches {
		if t.step.Do == api.StepExpect && !found.fleeting && (match.Message || !echoes) {
			w.confirmations = append(w.confirmations, strings.Join(strings.Fields(match.Text), " "))
		}
	}
	return nil
}

func (w *write) explainNoChange() error {
	if !w.tab.Outcome().Contacted {
		return browser.PageError("the write sent nothing to the site, and nothing shows that it went through")
	}
	return errNoChange
}

// checkRequests stops the run after a write that the site has refused, or has not answered.
func (t *turn) checkRequests(ctx context.Context) error {
	if t.written == nil || t.tab.Dialog() != nil {
		return nil
	}
	if t.isWrite && t.acted && !t.tab.Outcome().Contacted && !slices.ContainsFunc(t.after(t.step), isCertainWrite) {
		if err := t.tab.Linger(ctx, t.step.Timeout()); err != nil {
			return err
		}
	}
	refusal := t.tab.Outcome().Refusal
	if refusal != nil && !refusal.Answered {
		if err := t.tab.Settle(ctx); err != nil {
			return err
		}
		refusal = t.tab.Outcome().Refusal
	}
	if t.queried != nil && t.tab.Accepted(t.call) && refusal == nil {
		t.queried = nil
	}
	if refusal == nil {
		return nil
	}
	// Some sites refuse a write in order to ask "are you sure?", and the route may go on to answer that.
	answerFollows := slices.ContainsFunc(t.after(t.step), func(step route.Planned) bool { return route.IsWrite(step.Step) })
	if page, _ := t.tab.Overview(ctx); refusal.Answered && answerFollows && page.Modal {
		t.queried = refusal
		t.call = refusal.Call
		return nil
	}
	return refusal
}

// judgeEarlierWrite keeps the run from going on, to the next record perhaps, from a write that was turned down.
func (t *turn) judgeEarlierWrite(ctx context.Context) error {
	if err := t.compareWithOtherItems(ctx); err != nil {
		return err
	}
	w := t.written
	if w == nil || w.movedOn || !w.commits || t.tab.Dialog() != nil {
		return nil
	}
	if w.onlyOldMessage && !w.changed && w.sent() == 0 {
		return errors.New("the write before it sent nothing, and the page shows only an earlier message")
	}
	if err := t.judgeSilentWrite(ctx); err != nil || !w.submits && w.sent() == 0 {
		return err
	}
	page, err := t.tab.Overview(ctx)
	if err != nil || page.Modal || len(w.objections(page)) == 0 {
		return err
	}
	return errors.New("the page answered the write before it with an error")
}

// judgeLastWrite says why the run's last write cannot be called done, or returns nil.
func (p *player) judgeLastWrite(ctx context.Context) error {
	w := p.written
	switch {
	case w == nil:
		return nil
	case p.queried != nil:
		return p.queried
	case w.checked && !w.changed:
		return errors.New(w.explainNoChange().Error())
	case w.checkSkipped && !w.checked:
		return errors.New("the check after the write is in a branch that was not taken, so nothing shows that it went through")
	case !w.checked && w.sent() == 0:
		return errors.New("the write sent nothing to the site, and no later expect or read step shows that it went through")
	}
	if !w.checked && !w.movedOn && len(p.alerts()) > 0 {
		return errors.New("the page answered the write with an alert, and no expect step says what that should read")
	}
	page, err := p.tab.Overview(ctx)
	if err != nil {
		return err
	}
	if len(w.objections(page)) > 0 {
		return errors.New("the page answered the write with an error")
	}
	if page.AsksPassword && w.before.page != nil && !w.before.page.AsksPassword && len(w.confirmations) == 0 {
		return errors.New("the site answered the write by asking for a password")
	}
	if refusal := p.tab.Outcome().Refusal; refusal != nil {
		return refusal
	}
	return nil
}

// objections returns the errors that the page has shown since the write, unless it has also confirmed it.
func (w *write) objections(page browser.Overview) []string {
	if w.before.page == nil {
		return nil
	}
	complaints := without(page.Complaints, w.before.page.Complaints)
	confirmed := slices.ContainsFunc(w.confirmations, func(text string) bool {
		return text == "" || !slices.ContainsFunc(complaints, func(complaint string) bool { return strings.Contains(complaint, text) })
	})
	if confirmed {
		return nil
	}
	return complaints
}

// sitesOwnWords returns the page's errors or, failing that, the little that it has added since the write.
func (p *player) sitesOwnWords(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, quoteTimeout)
	defer cancel()
	page, err := p.tab.Overview(ctx)
	if err != nil {
		return ""
	}
	said := page.Complaints
	if p.written != nil && p.written.before.page != nil {
		before := p.written.before.page
		said = without(said, before.Complaints)
		added := without(strings.Split(page.Text, "\n"), strings.Split(before.Text, "\n"))
		if len(said) == 0 && (page.Modal || len(strings.Join(added, " ")) <= maxQuote) {
			said = added
		}
	}
	return fmt.Sprintf("%.*s", maxQuote, strings.TrimSpace(strings.Join(said, " ")))
}

func without(texts, others []string) []string {
	known := map[string]bool{}
	for _, text := range others {
		known[text] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return known[text] })
}
