//go:build full

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	playRole()
	m.Run()
}

func TestThePromisesOutliveTheLossOfAnyProcess(t *testing.T) {
	found := runAndCheck(t, plan{only: []string{
		"kill authz", "kill browser-grants", "kill agentbus", "kill scopes", "kill gateway", "kill nats", "kill postgres",
		"freeze a worker", "cut off browser-grants", "rolling restart",
	}})
	expectWork(t, found, "ERP writes", "actions allowed", "todos completed", "widenings", "revocations tested", "audit events")
}

func TestThePromisesOutliveFloodsAndAFullDisk(t *testing.T) {
	p := plan{smallDisk: os.Geteuid() == 0, only: []string{
		"flood with stalled uploads", "flood with padded long polls", "flood with unread answers", "flood with open requests",
	}}
	counted := []string{"calls of a flood refused", "todos completed"}
	if p.smallDisk {
		p.only = append(p.only, "fill the disk")
		counted = append(counted, "calls refused for a low disk")
	} else {
		t.Log("the disk is not filled: mounting a small one takes root")
	}
	expectWork(t, runAndCheck(t, p), counted...)
}

func TestARealBrowserStoresEachRecordOnce(t *testing.T) {
	found := runAndCheck(t, plan{browsers: true, only: []string{
		"kill agentbus", "freeze the browser workers", "kill gateway", "kill the browser workers",
	}})
	expectWork(t, found, "browser tasks succeeded")
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
		for _, style := range sendingStyles {
			for _, r := range replies {
				expectWork(t, found, caseName(protocol, style, r))
			}
		}
	}
}

// runAndCheck runs a plan on plain processes, and fails the test on any violation.
func runAndCheck(t *testing.T, p plan) *result {
	// A socket's path must be short, which that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "ambit-chaos-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	p.dir = dir
	p.seed = 1
	p.within = time.Hour
	p.progress = t.Output()
	found, err := run(t.Context(), p, &processStack{dir: dir, smallDisk: p.smallDisk})
	logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	for _, name := range logs {
		text, _ := os.ReadFile(name)
		if err != nil || len(found.violations) > 0 || strings.Contains(string(text), "DATA RACE") {
			t.Errorf("%s:\n%s", filepath.Base(name), text)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	found.print(t.Output())
	if len(found.violations) > 0 {
		t.Fail()
	}
	return found
}

func expectWork(t *testing.T, found *result, counted ...string) {
	t.Helper()
	for _, work := range counted {
		if found.counts[work] == 0 {
			t.Errorf("the run counted no %q, so it checked none", work)
		}
	}
}
