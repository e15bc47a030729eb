package servercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/programs/browser"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// finding is the result of one check. Something absent is no problem in
// itself: a server needs no browser, and a laptop no PostgreSQL.
type finding struct {
	Check  string `json:"check"`
	State  string `json:"state"`
	Detail string `json:"detail"`
}

const (
	stateOK      = "ok"
	stateAbsent  = "absent"
	stateProblem = "problem"
)

func (a *app) doctorCommand() *cobra.Command {
	return command.New("doctor", "Say what is installed and what is wrong", func(ctx context.Context, _ []string) error {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		findings := []finding{{"version", stateOK, thisBuild().String()}}
		findings = append(findings, checkServer(ctx)...)
		findings = append(findings, checkBrowser())
		findings = append(findings, checkGateway(ctx)...)
		err := a.Show(api.Batch[finding]{Items: findings}, func() {
			command.Table[finding]{Header: "CHECK,STATE,DETAIL", Row: func(f finding) []string { return []string{f.Check, f.State, f.Detail} }}.Print(a.App, findings)
		})
		for _, f := range findings {
			if f.State == stateProblem {
				return errors.New("something is wrong; see above")
			}
		}
		return err
	})
}

func checkServer(ctx context.Context) []finding {
	settings, err := config.Load()
	if err != nil {
		return []finding{{"settings", stateProblem, err.Error()}}
	}
	dir, err := settings.DataFolder()
	if err != nil {
		return []finding{{"settings", stateProblem, err.Error()}}
	}
	findings := []finding{{"settings", stateOK, "the data folder is " + dir}}
	if settings.DatabaseURL != "" {
		if err := pg.Check(ctx, settings.DatabaseURL); err != nil {
			return append(findings, finding{"postgresql", stateProblem, err.Error()})
		}
		return append(findings, finding{"postgresql", stateOK, "AMBIT_DATABASE_URL answers, and row-level security binds its role"})
	}
	if err := server.CheckDataFolder(dir); err != nil {
		return append(findings, finding{"postgresql", stateProblem, err.Error()})
	}
	installed, err := privatepg.Find(settings.PostgresBinDir, 0)
	if err != nil {
		return append(findings, finding{"postgresql", stateAbsent, "ambit serve needs it. " + err.Error()})
	}
	return append(findings, finding{"postgresql", stateOK, fmt.Sprintf("version %d in %s", installed.Version, installed.Dir)})
}

func checkBrowser() finding {
	path, err := browser.Find()
	if err != nil {
		return finding{"browser", stateAbsent, "ambit worker needs one. " + err.Error()}
	}
	return finding{"browser", stateOK, path}
}

func checkGateway(ctx context.Context) []finding {
	c, err := command.Gateway("")
	if err != nil {
		return []finding{{"gateway", stateProblem, err.Error()}}
	}
	warnings, err := ready(ctx, c)
	if err != nil {
		if _, unreachable := errors.AsType[*url.Error](err); unreachable && c.URL == command.DefaultURL && c.Token == "" {
			return []finding{{"gateway", stateAbsent, command.ExplainUnreachable(c, err).Error()}}
		}
		return []finding{{"gateway", stateProblem, command.ExplainUnreachable(c, err).Error()}}
	}
	findings := []finding{{"gateway", stateOK, c.URL + " is ready"}}
	for _, warning := range warnings {
		findings = append(findings, finding{"services", stateProblem, warning})
	}
	if kind := api.KindOf(c.Token); c.Token == "" || (kind != 0 && kind&api.People == 0) {
		return append(findings, finding{"sign-in", stateAbsent, "run `ambit login`"})
	}
	me, err := client.Call(ctx, c, api.GetMe, api.Empty{})
	if err != nil {
		return append(findings, finding{"sign-in", stateProblem, err.Error() + ": run `ambit login`"})
	}
	findings = append(findings, finding{"sign-in", stateOK, fmt.Sprintf("%s (%s)", me.Username, me.Role)})
	if me.Role != api.RoleAdmin && me.ERPAccount == "" {
		findings = append(findings, finding{"erp account", stateAbsent, "workers and channels need one; an administrator sets it with `ambit account update --erp-account`"})
	}
	if workspace, err := client.Call(ctx, c, api.GetWorkspace, api.Empty{}); err == nil && workspace.Paused {
		findings = append(findings, finding{"pause switch", stateProblem, "all browser work is paused; an administrator runs `ambit settings resume`"})
	}
	return findings
}

// ready asks /readyz, and returns the warnings that come with a yes.
func ready(ctx context.Context, c *client.Client) (warnings []string, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/readyz", nil)
	if err != nil {
		return nil, err
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	text := strings.TrimSpace(string(body))
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s/readyz answers %s: %s", c.URL, response.Status, text)
	}
	return strings.Split(text, "\nwarning: ")[1:], nil
}
