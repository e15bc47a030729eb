package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ambitworks/ambit/api"
)

// A browserWorker is a real `ambit worker` process with its own Chromium, and the site that it works on.
// It can show what a modelled worker cannot: what the browser does by itself.
type browserWorker struct {
	*employee
	site    *site
	program program
	// process is nil while the worker is down. Only the goroutine that injects faults changes it.
	process *process
	// profiles holds a browser profile for each start, since a killed worker's browser outlives it for a moment.
	profiles string
	starts   int
}

func (w *workload) newBrowserWorker(e *employee, http2 bool) *browserWorker {
	credential := must(w.caller, e.token, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	b := &browserWorker{
		employee: e,
		site:     startSite(e.Username, http2, &w.findings),
		profiles: filepath.Join(w.plan.dir, e.Username+"-profiles"),
	}
	b.program = program{
		path: w.plan.workerPath,
		role: "worker",
		arguments: []string{
			"worker", "--headless", "--nats", w.at.gateways[0],
			"--identity-url", b.site.URL + "/whoami", "--identity-selector", "#whoami",
			// This browser visits only the site, whose certificate is made up.
			"--browser-flag", "ignore-certificate-errors",
		},
		environment: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.profiles, "AMBIT_WORKER_TOKEN=" + credential.Token},
		logFile:     filepath.Join(w.plan.dir, e.Username+"-worker.log"),
	}
	return b
}

func (b *browserWorker) start() (err error) {
	b.starts++
	withProfile := b.program
	withProfile.arguments = append(slices.Clone(b.program.arguments), "--profile", filepath.Join(b.profiles, strconv.Itoa(b.starts)))
	b.process, err = withProfile.start()
	return err
}

func (b *browserWorker) awaitFirstInvoice() error {
	deadline := time.Now().Add(longestOutage)
	for len(b.site.records()) == 0 {
		if time.Now().After(deadline) {
			return errors.New("it has entered no invoice")
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

// stop ends the worker, and then the site, so that its records are final.
func (b *browserWorker) stop() (err error) {
	if b.process != nil {
		err = b.process.stop()
		b.process = nil
	}
	b.site.Close()
	_ = os.RemoveAll(b.profiles)
	return err
}

// eachBrowserWorker does the same to all of them, and returns every error.
func (w *workload) eachBrowserWorker(do func(*browserWorker) error) (err error) {
	for _, b := range w.browserWorkers {
		if failure := do(b); failure != nil {
			err = errors.Join(err, fmt.Errorf("the worker of %s: %w", b.Username, failure))
		}
	}
	return err
}

// killBrowserWorkers leaves their browsers to find out by themselves, perhaps with a write under way.
func (w *workload) killBrowserWorkers() (heal func() error, err error) {
	heal = func() error { return w.eachBrowserWorker((*browserWorker).start) }
	return heal, w.eachBrowserWorker(func(b *browserWorker) error {
		killed := b.process
		b.process = nil
		return killed.kill()
	})
}

// freezeBrowserWorkers stops the workers, and leaves their browsers running.
func (w *workload) freezeBrowserWorkers() (heal func() error, err error) {
	heal = func() error { return w.eachBrowserWorker(func(b *browserWorker) error { return b.process.thaw() }) }
	return heal, w.eachBrowserWorker(func(b *browserWorker) error { return b.process.freeze() })
}
