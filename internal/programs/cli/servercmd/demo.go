package servercmd

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/demo"
)

func (a *app) demoCommand() *cobra.Command {
	var options demo.Options
	cmd := serverCommand("demo", "See Ambit at work on a sample ERP, in a real browser", func(ctx context.Context, settings config.Config, _ []string) error {
		if options.URL == "" && options.NATS != "" {
			return command.Usagef("--nats needs --url")
		}
		if options.URL != "" && !strings.HasPrefix(options.URL, "http://") && !strings.HasPrefix(options.URL, "https://") {
			return command.Usagef("--url must start with http:// or https://")
		}
		// Left empty unless the user set them, so that the demo can take a free port when the default is in use.
		settings.HTTPAddr = os.Getenv("AMBIT_HTTP_ADDR")
		settings.NATSAddr = os.Getenv("AMBIT_NATS_ADDR")
		if os.Getenv("AMBIT_LOG_LEVEL") == "" {
			settings.LogLevel = slog.LevelWarn
		}
		options.Settings = settings
		options.Out = a.Out
		options.Log = a.Logger(settings.LogLevel)
		if a.JSON {
			options.Out = a.Err
		}
		// Closing the terminal should remove the demo's data, as Ctrl-C does.
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
		flushTraces, err := telemetry.ExportTraces(ctx, "ambit-demo")
		if err != nil {
			return err
		}
		defer func() { _ = flushTraces(context.WithoutCancel(ctx)) }()
		report, err := demo.Run(ctx, options)
		if err != nil {
			return err
		}
		return a.Show(report, func() {})
	})
	cmd.Long = "Play two stories in a real browser: a chat message becomes an order, and an agent checks the stock over MCP.\n" +
		"Then stay up to be explored, with a month of made-up history. All data is thrown away at the end.\n\n" +
		"With --url, play on a running deployment instead, as AMBIT_ADMIN_USERNAME with AMBIT_ADMIN_PASSWORD.\n" +
		"The accounts, channels and routes that the demo adds there are switched off when it ends."
	flags := cmd.Flags()
	flags.BoolVar(&options.Once, "once", false, "stop after the stories, with status 0 only if the ERP holds their results")
	flags.StringVar(&options.URL, "url", "", "a running deployment's address")
	flags.StringVar(&options.NATS, "nats", "", "that deployment's NATS address (default: through its gateway)")
	flags.StringVar(&options.Browser, "browser", "", "the browser to start (default: Chromium, Chrome or Edge)")
	flags.BoolVar(&options.Visible, "show-browser", false, "show the browser's window")
	return cmd
}
