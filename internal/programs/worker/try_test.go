package worker_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

func TestRouteTry(t *testing.T) {
	o := newOffice(t)
	o.Stop()
	file, shot := filepath.Join(t.TempDir(), "order.json"), filepath.Join(t.TempDir(), "last.jpg")
	try := func(definition api.RouteDefinition, wantExit int, args ...string) string {
		t.Helper()
		encoded, _ := api.Marshal(definition)
		if err := os.WriteFile(file, encoded, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := o.ambit(append([]string{"route", "try", file, "--cdp", debuggingURL(t)}, args...)...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != wantExit {
			t.Fatalf("it exited with %d, want %d:\n%s", cmd.ProcessState.ExitCode(), wantExit, output)
		}
		return string(output)
	}
	order := sampleerp.OrderRoute(home)
	wantText(t, try(order, 0, "order 12 for Acme", "--screenshot", shot), "Stopped before step 4")
	o.wantOrders(0)
	if _, err := os.Stat(shot); err != nil {
		t.Error(err)
	}
	wantText(t, try(order, 1), "quantity")
	wantText(t, try(order, 1, "hello"), "matches none")

	order.Steps[3].Name, order.Steps[3].TimeoutSeconds = "Create", 1
	wantText(t, try(order, 1, "--param", "quantity=1", "--param", "customer=A, B"), `no button named "Create", only "Create order", "Sign out"`)
}
