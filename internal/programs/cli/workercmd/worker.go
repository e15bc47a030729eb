package workercmd

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/worker"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
	"github.com/ambitworks/ambit/internal/programs/worker/proofs"
)

func (a *app) workerCommand() *cobra.Command {
	var options worker.Options
	var chromium browser.Options
	cmd := command.New("worker", "Run your tasks in your browser, or manage your workers", func(ctx context.Context, _ []string) error {
		if err := completeWorkerOptions(&options); err != nil {
			return err
		}
		b, err := openBrowser(ctx, chromium)
		if err != nil {
			return err
		}
		defer b.Close()
		options.Browser = b
		options.ShowSignIn = chromium.CDP == "" && !chromium.Headless
		options.Log = a.Logger(slog.LevelInfo)
		options.ProofsDir = proofs.DefaultDir()
		return worker.Run(ctx, options)
	})
	cmd.Long = "Run your tasks in a browser in which you are signed in to your apps.\n" +
		"It reads its token from AMBIT_WORKER_TOKEN; `ambit worker create NAME` mints one."
	cmd.Example = "  ambit worker\n  ambit worker --identity-url https://erp.example.com/whoami --identity-selector '#whoami'"
	flags := cmd.Flags()
	flags.StringVar(&options.NATS, "nats", "", "the `URL` of Ambit (https://, wss://) or of its NATS (nats://, tls://) (default: AMBIT_URL, or where you signed in)")
	flags.StringVar(&options.IdentityURL, "identity-url", "", "the `URL` of an ERP page that shows who is signed in, for a site that no app describes")
	flags.StringVar(&options.IdentitySelector, "identity-selector", "", "the `CSS` selector of the account's name on that page")
	flags.DurationVar(&options.AgentIdleTimeout, "agent-idle-timeout", api.AgentIdleTimeout, "how long an agent may be silent before its task ends")
	cmd.MarkFlagsRequiredTogether("identity-url", "identity-selector")
	browserFlags(cmd, &chromium)
	return cmd
}

// completeWorkerOptions finds what is wrong before a browser is started.
func completeWorkerOptions(options *worker.Options) error {
	options.Token = strings.TrimSpace(os.Getenv("AMBIT_WORKER_TOKEN"))
	if _, wellFormed := api.WorkerID(options.Token); !wellFormed {
		return command.Usagef("set AMBIT_WORKER_TOKEN to a worker token; `ambit worker create NAME` mints one")
	}
	if _, err := weburl.Origin(options.IdentityURL); err != nil && options.IdentityURL != "" {
		return command.Usagef("--identity-url: %v", err)
	}
	if options.AgentIdleTimeout <= api.MaxApprovalWait {
		return command.Usagef("--agent-idle-timeout must be above %v, which one wait for a card can take", api.MaxApprovalWait)
	}
	if options.NATS == "" {
		c, err := command.Gateway("")
		if err != nil {
			return err
		}
		options.NATS = c.URL
	}
	address, err := link.Address(options.NATS)
	if err != nil {
		return command.Usagef("--nats: %v", err)
	}
	policy, err := transit.FromEnv()
	if err != nil {
		return err
	}
	options.Transport = append(options.Transport, policy.NATS(address))
	return policy.Check(address)
}

func browserFlags(cmd *cobra.Command, options *browser.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&options.Headless, "headless", false, "show no window; the profile must already be signed in")
	flags.StringVar(&options.Profile, "profile", "", "the `DIR` that keeps the browser's sign-ins (default: browser, in Ambit's data folder)")
	flags.StringVar(&options.Executable, "browser", "", "the `PATH` of the browser (default: Chromium, Chrome or Edge, as found)")
	flags.StringArrayVar(&options.Flags, "browser-flag", nil, "a `FLAG` for the browser's command line; may be repeated")
	flags.StringVar(&options.CDP, "cdp", "", "attach to the running browser whose debugging `URL` this is")
	for _, launching := range []string{"profile", "browser", "browser-flag"} {
		cmd.MarkFlagsMutuallyExclusive("cdp", launching)
	}
	_ = cmd.MarkFlagDirname("profile")
}

func openBrowser(ctx context.Context, options browser.Options) (*browser.Browser, error) {
	if options.Profile == "" && options.CDP == "" {
		folder, err := config.Config{DataDir: os.Getenv("AMBIT_DATA_DIR")}.DataFolder()
		if err != nil {
			return nil, fmt.Errorf("%w, or give --profile", err)
		}
		options.Profile = filepath.Join(folder, "browser")
	}
	return browser.Open(ctx, options)
}
