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
	// A socket's path must be short, which that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "ambit-chaos-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	found, err := run(t.Context(), plan{seed: 1, within: time.Hour, progress: t.Output(), only: []string{
		"kill authz", "kill browser-grants", "kill agentbus", "kill scopes", "kill gateway", "kill nats", "kill postgres",
		"freeze a worker", "cut off browser-grants", "rolling restart",
	}}, &processStack{dir: dir})
	logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	for _, name := range logs {
		if text, _ := os.ReadFile(name); err != nil || len(found.violations) > 0 || strings.Contains(string(text), "DATA RACE") {
			t.Errorf("%s:\n%s", filepath.Base(name), text)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	if found.print(t.Output()); len(found.violations) > 0 {
		t.Fail()
	}
	for _, work := range []string{"ERP writes", "actions allowed", "todos completed", "widenings", "revocations tested", "audit events"} {
		if found.counts[work] == 0 {
			t.Errorf("the run made no %s, so it checked none", work)
		}
	}
}
