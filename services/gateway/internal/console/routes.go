package console

import (
	"bytes"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// starterRoute is what the form for a new route begins with.
const starterRoute = `title: Look up stock
kind: playbook
origins: [https://erp.example.com]
match: ['(?i)^stock of (?P<item>.+)$']
params:
  - name: item
steps:
  - {do: navigate, url: https://erp.example.com/stock}
  - {do: type, role: searchbox, name: Item, text: '{{item}}', repeatable: true}
  - {do: press, key: Enter, repeatable: true}
  - {do: read, selector: '#on-hand', as: on_hand}
`

func sortRoutes(routes []api.Route) {
	slices.SortStableFunc(routes, func(a, b api.Route) int { return strings.Compare(a.Title, b.Title) })
}

// routeStatus is the status term of a route.
func routeStatus(r api.Route) string {
	switch {
	case r.Problem != "":
		return "out_of_service"
	case r.Enabled != nil && !*r.Enabled:
		return "disabled"
	}
	return "enabled"
}

func showRoutes(v *visit) error {
	routes, err := call(v, api.ListRoutes, v.page())
	if err != nil {
		return err
	}
	rows := make([]view, len(routes.Items))
	for i, r := range routes.Items {
		rows[i] = view{"Route": r, "Status": routeStatus(r)}
	}
	return v.show("routes", v.t("Routes"), view{"Rows": rows, "Pager": v.pager(routes.NextCursor), "Starter": starterRoute})
}

func showRoute(v *visit) error {
	var calls errgroup.Group
	key := api.ByRouteKey{Key: v.param("key")}
	saved := start(&calls, v, api.GetRoute, key)
	failures := start(&calls, v, api.GetRouteFailures, key)
	apps := startAll(&calls, v, api.ListApps, api.Page{})
	if err := calls.Wait(); err != nil {
		return err
	}
	rows := stepRows(saved.Steps, func(row *stepRow) {
		// The route may have been saved again between the two calls.
		if row.Index < len(failures.Steps) {
			row.Failures = failures.Steps[row.Index]
		}
	})
	source, err := routeSource(saved.RouteDefinition)
	if err != nil {
		return err
	}
	return v.show("route", saved.Title, view{
		"Route": saved, "Status": routeStatus(*saved), "Rows": rows, "Elsewhere": failures.Elsewhere, "Source": source,
		"Sites": siteRows(saved.Origins, apps.Items),
	})
}

// routeSource writes a route as YAML to edit.
func routeSource(definition api.RouteDefinition) (string, error) {
	if route.CheckKnown(definition.Steps) != nil {
		// Only JSON carries the fields that this version does not know, and saving must not drop them unseen.
		source, err := json.Marshal(definition, jsontext.WithIndent("  "))
		return string(source), err
	}
	return yamlSource(definition)
}

// yamlSource writes a route or an app as YAML, without the fields that are not set.
func yamlSource(definition any) (string, error) {
	var document yaml.Node
	if err := document.Encode(definition); err != nil {
		return "", err
	}
	dropUnset(&document)
	var source bytes.Buffer
	encoder := yaml.NewEncoder(&source)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return source.String(), err
}

var (
	zeroValues = map[string]string{"!!str": "", "!!bool": "false", "!!int": "0"}
	// keptWhenZero are the fields whose absence means something else.
	keptWhenZero = []string{"default", "checked", "enabled"}
)

// dropUnset removes the fields that have their zero value, so that the text is as short as a person would write it.
func dropUnset(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0].Value
			value := pair[1]
			zero, scalar := zeroValues[value.ShortTag()]
			unset := value.ShortTag() == "!!null" || scalar && value.Value == zero && !slices.Contains(keptWhenZero, key)
			if !unset {
				kept = append(kept, pair...)
			}
		}
		node.Content = kept
	}
	for _, child := range node.Content {
		dropUnset(child)
	}
}

func createRoute(v *visit) error {
	key := v.field("key")
	switch _, err := call(v, api.GetRoute, api.ByRouteKey{Key: key}); {
	case err == nil:
		return v.mistake("key", v.t("A route already has this key."))
	case !errors.Is(err, api.NotFound):
		return err
	}
	return v.doneAt(v.putRoute(key), "/routes/"+url.PathEscape(key), v.t("Route saved. Grant it to those who may run it."))
}

func saveRoute(v *visit) error { return v.done(v.putRoute(v.param("key")), v.t("Saved.")) }

func (v *visit) putRoute(key string) error {
	written, err := route.Read(strings.NewReader(v.r.PostForm.Get("source")))
	if err != nil {
		return api.Invalid("source", "%v", err)
	}
	_, err = call(v, api.SaveRoute, api.RouteChange{Key: key, RouteDefinition: written.RouteDefinition})
	return err
}

func matchRoute(v *visit) error {
	match, err := call(v, api.MatchRoute, api.RouteSample{Text: v.field("text")})
	if err != nil {
		return err
	}
	return v.result("route-match", view{"Match": match, "Rows": stepRows(match.Steps, nil)})
}
