package mcp_test

import (
	"bytes"
	"context"
	"image/jpeg"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
	"github.com/ambitworks/ambit/internal/programs/worker"
)

// startWorker runs the owner's worker in a browser that is signed in to the sample ERP.
func (f *fixture) startWorker() {
	check := func(err error) {
		if err != nil {
			f.t.Fatal(err)
		}
	}
	site, err := sampleerp.ServeHTTPS(f.t.Context(), sampleerp.New())
	check(err)
	f.t.Cleanup(site.Close)
	window, err := browser.Open(context.WithoutCancel(f.t.Context()), browser.Options{Headless: true, Flags: site.BrowserFlags})
	check(err)
	f.t.Cleanup(func() { window.Close() })
	check(site.SignIn(f.t.Context(), window, f.owner.ERPAccount))
	credential := ambittest.Call(f.t, f.owner.Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	var running sync.WaitGroup
	f.t.Cleanup(running.Wait)
	running.Go(func() {
		err := worker.Run(f.t.Context(), worker.Options{
			NATS: f.Config.NATSURL, Token: credential.Token, Browser: window, Log: slog.New(slog.DiscardHandler),
			IdentityURL: site.URL + sampleerp.IdentityPath, IdentitySelector: sampleerp.IdentitySelector,
		})
		if err != nil {
			f.t.Error(err)
		}
	})
}

func TestAPageComesAsPlainTextAndAsAnImage(t *testing.T) {
	f := startFixture(t)
	_, token := f.openChannel(sampleerp.PublicOrigin)
	f.startWorker()
	s := connect(t, f.URL, token)
	task := call[api.Task](s, "submit_task", arguments{"text": "check stock", "idempotency_key": "1"})
	ambittest.Call(t, f.owner.Client, api.ConfirmTask, api.ByID{ID: task.ID})
	ambittest.Eventually(t, "the task runs", func() bool {
		return call[api.Task](s, "get_task", arguments{"id": task.ID}).Status == api.TaskRunning
	})
	asked := call[api.AgentResult](s, "browser_navigate", arguments{"task_id": task.ID, "url": sampleerp.PublicOrigin + "/stock", "wait_seconds": 0})
	ambittest.Call(t, f.owner.Client, api.ResolveApproval, api.ApprovalResolution{ID: *asked.ApprovalID, Decision: api.ApproveOnce})
	if went := call[api.AgentResult](s, "await_approval", arguments{"task_id": task.ID, "action_id": asked.ActionID}); went.Status != api.AgentDone {
		t.Fatalf("%+v", went)
	}

	facts, outline, _ := strings.Cut(s.text(false, "browser_snapshot", arguments{"task_id": task.ID}), "\n")
	var page api.AgentSnapshot
	if err := json.Unmarshal([]byte(facts), &page); err != nil || page.Page.URL != sampleerp.PublicOrigin+"/stock" || page.Snapshot != "" {
		t.Errorf("the first line: %s (%v)", facts, err)
	}
	if !strings.Contains(outline, `link "Next page" [`) {
		t.Errorf("the outline:\n%s", outline)
	}

	result, err := s.CallTool(t.Context(), &sdk.CallToolParams{Name: "browser_screenshot", Arguments: arguments{"task_id": task.ID}})
	if err != nil {
		t.Fatal(err)
	}
	picture, ok := result.Content[0].(*sdk.ImageContent)
	if !ok || picture.MIMEType != "image/jpeg" {
		t.Fatalf("the screenshot came as %+v", result.Content[0])
	}
	if _, err := jpeg.Decode(bytes.NewReader(picture.Data)); err != nil {
		t.Error(err)
	}
}
