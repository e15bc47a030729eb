package agent

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// typeInto replaces a field's value, and reads it back: a page may add the text to the old one, or change it.
func (a *agent) typeInto(ctx context.Context, field *browser.Reading, text string, permit browser.Permit) error {
	if err := a.checkRead(ctx, field); err != nil {
		return err
	}
	if err := field.Type(ctx, text, permit); err != nil {
		return err
	}
	state, _ := field.Element().State(ctx, text)
	if state == nil || field.Secret() {
		return nil
	}
	shown := strings.Join(state.Values, ", ")
	switch {
	case state.Editor && !meaning.InEditor(text, shown):
		return fmt.Errorf("the editor did not take the text in place of its own, and now shows %.200q", shown)
	case !state.Editor && !meaning.Same(text, shown):
		a.notices = append(a.notices, fmt.Sprintf("The field that was given %.60q now shows %.200q.", text, shown))
	case utf8.RuneCountInString(text) > api.MaxShownValue:
		a.noteRead(field.Element(), text, len(text))
	}
	return nil
}

func (a *agent) planEdit(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	if intent.OldText == intent.Text {
		return nil, errors.New("new_text is the same as old_text")
	}
	p, err := a.planInput(ctx, intent)
	if err != nil {
		return nil, err
	}
	p.check = func(ctx context.Context) error {
		return errors.Join(p.reading.CanRun(ctx, string(api.ActionType), ""), p.reading.CanEdit(ctx, intent.OldText))
	}
	return p, nil
}

// form is a fill_form on its way through its fields.
type form struct {
	*agent
	fields []api.FilledField
	// plans has each field's own plan, for its reading and its check.
	plans []*plan
	// filled counts the fields that are done. A permit may lapse between two, and the form then goes on under the next.
	filled int
}

func (a *agent) planForm(ctx context.Context, values []api.FormValue) (*plan, error) {
	f := &form{agent: a}
	var proses []string
	for i, value := range values {
		if err := f.add(ctx, value); err != nil {
			return nil, aboutField(i, err)
		}
		if prose := f.plans[i].gate.DialogProse; !slices.Contains(proses, prose) {
			proses = append(proses, prose)
		}
	}
	whole := &plan{element: f.plans[0].element, check: f.check, run: f.fill}
	whole.facts.Page = f.plans[0].facts.Page
	whole.facts.Action.Kind = api.ActionFillForm
	whole.facts.Action.Fields = f.fields
	whole.gate.DialogProse = cut(strings.TrimSpace(strings.Join(proses, " ")), api.MaxLabelLength)
	return whole, nil
}

func aboutField(index int, err error) error { return fmt.Errorf("field %d: %w", index+1, err) }

func (f *form) add(ctx context.Context, value api.FormValue) error {
	reading, err := f.read(ctx, api.AgentIntent{Ref: value.Ref})
	if err != nil {
		return err
	}
	field := api.FilledField{Kind: api.ActionType, Value: value.Value}
	switch {
	case reading.Toggles:
		ticked, err := strconv.ParseBool(value.Value)
		if err != nil {
			return errors.New("it is a box, which takes true or false")
		}
		if !ticked && reading.Checked && reading.Role == "radio" {
			return errors.New("a radio button is cleared only by ticking another")
		}
		field = api.FilledField{Kind: api.ActionCheck, Value: strconv.FormatBool(ticked)}
	case new(reading.Element()).IsPlainList(ctx):
		field.Kind = api.ActionSelect
	}
	intent := api.AgentIntent{BrowserAction: field.Action(), Ref: value.Ref}
	if reading.Toggles {
		intent.Kind = api.ActionClick
	}
	own, err := f.planInput(ctx, intent)
	if err != nil {
		return err
	}
	field.Element = *own.facts.Element
	f.fields = append(f.fields, field)
	f.plans = append(f.plans, own)
	return nil
}

// check looks only at the first field, since each field may enable the next, or give it its options.
func (f *form) check(ctx context.Context) error {
	if err := f.plans[0].check(ctx); err != nil {
		return aboutField(0, err)
	}
	return nil
}

func (f *form) fill(ctx context.Context, permit browser.Permit) error {
	if f.filled == 0 {
		if err := f.checkUnchanged(ctx); err != nil {
			return err
		}
	}
	for ; f.filled < len(f.fields); f.filled++ {
		err := f.fillNext(ctx, permit)
		switch {
		case errors.Is(err, link.ErrLapsed):
			return err
		case err != nil && f.filled == 0:
			return aboutField(0, err)
		case err != nil:
			// The cause is not wrapped: "changed" would tell the agent that nothing was done.
			return fmt.Errorf("the first %d of %d fields were filled, and field %d was not: %s", f.filled, len(f.fields), f.filled+1, err.Error())
		}
	}
	return nil
}

func (f *form) checkUnchanged(ctx context.Context) error {
	for _, own := range f.plans {
		if now, err := own.element.Read(ctx, ""); err != nil || now.Seal != own.reading.Seal {
			return browser.ErrChanged
		}
	}
	return nil
}

// fillNext reads its field anew, since those before it may have changed its row. What was judged must still hold.
func (f *form) fillNext(ctx context.Context, permit browser.Permit) error {
	field := f.fields[f.filled]
	own := f.plans[f.filled]
	now, err := own.element.Read(ctx, "")
	if err != nil {
		return err
	}
	facts, err := elementFacts(now.Facts)
	if err != nil {
		return err
	}
	facts.Dialog = field.Element.Dialog // A form's dialog shows totals and hints as it is filled.
	if !reflect.DeepEqual(*facts, field.Element) || now.Page.URL != own.reading.Page.URL {
		return browser.ErrChanged
	}
	switch {
	case field.Kind == api.ActionType:
		return f.typeInto(ctx, now, field.Value, permit)
	case field.Kind == api.ActionSelect:
		return now.Select(ctx, field.Value, permit)
	case strconv.FormatBool(now.Checked) == field.Value && !now.Mixed:
		return nil
	}
	if err := now.Click(ctx, permit); err != nil {
		return err
	}
	if after, err := own.element.Read(ctx, ""); err == nil && strconv.FormatBool(after.Checked) != field.Value {
		return errors.New("the click did not set the box")
	}
	return nil
}
