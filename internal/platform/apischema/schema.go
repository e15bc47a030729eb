// Package apischema derives JSON Schemas from the operations' input types, and decodes requests against them.
// The OpenAPI document, the MCP tools and the reference pages show the same schemas that requests are checked by.
package apischema

import (
	stdjson "encoding/json"
	"reflect"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ambitworks/ambit/api"
)

var configureHuma = sync.OnceFunc(func() {
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
})

// cursor describes api.Cursor, so that package api need not import huma.
type cursor string

// Schema implements huma.SchemaProvider.
func (cursor) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

// params describes api.Params.
type params map[string]string

// Schema implements huma.SchemaProvider.
func (params) Schema(huma.Registry) *huma.Schema {
	object := func(values ...*huma.Schema) *huma.Schema {
		values = append([]*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}}, values...)
		return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: &huma.Schema{AnyOf: values}}
	}
	return object(&huma.Schema{Type: huma.TypeArray, Items: object()})
}

// NewRegistry returns an empty registry for the JSON Schemas of package api's types.
func NewRegistry(refPrefix string) huma.Registry {
	configureHuma()
	registry := huma.NewMapRegistry(refPrefix, huma.DefaultSchemaNamer)
	registry.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[stdjson.RawMessage]())
	registry.RegisterTypeAlias(reflect.TypeFor[api.Cursor](), reflect.TypeFor[cursor]())
	registry.RegisterTypeAlias(reflect.TypeFor[api.Params](), reflect.TypeFor[params]())
	return registry
}

// schemas describes one operation's input.
type schemas struct {
	spec       *api.Spec
	registry   huma.Registry
	parameters map[string]*huma.Schema
	// body is nil when the input has no JSON fields.
	body *huma.Schema
}

// built maps each *api.Spec to its *schemas. They are built on first use, so that a command starts quickly.
var built sync.Map

func schemasOf(spec *api.Spec) *schemas {
	found, ok := built.Load(spec)
	if !ok {
		found, _ = built.LoadOrStore(spec, buildSchemas(spec))
	}
	return found.(*schemas)
}

func buildSchemas(spec *api.Spec) *schemas {
	s := &schemas{spec: spec, registry: NewRegistry("#/$defs/"), parameters: map[string]*huma.Schema{}}
	for _, parameter := range spec.Parameters() {
		field := spec.In.FieldByIndex(parameter.Index)
		s.parameters[parameter.Name] = huma.SchemaFromField(s.registry, field, field.Name)
	}
	if body := s.registry.Schema(spec.In, false, ""); len(body.Properties) > 0 {
		s.body = body
	}
	if spec.Lenient {
		for _, schema := range s.registry.Map() {
			schema.AdditionalProperties = true
		}
	}
	if spec.Partial {
		for _, schema := range s.registry.Map() {
			schema.Required = nil
			schema.PrecomputeMessages()
		}
	}
	return s
}

// Body returns the schema of an operation's JSON body, or nil if it has none, and
// the registry that resolves the schema's references. Both are shared: do not change them.
func Body(spec *api.Spec) (*huma.Schema, huma.Registry) {
	s := schemasOf(spec)
	return s.body, s.registry
}

// Parameter returns the schema of one of an operation's parameters. It is shared: do not change it.
func Parameter(spec *api.Spec, parameter api.Parameter) *huma.Schema {
	return schemasOf(spec).parameters[parameter.Name]
}

// TakesRawBody reports whether the operation takes the body's bytes as they came.
func TakesRawBody(spec *api.Spec) bool {
	body, _ := spec.RawFields()
	return body != nil
}

// TakesAllHeaders reports whether the operation reads headers that it does not name.
func TakesAllHeaders(spec *api.Spec) bool {
	_, headers := spec.RawFields()
	return headers != nil
}
