package cli_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ambitworks/ambit/internal/ambittest"
)

// TestEndpointScripts runs the scripts in testdata/endpoints as an employee, through a proxy that counts calls.
func TestEndpointScripts(t *testing.T) {
	type callsKey struct{}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/endpoints", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			t, _ := env.T().(testing.TB)
			s := ambittest.Start(t)
			gateway, err := url.Parse(s.URL)
			calls := new(atomic.Int32)
			forward := httputil.NewSingleHostReverseProxy(gateway)
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				calls.Add(1)
				forward.ServeHTTP(w, r)
			}))
			env.Defer(proxy.Close)
			env.Values[callsKey{}] = calls
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("AMBIT_URL", proxy.URL)
			env.Setenv("AMBIT_TOKEN", s.Employee("mei").Client.Token)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"capture": capture, "exits": exits, "deliver": deliver,
			// calls [N] checks how many calls the API has had since the last time.
			"calls": func(ts *testscript.TestScript, _ bool, args []string) {
				calls, _ := ts.Value(callsKey{}).(*atomic.Int32)
				if got := fmt.Sprint(calls.Swap(0)); len(args) > 0 && got != args[0] {
					ts.Fatalf("the API had %s calls", got)
				}
			},
		},
	})
}

// deliver URL SECRET BODY posts as GitHub does, and prints the status and the answer.
func deliver(ts *testscript.TestScript, _ bool, args []string) {
	mac := hmac.New(sha256.New, []byte(args[1]))
	mac.Write([]byte(args[2]))
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, args[0], strings.NewReader(args[2]))
	ts.Check(err)
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	request.Header.Set("X-GitHub-Event", "issues")
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%d %s\n", response.StatusCode, answer)
}
