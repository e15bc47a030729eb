package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
)

// secret goes into every field that holds one. No refusal may repeat it.
const secret = "whsec_c2VjcmV0LXRoYXQtbXVzdC1ub3QtZWNobw=="

// sample builds input that fits an operation's schema and names these holdings.
// Operations on accounts name the account that is given.
func (h *holdings) sample(spec *api.Spec, account uuid.UUID) (url.Values, map[string]any) {
	params := url.Values{}
	for _, parameter := range spec.Parameters() {
		if part, ok := map[string]string{"file_id": h.fileID.String(), "table": "lines"}[parameter.Name]; ok {
			params.Set(parameter.Name, part)
		} else if id, ok := h.owned(spec.Path); ok && parameter.Place == api.InPath {
			params.Set(parameter.Name, id.String())
		} else if parameter.Required {
			known := map[string]string{"id": account.String(), "key": routeKey, "service": string(api.Scopes), "hook": h.hook, "kind": string(api.KeptCards)}
			params.Set(parameter.Name, cmp.Or(known[parameter.Name], "sample"))
		}
	}
	schema, registry := apischema.Body(spec)
	if schema == nil {
		return params, nil
	}
	body, _ := h.sampleValue(registry, schema, "").(map[string]any)
	return params, body
}

func (h *holdings) sampleValue(registry huma.Registry, schema *huma.Schema, name string) any {
	if known, ok := map[string]any{
		"password": secret, "current_password": secret, "new_password": secret, "secret": secret, "lease_token": h.leaseToken,
		"text": "order for someone", "queue": "inbox", "origin": site.Origin, "path_prefix": site.PathPrefix, "url": site.String(),
		"key": "Tab", "file_ids": []any{h.fileID.String()},
		"task_id": h.taskID.String(), "permissions": []any{"task.read"}, "origins": []any{site.Origin}, "when": "true",
	}[name]; ok {
		return known
	}
	switch {
	case schema.Ref != "":
		return h.sampleValue(registry, registry.SchemaFromRef(schema.Ref), name)
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return "2100-01-01T00:00:00Z"
	case schema.Format == "uuid":
		return h.todoID.String()
	case schema.Type == huma.TypeArray:
		return []any{h.sampleValue(registry, schema.Items, "")}
	case schema.Type == huma.TypeObject:
		object := map[string]any{}
		for _, field := range schema.Required {
			object[field] = h.sampleValue(registry, schema.Properties[field], field)
		}
		return object
	case schema.Type == huma.TypeBoolean:
		return false
	case schema.Type == huma.TypeInteger || schema.Type == huma.TypeNumber:
		return 1
	}
	return "sample"
}

func encode(body map[string]any) []byte {
	if body == nil {
		return nil
	}
	text, _ := json.Marshal(body)
	return text
}

// oddValues go into each field of a body in turn.
var oddValues = []string{
	`null`, `""`, `" "`, `"a\u0000b"`, `"\ud800"`, `"\u202e'; drop table accounts; -- {{x}} <b> *.> %s"`, `"` + strings.Repeat("㍿", 190) + `"`,
	`"` + strings.Repeat("x", 20000) + `"`, `"00000000-0000-0000-0000-000000000000"`, `"0001-01-01T00:00:00+23:59"`,
	`-1`, `1.5`, `9223372036854775807`, `1e400`, `true`, `[]`, `[null]`, `[""]`, `["a\u0000"]`, `[{}]`, `{}`, `{"":""}`, `{"a":"\u0000"}`,
}

// oddParams go into each parameter in turn.
var oddParams = []string{
	"0", "-1", "9223372036854775807", "99999999999999999999", " ", "a\x00b", "\xff", "..", "*.>", "'; --", strings.Repeat("x", 3000),
	uuid.Nil.String(), uuid.Max.String(), api.Cursor(uuid.Max).String(), api.Cursor{15: 1}.String(), api.Cursor{0: 0x80}.String(),
	"0000-01-01", "9999-12-31", "2027-02-30", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59",
}

// brokenBodies are refused whatever the operation, unless it takes raw bytes.
func brokenBodies(spec *api.Spec, valid []byte) map[string][]byte {
	bodies := map[string][]byte{
		"truncated":     []byte(`{"password":"` + secret),
		"invalid UTF-8": []byte(`{"password":"` + secret + "\xff\"}"),
		"not an object": []byte(`["` + secret + `"]`),
		"deeply nested": []byte(`{"a":` + strings.Repeat("[", 15000) + strings.Repeat("]", 15000) + `}`),
		"trailing text": append(slices.Clone(valid), "}{"...),
		"oversized":     []byte(`{"a":"` + strings.Repeat("x", spec.MaxBody) + `"}`),
	}
	if !spec.Lenient {
		bodies["unknown key"] = []byte(`{"no_such_key":"` + secret + `"}`)
	}
	return bodies
}

// oddBodies are the valid body with one field, at any depth, given an odd value.
func oddBodies(spec *api.Spec, valid map[string]any) [][]byte {
	schema, _ := apischema.Body(spec)
	if schema == nil {
		return nil
	}
	const slot = `"the slot"`
	var bodies [][]byte
	var vary func(object map[string]any, fields []string)
	vary = func(object map[string]any, fields []string) {
		for _, field := range fields {
			original, present := object[field]
			object[field] = json.RawMessage(slot)
			template := string(encode(valid))
			for _, odd := range oddValues {
				bodies = append(bodies, []byte(strings.Replace(template, slot, odd, 1)))
			}
			if delete(object, field); present {
				object[field] = original
			}
			if list, ok := original.([]any); ok {
				original = list[0]
			}
			if nested, ok := original.(map[string]any); ok {
				vary(nested, slices.Sorted(maps.Keys(nested)))
			}
		}
	}
	vary(valid, slices.Sorted(maps.Keys(schema.Properties)))
	return bodies
}
