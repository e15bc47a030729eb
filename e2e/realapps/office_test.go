//go:build real

package realapps

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// An office is an Ambit server, both apps, and one employee whose one worker serves them both.
type office struct {
	tryton  *site
	redmine *site
	browser *employeeBrowser

	binary      string
	environment []string
	admin       *client.Client
	employee    *client.Client
}

func openOffice(t *testing.T) *office {
	o := &office{binary: ambitBinary(t)}
	o.tryton = startTryton(t)
	o.redmine = startRedmine(t)
	o.startServer(t)

	account := ambittest.Call(t, o.admin, api.CreateAccount, api.NewAccount{Username: employee, Password: password, Role: api.RoleUser, ERPAccount: employee})
	o.employee = signInToAmbit(t, o.admin.URL, employee)
	for _, s := range o.sites() {
		o.saveApp(t, s.app(t))
		routes := append([]string{s.main.route}, s.apart...)
		for _, kind := range s.others {
			routes = append(routes, kind.route)
		}
		for _, key := range routes {
			o.applyRoute(t, key, s.example(t, key))
			run(t, o.asAdmin("account", "grant", employee, key))
		}
	}
	// Redmine shows her login, which is her ERP account in Ambit. Tryton shows her name.
	ambittest.Call(t, o.admin, api.SetAppAccount, api.AppAccountChange{ID: account.ID, Key: "tryton", Account: employeeName})

	o.startWorker(t)
	for _, s := range o.sites() {
		s.signIn(t, o.browser, s.origin, employee)
	}
	return o
}

func (o *office) sites() []*site {
	return []*site{o.tryton, o.redmine}
}

func (o *office) command(arguments ...string) *exec.Cmd {
	command := exec.Command(o.binary, arguments...)
	command.Env = slices.Clone(o.environment)
	return command
}

func (o *office) asAdmin(arguments ...string) *exec.Cmd {
	command := o.command(arguments...)
	command.Env = append(command.Env, "AMBIT_TOKEN="+o.admin.Token)
	return command
}

// applyRoute saves a route from a file, as an administrator does.
func (o *office) applyRoute(t *testing.T, key, content string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), key+".yaml")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	run(t, o.asAdmin("route", "apply", file))
}

func (o *office) saveApp(t *testing.T, app api.App) {
	t.Helper()
	ambittest.Call(t, o.admin, api.SaveApp, api.AppChange{Key: app.Key, AppDefinition: app.AppDefinition})
}

func (o *office) startServer(t *testing.T) {
	address := freeAddress(t)
	url := "http://" + address
	o.environment = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AMBIT_URL=" + url}
	server := o.command("serve")
	server.Env = append(server.Env,
		"AMBIT_HTTP_ADDR="+address,
		"AMBIT_NATS_ADDR=127.0.0.1:0",
		"AMBIT_ADMIN_PASSWORD="+password,
		"AMBIT_POSTGRES_BIN="+os.Getenv("AMBIT_POSTGRES_BIN"),
		// The tests' own calls are not repeated, so they must outlast busy cores.
		"AMBIT_REQUEST_TIMEOUT=30s",
	)
	start(t, server)
	awaitPage(t, url+"/readyz")
	o.admin = signInToAmbit(t, url, "admin")
}

func signInToAmbit(t *testing.T, url, username string) *client.Client {
	session := ambittest.Call(t, client.New(url, ""), api.SignIn, api.Login{Username: username, Password: password})
	return client.New(url, session.Token)
}

// startWorker gives the worker no identity page: it must take both from the apps.
func (o *office) startWorker(t *testing.T) {
	credential := ambittest.Call(t, o.employee, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	profile := t.TempDir()
	worker := o.command("worker", "--headless", "--profile", profile, "--browser-flag", "remote-debugging-port=0")
	worker.Env = append(worker.Env, "AMBIT_WORKER_TOKEN="+credential.Token)
	start(t, worker)
	o.browser = findBrowser(t, profile)
}

// confirm sends a task as the employee, and confirms it.
func (o *office) confirm(t *testing.T, kind *jobKind, params map[string]string) *api.Task {
	t.Helper()
	request := api.TaskRequest{Text: "One " + kind.route, Route: kind.route, Params: params}
	task := ambittest.Call(t, o.employee, api.CreateTask, api.NewTask{TaskRequest: request})
	return ambittest.Call(t, o.employee, api.ConfirmTask, api.ByID{ID: task.ID})
}

// timePerLine is far more than a line of a sale takes, even on busy cores.
const timePerLine = 10 * time.Second

// awaitEnd waits until the worker has done with a task, whatever came of it.
func (o *office) awaitEnd(t *testing.T, task *api.Task) *api.Task {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience+time.Duration(len(task.Lists["lines"]))*timePerLine)
	defer cancel()
	for task.Status == api.TaskQueued || task.Status == api.TaskRunning {
		changed, err := client.Call(ctx, o.employee, api.GetTask, api.TaskWatch{ID: task.ID, Version: task.Version, WaitSeconds: 30})
		if err != nil {
			t.Fatalf("task %d is still %s: %v", task.Number, task.Status, err)
		}
		task = changed
	}
	return task
}
