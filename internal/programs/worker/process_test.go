//go:build full

package worker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/sampleerp"
)

// ambit returns the command, as a process of its own.
func (o *office) ambit(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asAmbit+"=1", "AMBIT_WORKER_TOKEN="+o.token, "AMBIT_DATA_DIR="+o.t.TempDir())
	return cmd
}

// killWorkerAt runs `ambit worker` until it has asked the ERP for address, and kills it there.
func (o *office) killWorkerAt(address string) {
	o.t.Helper()
	reached, release := o.hold(address)
	defer release()
	cmd := o.ambit("worker", "--nats", o.URL, "--cdp", debuggingURL(o.t),
		"--identity-url", home+sampleerp.IdentityPath, "--identity-selector", sampleerp.IdentitySelector)
	cmd.Stderr = o.t.Output()
	if err := cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	select {
	case <-reached:
	case <-time.After(ambittest.Patience):
		o.t.Error("the worker never asked for", address)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	o.letLeaseLapse()
}

func TestAWorkerKilledBeforeTheWriteIsReplaced(t *testing.T) {
	o := newOffice(t)
	id := o.queue("order 5 for Acme")
	o.killWorkerAt(home + "/orders/new")
	o.await(id, api.TaskQueued)
	o.startWorker()
	if task := o.await(id, api.TaskSucceeded); task.Attempt != 2 {
		t.Errorf("it took %d attempts, want 2", task.Attempt)
	}
	o.wantOrders(1)
}

func TestAWorkerKilledAfterTheWriteIsNotRepeated(t *testing.T) {
	o := newOffice(t)
	id := o.queue("order 5 for Acme")
	o.killWorkerAt(home + "/orders")
	o.await(id, api.TaskOutcomeUnknown)
	o.startWorker()
	o.await(o.queue("order 6 for Beta"), api.TaskSucceeded)
	o.await(id, api.TaskOutcomeUnknown)
	o.wantOrders(2)
}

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

	order.Steps[3].Name = "Create"
	order.Steps[3].TimeoutSeconds = 1
	wantText(t, try(order, 1, "--param", "quantity=1", "--param", "customer=A, B"), `no button named "Create", only "Create order", "Sign out"`)
}
