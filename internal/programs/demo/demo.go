// Package demo shows Ambit's main jobs on the sample ERP, in a real browser, through the same
// operations, MCP tools and worker protocol that anyone uses. Its story is the scripted part:
// an order and a stock check. Afterwards it can stay up for a person to explore.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// Options say where and how to play.
type Options struct {
	// Once ends the demo after its story. Otherwise it stays up until its context ends.
	Once bool
	// URL is a running deployment's gateway. Empty starts a deployment that is thrown away.
	URL string
	// NATS is where that deployment takes workers. The default is its gateway, over WebSocket.
	NATS string
	// Settings gives the administrator's sign-in and the audit reader's password. If the demo starts its
	// own deployment, those and the listening addresses may be empty. Storage settings are never used.
	Settings config.Config
	// Browser is the program to start. Empty looks for one.
	Browser string
	// Visible shows the browser's window.
	Visible bool
	// HTTP sends the requests. The default trusts what Settings does.
	HTTP *http.Client
	// ConnectMCP is the agent's MCP client. The default is the official SDK's.
	ConnectMCP MCPClient
	// Out receives the story.
	Out io.Writer
	// Log receives the server's and the worker's lines.
	Log *slog.Logger
}

// Report is what the story left in the ERP and on record.
type Report struct {
	OrderNumber    string `json:"order_number"`
	GrantedActions int    `json:"granted_actions"`
	DeletedItem    string `json:"deleted_item"`
	AuditEvents    int    `json:"audit_events"`
}

// demo is one run.
type demo struct {
	Options
	narrator
	report   Report
	cleanups []func()
	// exploring is set once a person has taken over.
	exploring atomic.Bool

	// databaseURL is set only for the demo's own deployment.
	databaseURL string
	policy      transit.Policy
	gateway     *client.Client
	erp         *sampleerp.ERP
	site        *sampleerp.Site
	office
}

// Run plays the demo, and fails unless the ERP holds its results.
func Run(ctx context.Context, options Options) (*Report, error) {
	d := &demo{Options: options, narrator: newNarrator(options.Out), erp: sampleerp.New()}
	if d.ConnectMCP == nil {
		d.ConnectMCP = officialClient
	}
	// The worker runs beside the story, and calls fail to end it if the worker stops.
	playing, fail := context.WithCancelCause(ctx)
	defer func() {
		fail(nil)
		for _, cleanup := range slices.Backward(d.cleanups) {
			cleanup()
		}
	}()
	err := d.play(playing, fail)
	switch {
	case err == nil:
		return &d.report, nil
	case ctx.Err() != nil:
		return nil, errors.New("the demo was stopped before its end")
	case playing.Err() != nil:
		return nil, context.Cause(playing)
	}
	return nil, err
}

func (d *demo) play(ctx context.Context, fail func(error)) error {
	d.heading("Setting the scene")
	for _, part := range []struct {
		name string
		play func(context.Context) error
	}{
		{"start Ambit", d.deploy},
		{"start the sample ERP", d.serveERP},
		{"set up the office", d.openOffice},
		{"play the past month", d.playHistory},
		{"start the worker", func(ctx context.Context) error { return d.startWorker(ctx, fail) }},
		{"turn a message into an order", d.playOrder},
		{"let an agent check the stock", d.playStockCheck},
		{"read the audit events", d.readAudit},
	} {
		if err := part.play(ctx); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	if d.Once {
		d.heading("Done: the ERP holds order %s, and no longer holds the %s.", d.report.OrderNumber, d.report.DeletedItem)
		return nil
	}
	return d.stayUp(ctx)
}

func (d *demo) onExit(cleanup func()) { d.cleanups = append(d.cleanups, cleanup) }
