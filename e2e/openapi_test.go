package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// openAPI is the served document, read as a client generator would read it, with none of the server's code.
type openAPI struct {
	Version string                                 `json:"openapi"`
	Servers []struct{ URL string }                 `json:"servers"`
	Paths   map[string]map[string]openAPIOperation `json:"paths"`

	text    []byte
	schemas *jsonschema.Compiler
}

type openAPIOperation struct {
	OperationID string
	Summary     string
	Security    []map[string]any
	Parameters  []struct {
		Name, In string
		Required bool
	}
	Responses map[string]struct{ Content map[string]any }
}

const openAPIAddress = "https://ambit.invalid/openapi.json"

func fetchOpenAPI(t *testing.T, s *ambittest.Stack) *openAPI {
	response, err := http.Get(s.URL + "/openapi.json")
	must(t, err)
	defer response.Body.Close()
	document := &openAPI{schemas: jsonschema.NewCompiler()}
	document.text, err = io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "application/json" {
		t.Fatalf("status %d, type %q", response.StatusCode, response.Header.Get("Content-Type"))
	}
	must(t, json.Unmarshal(document.text, document))
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(document.text))
	must(t, err)
	document.schemas.AssertFormat()
	must(t, document.schemas.AddResource(openAPIAddress, tree))
	return document
}

func (d *openAPI) operation(spec *api.Spec) openAPIOperation {
	return d.Paths[spec.Path][strings.ToLower(spec.Method)]
}

// validate checks a JSON body against the schema at a place within the operation.
func (d *openAPI) validate(t *testing.T, spec *api.Spec, body []byte, place ...string) error {
	var pointer strings.Builder
	for _, part := range slices.Concat([]string{"paths", spec.Path, strings.ToLower(spec.Method)}, place, []string{"schema"}) {
		pointer.WriteString("/" + strings.ReplaceAll(part, "/", "~1"))
	}
	schema, err := d.schemas.Compile(openAPIAddress + "#" + pointer.String())
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	must(t, err)
	return schema.Validate(value)
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	s := ambittest.Start(t)
	document := fetchOpenAPI(t, s)
	if document.Version != "3.1.0" || len(document.Servers) != 1 || document.Servers[0].URL != s.URL {
		t.Errorf("version %q, servers %v", document.Version, document.Servers)
	}
	for _, reference := range regexp.MustCompile(`"\$ref":"([^"]*)"`).FindAllSubmatch(document.text, -1) {
		if _, err := document.schemas.Compile(openAPIAddress + string(reference[1])); err != nil {
			t.Errorf("%s is not a valid schema: %v", reference[1], err)
		}
	}
	described := 0
	for _, methods := range document.Paths {
		described += len(methods)
	}
	if described != len(httpOperations()) {
		t.Errorf("%d operations are described, and %d exist", described, len(httpOperations()))
	}
	access := readAccessTable(t)
	for _, spec := range httpOperations() {
		operation := document.operation(spec)
		if operation.OperationID != spec.Name || operation.Summary == "" {
			t.Errorf("%s %s is described as %q: %q", spec.Method, spec.Path, operation.OperationID, operation.Summary)
		}
		if open := slices.Contains(access[spec.Name], "anyone"); open != (len(operation.Security) == 0) {
			t.Errorf("%s has the security %v", spec.Name, operation.Security)
		}
		unfilled := spec.Path
		for _, parameter := range operation.Parameters {
			if parameter.In == "path" && parameter.Required {
				unfilled = strings.Replace(unfilled, "{"+parameter.Name+"}", "", 1)
			}
		}
		if strings.Contains(unfilled, "{") {
			t.Errorf("%s lacks a parameter of its path", spec.Name)
		}
	}
}

func TestRealCallsFitTheOpenAPISchemas(t *testing.T) {
	s := ambittest.Start(t)
	document := fetchOpenAPI(t, s)
	saveRoute(t, s)
	owner := equip(t, s, s.Add(api.RoleTeamLead, "owner"))
	owner.addHistory(t, s)
	spare := s.Employee("spare")
	access := readAccessTable(t)

	successes := 0
	for _, spec := range httpOperations() {
		params, body := owner.sample(spec, spare.ID)
		input := api.Input{Params: params, Body: encode(body)}
		if body != nil {
			if err := document.validate(t, spec, input.Body, "requestBody", "content", "application/json"); err != nil {
				t.Errorf("%s: its request does not fit: %v", spec.Name, err)
			}
		}
		callers := map[string]*client.Client{"lead": owner.Client, "admin": s.Admin.Client, "channel": owner.channel}
		c := owner.endpoint
		for _, name := range access[spec.Name] {
			if callers[name] != nil {
				c = callers[name]
				break
			}
		}
		status, answer := send(t, c, spec, input)
		key := strconv.Itoa(status)
		response, listed := document.operation(spec).Responses[key]
		media := "application/json"
		switch {
		case !listed:
			t.Errorf("%s answered %d, which is not described: %s", spec.Name, status, answer)
			continue
		case status >= 400:
			media = "application/problem+json"
		default:
			successes++
		}
		if response.Content[media] == nil {
			continue
		}
		if err := document.validate(t, spec, answer, "responses", key, "content", media); err != nil {
			t.Errorf("%s: its answer does not fit: %v", spec.Name, err)
		}
	}
	if successes < len(httpOperations())/2 {
		t.Errorf("only %d calls succeeded, so few answers were checked", successes)
	}
}
