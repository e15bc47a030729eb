package playbook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// stepFunctions holds one attempt at each kind of step.
var stepFunctions = map[api.StepKind]func(*turn, context.Context) error{
	api.StepNavigate:    (*turn).navigate,
	api.StepClick:       (*turn).click,
	api.StepDoubleClick: (*turn).doubleClick,
	api.StepHover:       (*turn).hover,
	api.StepType:        (*turn).typeText,
	api.StepSelect:      (*turn).selectOption,
	api.StepChoose:      (*turn).choose,
	api.StepCheck:       (*turn).check,
	api.StepPress:       (*turn).press,
	api.StepExpect:      (*turn).expect,
	api.StepRead:        (*turn).read,
	api.StepUpload:      (*turn).upload,
	api.StepDownload:    (*turn).download,
	api.StepIf:          (*turn).branch,
}

func queryOf(step api.Step) browser.Query {
	return browser.Query{Role: step.Role, Name: step.Name, Selector: step.Selector, Within: browser.Scope(step.Within)}
}

// target finds the step's element, and readies the action on it.
func (t *turn) target(ctx context.Context) (*browser.Reading, browser.Permit, error) {
	_, key, _ := api.SplitKey(t.step.Key)
	reading, err := t.tab.Look(ctx, queryOf(t.step.Step), key)
	if err != nil {
		return nil, nil, err
	}
	if !t.leftField && t.endsTyping(reading) {
		if err := t.readBack(ctx, reading); err != nil {
			return nil, nil, err
		}
		if err := t.leaveField(ctx, reading); err != nil {
			return nil, nil, err
		}
		t.leftField = true
		return t.target(ctx)
	}
	permit, err := t.prepare(ctx, reading.Address(), reading)
	return reading, permit, err
}

// endsTyping reports whether a click hands over what was typed. An entry in a list does not: the
// list may close as soon as its field loses the focus.
func (t *turn) endsTyping(target *browser.Reading) bool {
	if t.step.Do != api.StepClick && t.step.Do != api.StepCheck || target.InList && !target.Toggles || !t.form.hasText() {
		return false
	}
	if target.Toggles {
		return true // A form that is redrawn when a field is left would lose the tick.
	}
	if t.isWrite {
		return target.Role == "button" || target.Role == "link"
	}
	return target.Submits || target.Role == "button" && target.Dialog != ""
}

func (t *turn) navigate(ctx context.Context) error {
	permit, err := t.prepare(ctx, t.step.URL, nil)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error {
		if err := t.form.leavePage(); err != nil {
			return err
		}
		return t.checkEncoding(ctx)
	}
	return t.tab.Navigate(ctx, t.step.URL, permit)
}

func (t *turn) click(ctx context.Context) error {
	target, permit, err := t.target(ctx)
	if _, missing := errors.AsType[browser.PageError](err); missing && strings.TrimSpace(t.step.Name) == "OK" && len(t.alerts()) > 0 {
		return nil // An alert's OK has been pressed already.
	}
	if err != nil {
		return err
	}
	chosen, err := t.choiceBy(ctx, target)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error { return t.followAction(ctx, chosen) }
	return target.Click(ctx, permit)
}

func (t *turn) doubleClick(ctx context.Context) error {
	return t.operate(ctx, (*browser.Reading).DoubleClick)
}

func (t *turn) hover(ctx context.Context) error { return t.operate(ctx, (*browser.Reading).Hover) }

func (t *turn) press(ctx context.Context) error {
	modifiers, _, _ := api.SplitKey(t.step.Key)
	return t.operate(ctx, func(target *browser.Reading, ctx context.Context, permit browser.Permit) error {
		return target.PressWith(ctx, modifiers, permit)
	})
}

// operate plays a step that enters no value of its own.
func (t *turn) operate(ctx context.Context, action func(*browser.Reading, context.Context, browser.Permit) error) error {
	target, permit, err := t.target(ctx)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error { return t.followAction(ctx, nil) }
	return action(target, ctx, permit)
}

func (t *turn) typeText(ctx context.Context) error {
	field, permit, err := t.target(ctx)
	if err != nil {
		return err
	}
	if field, err = field.InnerField(ctx); err != nil {
		return err
	}
	earlier, err := field.Element().State(ctx, "")
	if err != nil {
		return err
	}
	var search *entry
	if earlier != nil && earlier.InList {
		if search, err = dropDownEntry(ctx, sought, field, t.step.Text); err != nil {
			return err
		}
	}
	text := t.step.Text
	t.then = func(ctx context.Context) error {
		entered := newEntry(typed, t.step.Step, field, text)
		entered.inSiteForm = t.step.Text
		if earlier != nil {
			entered.earlier = strings.Join(earlier.Values, ", ")
		}
		if search != nil && t.step.Text != "" {
			entered = search
		}
		if err := t.form.add(ctx, entered); err != nil {
			return err
		}
		return t.finishTyping(ctx, field)
	}
	err = field.Type(ctx, text, permit)
	// The browser's own date and number fields refuse a site's way of writing, before any key is sent.
	if _, refused := errors.AsType[browser.UnfitError](err); refused && t.step.Plain != "" && !t.acted {
		text = t.step.Plain
		err = field.Type(ctx, text, permit)
	}
	return err
}

