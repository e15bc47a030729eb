package cli_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/cli"
)

type withDatabase struct{ *testing.M }

func (m withDatabase) Run() int { return ambittest.Main(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(withDatabase{m}, map[string]func(){"ambit": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs each script in testdata against a deployment of its own, with
// $ADMIN_TOKEN and $EMPLOYEE_TOKEN (username and ERP account "mei") signed in.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			t, _ := env.T().(testing.TB)
			s := ambittest.Start(t)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("AMBIT_URL", s.URL)
			env.Setenv("NATS_URL", s.Config.NATSURL)
			env.Setenv("DATABASE_URL", s.Config.DatabaseURL)
			env.Setenv("ADMIN_TOKEN", s.Admin.Client.Token)
			env.Setenv("EMPLOYEE_TOKEN", s.Employee("mei").Client.Token)
			env.Values[stackKey{}] = s
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"agent-clicks": agentClicks,
			"agent-opens":  agentOpens,
			"capture":      capture,
			"exits":        exits,
			"sql":          sql,
			"worker-sends": workerSends,
		},
	})
}

type stackKey struct{}

// sql FILE runs a file's statement on the deployment's database.
func sql(ts *testscript.TestScript, _ bool, args []string) {
	stack, _ := ts.Value(stackKey{}).(*ambittest.Stack)
	stack.Exec(ts.ReadFile(args[0]))
}

// capture NAME PATTERN sets a variable to the pattern's first group in the last command's output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// exits STATUS COMMAND... runs a command that must fail with this status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
