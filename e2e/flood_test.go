//go:build full

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/ambittest/flood"
	"github.com/ambitworks/ambit/internal/platform/config"
)

// Everyone here has one address, as behind a reverse proxy that Ambit was not told of.
func TestOnlyTheCallerThatFloodsSuffers(t *testing.T) {
	s := ambittest.Start(t, func(c *config.Config) { c.MetricsAddr = "127.0.0.1:0" })
	saveRoute(t, s)
	rogue := s.Employee("rogue")
	other := equip(t, s, s.Employee("other"))
	floods, err := flood.Prepare(t.Context(), s.SignIn("rogue", ambittest.Password).Client, "rogue", ambittest.Password)
	must(t, err)
	for _, f := range floods {
		t.Run(f.Name, func(t *testing.T) {
			before := refusalsOf(t, s, f.Share)
			running := f.Start(t.Context(), s.Config.HTTPAddr, nil)
			defer running.Stop()
			ambittest.Eventually(t, "the metrics name the flood's caller", func() bool { return refusalsOf(t, s, f.Share) != before })
			if !strings.Contains(s.Logs(), "share="+f.Share+` caller="`) {
				t.Errorf("the log does not name the caller:\n%s", s.Logs())
			}

			if f.Share != "passwords" {
				s.SignIn("other", ambittest.Password)
			}
			delivery := api.Delivery{Hook: other.hook, Body: bytes.Repeat([]byte("y"), api.MaxDeliveryBytes)}
			todo := ambittest.Call(t, s.Client(""), api.Deliver, delivery).TodoID
			ambittest.Call(t, other.Client, api.GetTodo, api.TodoID{ID: *todo})
			ambittest.Call(t, other.endpoint, api.ClaimTodos, api.TodoClaim{Queue: "inbox", WaitSeconds: 1})
			for _, paused := range []bool{true, false} {
				ambittest.Call(t, s.Admin.Client, api.UpdateSettings, api.SettingsChange{Paused: &paused})
			}
			// Its owner can still take authority away.
			ambittest.Refused(t, api.NotFound, rogue.Client, api.RevokeEndpoint, api.EndpointRef{Ref: "none"})
			if failed := running.Failed.Load(); failed > 0 {
				t.Errorf("%d of the flood's calls failed, where they should have been refused", failed)
			}
		})
	}
}

// refusalsOf returns the lines of the metrics that count a share's refusals.
func refusalsOf(t *testing.T, s *ambittest.Stack, share string) (lines string) {
	response, err := http.Get("http://" + s.Config.MetricsAddr + "/metrics")
	must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	must(t, err)
	for line := range strings.Lines(string(metrics)) {
		if strings.HasPrefix(line, "ambit_share_refusals_total") && strings.Contains(line, fmt.Sprintf("share=%q", share)) {
			lines += line
		}
	}
	return lines
}

func TestHonestHeavyUseIsNeverRefused(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	var calls errgroup.Group
	for n := range 64 {
		calls.Go(func() error {
			_, err := client.Call(t.Context(), s.Client(""), api.SignIn, api.Login{Username: "owner", Password: ambittest.Password})
			if err != nil {
				return err
			}
			body := fmt.Appendf(nil, "%d %s", n, strings.Repeat("x", 400_000))
			todo, err := client.Call(t.Context(), s.Client(""), api.Deliver, api.Delivery{Hook: owner.hook, Body: body})
			for range 5 {
				if err == nil {
					_, err = client.Call(t.Context(), owner.Client, api.GetTodo, api.TodoID{ID: *todo.TodoID})
				}
			}
			return err
		})
	}
	must(t, calls.Wait())
}
