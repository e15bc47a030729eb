package command

import (
	"fmt"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// ReadRoute reads and checks a route file, or standard input for "-". A key that is given replaces the file's.
func (a *App) ReadRoute(file, key string) (definition api.Route, err error) {
	if file == "-" {
		definition, err = route.Read(a.In)
	} else {
		definition, err = route.ReadFile(file)
	}
	if err != nil {
		return definition, err
	}
	if key != "" {
		definition.Key = key
	}
	checked, err := route.Compile(definition)
	if err != nil {
		return definition, fmt.Errorf("%s: %w", file, err)
	}
	return checked.Route, nil
}
