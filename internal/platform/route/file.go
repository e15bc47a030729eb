package route

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/document"
)

// ReadFile reads one route from a JSON or YAML file. A file that has no key
// takes its own name as the key. The route is not yet checked: see Compile.
func ReadFile(path string) (api.Route, error) {
	r, err := document.ReadFile[api.Route](path)
	r.Key = cmp.Or(r.Key, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return r, err
}

// Read reads one route as JSON or YAML.
func Read(source io.Reader) (api.Route, error) {
	r, err := document.Read[api.Route](source)
	if err != nil {
		return r, err
	}
	// Compile checks this too, but a route that is sent on unchecked has lost its nulls by then.
	return r, refuseNulls(r.Steps)
}
