package gateway

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

const bearerScheme = "bearer"

func serveOpenAPI(publicURL string) http.HandlerFunc {
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(describe(publicURL)) })
	return func(w http.ResponseWriter, _ *http.Request) {
		body, err := document()
		if err != nil {
			web.Refuse(w, err)
			return
		}
		web.WriteReply(w, "", bus.Reply{Status: http.StatusOK, Body: body})
	}
}

func describe(publicURL string) *huma.OpenAPI {
	const refPrefix = "#/components/schemas/"
	registry := apischema.NewRegistry(refPrefix)
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Ambit", Version: "1", Description: "Refusals are RFC 9457 problems with a stable `code`."},
		Servers: []*huma.Server{{URL: publicURL}},
		Components: &huma.Components{
			Schemas:         registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{bearerScheme: {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, spec := range api.Catalog() {
		if spec.Path != "" {
			document.AddOperation(describeOperation(registry, spec))
		}
	}
	apischema.AllowNulls(registry, refPrefix)
	return document
}

func describeOperation(registry huma.Registry, spec *api.Spec) *huma.Operation {
	area, _, _ := strings.Cut(spec.Name, ".")
	operation := &huma.Operation{
		OperationID: spec.Name,
		Method:      spec.Method,
		Path:        spec.Path,
		Tags:        []string{area},
		Summary:     spec.Summary,
		Description: spec.Description,
		Security:    []map[string][]string{},
		Responses:   describeRefusals(registry, spec),
		Extensions:  map[string]any{"x-callers": spec.Callers.String(), "x-stream": spec.Stream},
	}
	if spec.Callers != api.Anyone {
		operation.Security = []map[string][]string{{bearerScheme: {}}}
	}
	if len(spec.Permissions()) == 1 {
		operation.Extensions["x-permission"] = spec.Permission
	}
	if spec.Verb != "" && spec.Verb != api.AnyEndpoint {
		operation.Extensions["x-verb"] = spec.Verb
	}
	for _, parameter := range spec.Parameters() {
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name:        parameter.Name,
			In:          string(parameter.Place),
			Required:    parameter.Required,
			Description: apischema.Parameter(spec, parameter).Description,
			Schema:      apischema.Parameter(spec, parameter),
		})
	}
	binary := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	if body, own := apischema.Body(spec); body != nil {
		operation.RequestBody = &huma.RequestBody{Required: len(body.Required) > 0, Content: content("application/json", registry.Schema(spec.In, true, ""))}
		if spec.Lenient {
			for name := range own.Map() {
				registry.Map()[name].AdditionalProperties = true
			}
		}
	} else if apischema.TakesRawBody(spec) {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: content("*/*", binary)}
	}
	success := &huma.Response{Description: http.StatusText(spec.Status)}
	if spec.Media != "" {
		success.Content = content(spec.Media, binary)
	} else if spec.Status != http.StatusNoContent {
		success.Content = content("application/json", registry.Schema(spec.Out, true, ""))
	}
	operation.Responses[strconv.Itoa(spec.Status)] = success
	return operation
}

func describeRefusals(registry huma.Registry, spec *api.Spec) map[string]*huma.Response {
	problem := content("application/problem+json", registry.Schema(reflect.TypeFor[api.Error](), true, ""))
	codes := slices.Concat(spec.Errors, []api.Code{api.InvalidRequest, api.Unavailable})
	if spec.Callers != api.Anyone {
		codes = append(codes, api.Unauthenticated, api.Forbidden)
	}
	if strings.Contains(spec.Path, "{") {
		codes = append(codes, api.NotFound)
	}
	slices.Sort(codes)
	responses := map[string]*huma.Response{"default": {Description: "Any other refusal.", Content: problem}}
	for _, code := range slices.Compact(codes) {
		status := strconv.Itoa(code.Info().Status)
		responses[status] = cmp.Or(responses[status], &huma.Response{Content: problem})
		responses[status].Description += "- `" + string(code) + "`: " + code.Info().Meaning + "\n"
	}
	return responses
}

func content(media string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{media: {Schema: schema}}
}