// finishTyping leaves a field whose typing is the write, if no later step will. Such a field may save only then.
func (t *turn) finishTyping(ctx context.Context, field *browser.Reading) error {
	later := t.after(t.step)
	next := slices.IndexFunc(later, func(step route.Planned) bool { return !isCheck(step) })
	if !t.isWrite || t.tab.Outcome().Sent > 0 || t.tab.Dialog() != nil || next >= 0 && later[next].Do != api.StepNavigate {
		return nil
	}
	if err := t.form.fault(); err != nil {
		return err
	}
	if err := field.Blur(ctx); err != nil {
		return err
	}
	return t.checkRequests(ctx)
}

func (t *turn) selectOption(ctx context.Context) error {
	list, permit, err := t.target(ctx)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error {
		return t.followAction(ctx, newEntry(selected, t.step.Step, list, t.step.Option))
	}
	return list.Select(ctx, t.step.Option, permit)
}

func (t *turn) check(ctx context.Context) error {
	want := t.step.Checked == nil || *t.step.Checked
	box, permit, err := t.target(ctx)
	if err != nil {
		return err
	}
	if !box.Toggles {
		return errors.New("it is not a checkbox, a radio button or a switch")
	}
	ticked := newEntry(ticked, t.step.Step, box, tickWord(want))
	if box.Checked == want && !box.Mixed {
		t.then = func(ctx context.Context) error { return t.form.add(ctx, ticked) }
		return nil
	}
	if box.Mixed && t.isWrite && !want {
		return errors.New("it is half ticked, and a click may tick it and save that; if the box saves nothing by itself, mark the step repeatable")
	}
	// A half-ticked box may have to pass through the other state first.
	mayClickAgain := box.Mixed && !t.isWrite
	t.then = func(ctx context.Context) error {
		// A box that the click took off the page has nothing more to say.
		now, err := t.tab.Look(ctx, queryOf(t.step.Step), "")
		if err != nil || now.Checked == want && !now.Mixed {
			return t.followAction(ctx, ticked)
		}
		if mayClickAgain {
			mayClickAgain = false
			if err := now.Click(ctx, nil); err != nil {
				return err
			}
		}
		return browser.PageError("the click did not change it")
	}
	return box.Click(ctx, permit)
}

// answer lets a step treat the page's dialog as text with two buttons and, in a prompt, a field.
func (t *turn) answer(ctx context.Context, dialog *browser.Dialog) error {
	switch {
	case answersDialog(t.step):
		permit, err := t.prepare(ctx, dialog.URL, nil)
		if err != nil {
			return err
		}
		t.then = func(ctx context.Context) error { return t.followAction(ctx, nil) }
		return t.tab.Answer(ctx, dialog, strings.TrimSpace(t.step.Name) == "OK", permit)
	case t.step.Do == api.StepType && dialog.Prompt && t.namesPrompt(dialog):
		dialog.Text = t.step.Text
		return nil
	case t.step.Do == api.StepIf:
		t.takeBranch(t.wasRead(t.step.Param) || t.step.Param == "" && t.dialogHolds(dialog))
		return nil
	case t.step.Do == api.StepExpect && !t.step.Absent && t.dialogHolds(dialog):
		return nil
	}
	return browser.ErrDialog
}

func (t *turn) dialogHolds(dialog *browser.Dialog) bool {
	shown := !route.HasElement(t.step.Step) && countIn(dialog.Message, t.step.Step) > 0
	return shown != t.step.Absent
}

// namesPrompt reports whether the step means the prompt's field, which is named by its message.
func (t *turn) namesPrompt(dialog *browser.Dialog) bool {
	isField := t.step.Selector == "" && (t.step.Role == "" || strings.EqualFold(t.step.Role, "textbox"))
	return isField && strings.Contains(dialog.Message, strings.TrimSpace(t.step.Name))
}

func answersDialog(step route.Planned) bool {
	name := strings.TrimSpace(step.Name)
	return step.Do == api.StepClick && (name == "OK" || name == "Cancel")
}

// opensDialog reports whether the steps that follow may be the answer to a dialog.
func (t *turn) opensDialog() bool {
	later := t.after(t.step)
	next := slices.IndexFunc(later, func(step route.Planned) bool { return !isCheck(step) && step.Do != api.StepType })
	return t.step.Do != api.StepType && next >= 0 && answersDialog(later[next])
}
