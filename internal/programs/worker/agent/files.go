package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

// Any action may bring a download. It stays in the worker's memory until the employee has agreed
// to it: on the action's own card if that spoke of a file, and otherwise on one of its own.

// storeTimeout is how long a download may take to reach Ambit. It does not count against the page's time.
const storeTimeout = 2 * time.Minute

func (a *agent) files() link.Files {
	return link.Files{Link: a.Link, Lease: a.Lease, TaskID: a.Task.ID}
}

func (a *agent) planUpload(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	p, err := a.planClick(ctx, intent.Ref)
	if err != nil {
		return nil, err
	}
	p.facts.Action = api.BrowserAction{Kind: api.ActionUpload}
	for _, upload := range intent.Uploads {
		p.facts.Action.Files = append(p.facts.Action.Files, upload.Name)
	}
	p.check = func(ctx context.Context) error { return p.reading.CanRun(ctx, string(api.ActionUpload), "") }
	// The files are kept for a second attempt, since fetching them may outlast the first permit.
	var fetched []*browser.File
	p.run = func(ctx context.Context, permit browser.Permit) error {
		for _, upload := range intent.Uploads[len(fetched):] {
			name, content, err := a.files().Read(ctx, upload.ID)
			if err != nil {
				return err
			}
			fetched = append(fetched, &browser.File{Name: name, Bytes: content})
		}
		return p.reading.Upload(ctx, fetched, permit)
	}
	return p, nil
}

func (a *agent) planDownload(ctx context.Context, intent api.AgentIntent) (*plan, error) {
	name, begun := a.Tab.BegunDownload()
	switch {
	case a.downloadIsAsked():
		return nil, fmt.Errorf("the download of %q waits for the employee; await the action_id %q", name, a.downloading.result.ActionID)
	case intent.Ref == "" && !begun:
		return nil, errors.New("no download has begun; give the ref of what to click")
	case intent.Ref == "":
		return a.planKeeping(name), nil
	}
	p, err := a.planClick(ctx, intent.Ref)
	if err != nil {
		return nil, err
	}
	p.facts.Action = intent.BrowserAction
	click := p.run
	p.run = func(ctx context.Context, permit browser.Permit) error {
		if a.downloadIsAsked() {
			return errors.New("another download waits for the employee")
		}
		a.Tab.DropDownload() // One that nobody asked to keep must not pass for this one.
		if err := a.Tab.SetDownloads(ctx, browser.SeekDownloads); err != nil {
			return err
		}
		defer func() { _ = a.Tab.SetDownloads(ctx, browser.AcceptDownloads) }()
		return click(ctx, permit)
	}
	return p, nil
}

// planKeeping asks about a download that has begun. followDownload then stores it.
func (a *agent) planKeeping(name string) *plan {
	p := &plan{keepsDownload: true}
	p.facts.Page = pageFacts(browser.Page{URL: a.Tab.Address()})
	p.facts.Action.Kind = api.ActionDownload
	p.facts.Action.Files = []string{cut(name, api.MaxFileNameBytes)}
	p.run = func(_ context.Context, permit browser.Permit) error {
		if now, begun := a.Tab.BegunDownload(); !begun || now != name {
			return browser.ErrChanged
		}
		return permit()
	}
	return p
}

func (a *agent) downloadIsAsked() bool {
	return a.downloading != nil && a.downloading.plan != nil && a.downloading.plan.keepsDownload
}

// coversDownload reports whether the employee has approved a card that said that a file may be downloaded.
func coversDownload(facts api.ActionFacts, decision *api.ActionDecision) bool {
	if decision.Approval == nil || facts.Action.Kind == api.ActionUpload {
		return false
	}
	return facts.Action.Kind == api.ActionDownload || decision.Approval.Reason == api.ReasonFileTransfer
}

// followDownload stores the download of an action that is done, or makes it the action's next part.
func (a *agent) followDownload(ctx context.Context, act *action) {
	name, begun := a.Tab.BegunDownload()
	switch {
	case a.downloadIsAsked() || !begun && act.intent.Kind != api.ActionDownload:
	case act.mayDownload:
		act.conclude(a.storeDownload(ctx, act))
	default:
		a.adopt(act, a.planKeeping(name))
	}
}

func (a *agent) storeDownload(ctx context.Context, act *action) error {
	var file browser.File
	err := a.Tab.Await(ctx, func() (err error) {
		file, err = a.Tab.Downloaded()
		return err
	})
	if _, slow := errors.AsType[browser.PageError](err); slow {
		return fmt.Errorf("%w; if it comes later, browser_download with no ref keeps it", err)
	}
	defer a.Tab.DropDownload()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	stored, err := a.files().Write(ctx, a.asked, "", file.Name, file.Bytes)
	if err == nil {
		act.result.Files = append(act.result.Files, *stored)
	}
	return err
}

// downloadNotice tells of a download that began when no action was under way.
func (a *agent) downloadNotice() []string {
	name, begun := a.Tab.BegunDownload()
	if !begun || a.downloadIsAsked() {
		return nil
	}
	return []string{fmt.Sprintf("The page has begun a download of %.200q. browser_download with no ref keeps it.", name)}
}
