package workercmd

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	apprules "github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/weburl"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// AppLearn returns `ambit app learn`.
func AppLearn(base *command.App) *cobra.Command {
	a := &app{base}
	var chromium browser.Options
	var length time.Duration
	var signIn bool
	cmd := command.New("learn URL", "Draft an app's reads from a few minutes of browsing", func(ctx context.Context, args []string) error {
		origin, err := weburl.Origin(args[0])
		if err != nil {
			return command.Usagef("%q is not an http or https address", args[0])
		}
		b, err := openBrowser(ctx, chromium)
		if err != nil {
			return err
		}
		defer b.Close()
		if signIn {
			if err := b.Show(ctx, args[0]); err != nil {
				return err
			}
			if _, err := a.Ask(ctx, "Sign in in the browser, then press Enter here."); err != nil {
				return err
			}
		}
		draft, err := a.watchBrowsing(ctx, b, origin, args[0], length)
		if err != nil {
			return err
		}
		learnt := struct {
			Reads    []api.RequestRule `json:"reads"`
			Doubtful []api.RequestRule `json:"doubtful"`
		}{draft.Merged(), draft.Doubtful}
		return a.Show(learnt, func() { a.printDraft(draft) })
	})
	cmd.Long = "Open a site in a local browser, with no server, and print the reads of an app file that would let its requests pass.\n" +
		"Look around and search in that tab, but save nothing: every request is really sent. Read each rule before you use it."
	cmd.Example = "  ambit app learn https://erp.example.com --sign-in >> erp.yaml"
	cmd.Flags().DurationVar(&length, "for", 10*time.Minute, "stop after this long, if the tab is still open")
	cmd.Flags().BoolVar(&signIn, "sign-in", false, "first open the site and wait for you to sign in")
	browserFlags(cmd, &chromium)
	cmd.MarkFlagsMutuallyExclusive("sign-in", "headless")
	return cmd
}

// watchBrowsing ends, without an error, when the tab or the browser is closed, the time is up or the person presses Ctrl-C.
func (a *app) watchBrowsing(ctx context.Context, b *browser.Browser, origin, address string, length time.Duration) (*apprules.Draft, error) {
	tab, err := b.OpenTab(ctx, []string{origin})
	if err != nil {
		return nil, err
	}
	defer tab.Close()
	var mu sync.Mutex
	var draft apprules.Draft
	tab.Observe(func(request apprules.Request) {
		mu.Lock()
		defer mu.Unlock()
		if to, _ := weburl.Origin(request.URL); to == origin {
			draft.Learn(request)
		}
	})
	defer tab.Observe(nil)
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	if err := tab.Navigate(ctx, address, nil); err != nil {
		return nil, err
	}
	a.Note("Look around and search in the new tab, and save nothing. Close it, or press Ctrl-C here, when you are done.")
	tab.AwaitClosing(ctx)
	return &draft, nil
}

func (a *app) printDraft(draft *apprules.Draft) {
	if len(draft.Reads) == 0 {
		a.Say("# No request needs a rule.")
	} else {
		a.Say("reads:")
	}
	for _, rule := range draft.Merged() {
		a.Say("  - %s", wording.Rule(rule))
	}
	if len(draft.Doubtful) > 0 {
		a.Say("# Left out, because they may write:")
	}
	for _, rule := range draft.Doubtful {
		a.Say("#  - %s", wording.Rule(rule))
	}
	if draft.Unreadable > 0 {
		a.Say("# Requests left out because their bodies have no fields: %d", draft.Unreadable)
	}
}
