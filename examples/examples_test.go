// Package examples_test checks the example files, without the apps. `make test-real` runs them.
package examples_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/platform/route"
)

func TestEveryRouteIsValidAndStaysWithinItsApp(t *testing.T) {
	files, err := filepath.Glob("*/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, file := range files {
		if filepath.Base(file) == "app.yaml" {
			continue
		}
		t.Run(file, func(t *testing.T) {
			site := readApp(t, filepath.Dir(file))
			definition, err := route.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := route.Compile(definition); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(definition.Origins, site.Origins) {
				t.Errorf("the route has the origins %q, and its app %q", definition.Origins, site.Origins)
			}
		})
	}
}

func readApp(t *testing.T, folder string) *app.App {
	t.Helper()
	definition, err := document.ReadFile[api.App](filepath.Join(folder, "app.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := app.Compile(definition)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}
