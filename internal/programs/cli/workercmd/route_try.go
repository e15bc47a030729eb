package workercmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	apps "github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/internal/platform/wording"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/worker"
	"github.com/ambitworks/ambit/internal/programs/worker/playbook"
)

// trial is how far `route try` came.
type trial struct {
	Steps  []api.Step `json:"steps"`
	Passed int        `json:"passed"`
	// StoppedAtWrite says that the next step is a write, whose element was ready.
	StoppedAtWrite bool              `json:"stopped_at_write"`
	Output         map[string]string `json:"output"`
	Error          string            `json:"error,omitzero"`
	*trialStore
}

func (a *app) routeTry() *cobra.Command {
	var chromium browser.Options
	params := map[string]string{}
	var screenshot, appFile string
	var signIn bool
	cmd := command.New("try FILE [TEXT...]", "Play a playbook in a local browser, up to its first write", func(ctx context.Context, args []string) error {
		definition, err := a.ReadRoute(args[0], "")
		if err != nil {
			return err
		}
		store := newTrialStore(definition.Params, params)
		steps, err := trialSteps(definition, args[1:], params, appFile)
		if err != nil {
			return err
		}
		b, err := openBrowser(ctx, chromium)
		if err != nil {
			return err
		}
		defer b.Close()
		if signIn {
			if err := b.Show(ctx, definition.Origins[0]); err != nil {
				return err
			}
			if _, err := a.Ask(ctx, "Sign in in the browser, then press Enter here."); err != nil {
				return err
			}
		}
		tab, err := b.OpenTab(ctx, definition.Origins)
		if err != nil {
			return err
		}
		defer tab.Close()
		err = a.playTrial(ctx, tab, steps, store)
		if screenshot != "" {
			err = errors.Join(err, savePicture(ctx, tab, screenshot))
		}
		return err
	})
	cmd.Long = "Play a playbook in a local browser, with no server, and stop before the first write.\n" +
		"TEXT is a sample request, from which the parameters are read. A file is given as --param NAME=PATH."
	cmd.Example = "  ambit route try order.yaml 'order 12 for Acme' --sign-in"
	command.ParamsFlag(cmd, params)
	cmd.Flags().StringVar(&screenshot, "screenshot", "", "save the last page to this JPEG `FILE`")
	cmd.Flags().StringVar(&appFile, "app", "", "type numbers and dates as the app in this `FILE` says")
	cmd.Flags().BoolVar(&signIn, "sign-in", false, "first open the site and wait for you to sign in")
	browserFlags(cmd, &chromium)
	cmd.MarkFlagsMutuallyExclusive("sign-in", "headless")
	return cmd
}

// trialSteps fills in a route's steps from a sample request, if there is one, and the --param flags.
func trialSteps(definition api.Route, sample []string, given map[string]string, appFile string) ([]api.Step, error) {
	compiled, err := route.Compile(definition)
	if err != nil {
		return nil, err
	}
	if definition.Kind != api.RoutePlaybook {
		return nil, errors.New("an agent route has no steps to try")
	}
	message := route.NewMessage(strings.Join(sample, " "))
	if len(sample) > 0 && !compiled.Matches(message) {
		return nil, errors.New("the text matches none of the route's patterns")
	}
	bound, err := compiled.Bind(message, given, notation.Locale{})
	if err != nil {
		return nil, fmt.Errorf("%w; give a sample request or --param", err)
	}
	sites, err := trialSites(appFile)
	if err != nil {
		return nil, err
	}
	return compiled.Fill(bound, sites)
}

// trialSites reads the app that says how the site wants numbers and dates typed, if a file is given.
func trialSites(appFile string) (map[string]*api.App, error) {
	sites := map[string]*api.App{}
	if appFile == "" {
		return sites, nil
	}
	definition, err := document.ReadFile[api.App](appFile)
	if err != nil {
		return nil, err
	}
	definition.Key = "trial"
	site, err := apps.Compile(definition)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", appFile, err)
	}
	for _, origin := range site.Origins {
		sites[origin] = &site.App
	}
	return sites, nil
}

func (a *app) playTrial(ctx context.Context, tab *browser.Tab, steps []api.Step, store *trialStore) error {
	result := trial{Steps: steps, trialStore: store}
	numbered := route.Flatten(steps)
	progress := func(mark string, place api.StepPlace, step api.Step) {
		line := numbered[place.Step]
		line.Step = step
		if !a.JSON {
			a.Say("%s", wording.OutlineLine(line, mark))
		}
	}
	played, failure := playbook.Try(ctx, tab, steps, store, func(step route.Numbered) {
		result.Passed++
		progress("ok", step.Place, step.Step)
	})
	result.Output = played.Output
	result.StoppedAtWrite = errors.Is(failure, playbook.ErrBeforeWrite)
	stopped, _ := errors.AsType[*playbook.StepError](failure)
	if result.StoppedAtWrite {
		progress("ready", stopped.Place, stopped.Step)
		failure = nil
	} else if failure != nil {
		result.Error = failure.Error()
	}
	return errors.Join(failure, a.Show(result, func() {
		a.Fields(append(command.Labelled("Output ", result.Output), store.describe()...)...)
		switch {
		case result.StoppedAtWrite:
			a.Say("Stopped before step %d, the first write.", stopped.Place.Step+1)
		case failure == nil:
			a.Say("Every step passed, and none is a write.")
		default:
			if page, err := tab.Page(ctx); err == nil {
				a.Note("The browser is at %s (%s). If that asks for a sign-in, add --sign-in.", wording.Address(page.URL), page.Title)
			}
		}
	}))
}

func savePicture(ctx context.Context, tab *browser.Tab, path string) error {
	shot := worker.Picture(ctx, tab)
	if shot == nil {
		return errors.New("the page gave no screenshot")
	}
	return os.WriteFile(path, shot, 0o600)
}
