package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/cli"
)

// TestMain lets this binary stand in for the ambit command, under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "ambit" {
		os.Exit(cli.Main())
	}
	ambittest.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
