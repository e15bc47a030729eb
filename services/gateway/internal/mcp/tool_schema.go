package mcp

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
)

// toolOf makes an operation's tool. Its arguments are the operation's parameters and its body's fields, in one object.
func toolOf(spec *api.Spec) *sdk.Tool {
	body, registry := apischema.Body(spec)
	properties := map[string]*huma.Schema{}
	required := []string{}
	for _, parameter := range spec.Parameters() {
		if namesOwnEndpoint(parameter) {
			continue
		}
		properties[argumentName(parameter)] = standalone(apischema.Parameter(spec, parameter), registry)
		if parameter.Required {
			required = append(required, argumentName(parameter))
		}
	}
	if body != nil {
		for name, field := range body.Properties {
			properties[name] = standalone(field, registry)
		}
		required = slices.Concat(required, body.Required)
	}
	return &sdk.Tool{
		Name: spec.Tool, Title: spec.Summary, Description: strings.TrimSpace(spec.Summary + ". " + spec.Description),
		// A huma.Schema would leave out "properties" when it is empty, and some model providers require it.
		InputSchema: map[string]any{"type": huma.TypeObject, "properties": properties, "required": required, "additionalProperties": false},
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: spec.Method == http.MethodGet, IdempotentHint: spec.Method != http.MethodPost},
	}
}

// argumentName writes a header such as Idempotency-Key as idempotency_key, like the other arguments.
func argumentName(parameter api.Parameter) string {
	return strings.ToLower(strings.ReplaceAll(parameter.Name, "-", "_"))
}

// namesOwnEndpoint reports whether the parameter can only ever be the caller's own endpoint.
func namesOwnEndpoint(parameter api.Parameter) bool {
	return parameter.Place == api.InPath && parameter.Name == "ref"
}

// standalone copies a schema without what model providers refuse: references, type unions and number formats.
// It inlines references, so no tool may take a type that contains itself, such as api.Step.
func standalone(schema *huma.Schema, registry huma.Registry) *huma.Schema {
	plain := *schema
	if schema.Ref != "" {
		plain = *registry.SchemaFromRef(schema.Ref)
		plain.Description = schema.Description
	}
	plain.Nullable = false
	if plain.Type != huma.TypeString {
		plain.Format = ""
	}
	if plain.Items != nil {
		plain.Items = standalone(plain.Items, registry)
	}
	if values, ok := plain.AdditionalProperties.(*huma.Schema); ok {
		plain.AdditionalProperties = standalone(values, registry)
	}
	fields := make(map[string]*huma.Schema, len(plain.Properties))
	for name, field := range plain.Properties {
		fields[name] = standalone(field, registry)
	}
	plain.Properties = fields
	return &plain
}
