package playbook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

// Store is where a run's files come from, and where its downloads and tables go.
// Moving a file takes no part of a step's time, so its methods have the run's context and not the step's.
type Store interface {
	// Fetch returns the task's file of that id.
	Fetch(id string) (*browser.File, error)
	KeepFile(step int, as string, file browser.File) error
	KeepTable(as string, table api.Table)
}

// fetchFile gets the file of an upload, before the step's time starts.
func (t *turn) fetchFile() (err error) {
	if t.step.Do == api.StepUpload {
		t.file, err = t.store.Fetch(t.step.File)
	}
	return err
}

func (t *turn) upload(ctx context.Context) error {
	query := queryOf(t.step.Step)
	query.FileFields = true
	target, err := t.tab.Look(ctx, query, "")
	if err != nil {
		return err
	}
	permit, err := t.prepare(ctx, target.Address(), target)
	if err != nil {
		return err
	}
	// Many pages send a file at once. Even if that changes no record, its refusal must not go unseen.
	if !t.isWrite {
		if err := t.tab.Intend(ctx, ledger.Cause{Step: t.step.Index, Intent: ledger.MayWrite}); err != nil {
			return err
		}
	}
	before, err := t.tab.Overview(ctx)
	if err != nil {
		return err
	}
	t.then = func(ctx context.Context) error {
		if err := t.checkTaken(ctx, before); err != nil {
			return err
		}
		return t.followAction(ctx, nil)
	}
	return target.Upload(ctx, []*browser.File{t.file}, permit)
}

// checkTaken keeps a form from being saved without its file, which pages turn down for its size or its kind.
func (t *turn) checkTaken(ctx context.Context, before browser.Overview) error {
	outcome := t.tab.Outcome()
	if outcome.Refusal != nil {
		return outcome.Refusal
	}
	if t.tab.Dialog() != nil {
		return nil
	}
	after, err := t.tab.Overview(ctx)
	if err != nil {
		return err
	}
	complaints := without(after.Complaints, before.Complaints)
	aboutFile := slices.ContainsFunc(complaints, func(text string) bool { return strings.Contains(text, t.file.Name) })
	switch {
	case outcome.Sent > 0 && !aboutFile:
		return nil
	case len(complaints)+len(t.alerts()) > 0:
		return errors.New("the page turned the file down")
	case t.tab.UploadedTo().HoldsFile(ctx, t.file.Name):
		t.unsent = append(t.unsent, unsentFile{field: t.tab.UploadedTo(), name: t.file.Name, shownBefore: meaning.Mentions(before.Text, t.file.Name)})
		return nil
	case traces(after, t.file.Name) > traces(before, t.file.Name):
		return nil
	case after.Text != before.Text || after.Modal != before.Modal:
		return nil // It may have read the file, and shows what is in it.
	}
	return browser.PageError("the page did not take the file")
}

// unsentFile is a file that waits in its field until the form is sent.
type unsentFile struct {
	field *browser.Element
	name  string
	// shownBefore is how often the page showed the name before the upload.
	shownBefore int
}

// readBackFiles keeps a form from being sent after the page has cleared or redrawn a file's field. The target may be nil.
func (t *turn) readBackFiles(ctx context.Context, target *browser.Reading) error {
	if w := t.written; w != nil && w.commits && !w.movedOn && w.sent() > 0 {
		t.unsent = nil // A script has sent the form.
	}
	if len(t.unsent) == 0 || t.tab.Dialog() != nil || !t.isWrite && (target == nil || !target.Submits) {
		return nil
	}
	for _, file := range t.unsent {
		if file.field.HoldsFile(ctx, file.name) {
			continue
		}
		// Some pages move a file from the field into a list of their own.
		page, err := t.tab.Overview(ctx)
		if err != nil {
			return err
		}
		if meaning.Mentions(page.Text, file.name) <= file.shownBefore {
			return fmt.Errorf("the page has dropped the file %q since it was uploaded; upload it after the step that resets its field", file.name)
		}
	}
	return nil
}

func (t *turn) download(ctx context.Context) error {
	target, permit, err := t.target(ctx)
	if err != nil {
		return err
	}
	if err := t.tab.SetDownloads(ctx, browser.SeekDownloads); err != nil {
		return err
	}
	t.then = t.keepDownload
	return target.Click(ctx, permit)
}

func (t *turn) keepDownload(ctx context.Context) error {
	if t.tab.Dialog() != nil {
		return browser.ErrDialog
	}
	file, err := t.tab.Downloaded()
	if err != nil {
		return err
	}
	if err := t.store.KeepFile(t.step.Place.Step, t.step.As, file); err != nil {
		return fmt.Errorf("the download could not be stored: %w", err)
	}
	if t.isWrite {
		// The file itself shows that the click went through.
		t.written.checked = true
		t.written.changed = true
	}
	return t.tab.SetDownloads(context.WithoutCancel(ctx), browser.RefuseDownloads)
}

func (t *turn) readTable(ctx context.Context) error {
	element, err := t.tab.Find(ctx, queryOf(t.step.Step))
	if err != nil {
		return err
	}
	table, err := element.Table(ctx)
	if err != nil {
		return err
	}
	if len(table.Rows) == 0 && !t.step.Optional {
		return browser.PageError("it has no rows") // Pages often draw a table before they fill it.
	}
	found, err := t.look(ctx, t.step.Step)
	if err != nil {
		return err
	}
	if err := t.pass(ctx, found); err != nil {
		return err
	}
	t.store.KeepTable(t.step.As, table)
	return nil
}
