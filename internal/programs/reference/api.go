package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

func apiPage(p *page) {
	p.line("# HTTP API\n")
	p.line("A gateway serves the same, with every schema, at `/openapi.json`. Send any credential as `Authorization: Bearer TOKEN`. " +
		"Times are RFC 3339. Lists answer `{items, next_cursor}`, newest first, and take `limit` and `cursor`. Unknown keys are refused.\n")
	specs := slices.DeleteFunc(api.Catalog(), func(spec *api.Spec) bool { return spec.Path == "" })
	slices.SortStableFunc(specs, func(a, b *api.Spec) int { return strings.Compare(a.Path, b.Path) })
	for _, service := range append(slices.Clone(internalapi.StoringServices), api.Gateway) {
		p.line("## %s\n", service)
		for _, spec := range specs {
			if spec.Service == service {
				describeOperation(p, spec)
			}
		}
	}
	p.line("## Errors\n\nA refusal is an RFC 9457 problem. Its `code` is stable, and its `detail` is for people.\n")
	p.table("Code", "Status", "Meaning")
	for _, refusal := range api.Codes() {
		p.row(code(refusal), strconv.Itoa(refusal.Info().Status), refusal.Info().Meaning)
	}
}

func describeOperation(p *page, spec *api.Spec) {
	p.line("### `%s %s`\n", spec.Method, spec.Path)
	p.line("%s\n", strings.TrimSpace(strings.TrimSuffix(spec.Summary, ".")+". "+spec.Description))
	facts := []string{"Callers: " + spec.Callers.String()}
	var permissions []string
	for _, permission := range spec.Permissions() {
		permissions = append(permissions, code(permission))
	}
	if len(permissions) > 0 {
		facts = append(facts, "Permission: "+strings.Join(permissions, " or "))
	}
	if spec.Verb != "" && spec.Verb != api.AnyEndpoint {
		facts = append(facts, "Verb: "+code(spec.Verb))
	}
	if spec.Tool != "" {
		facts = append(facts, "MCP tool: "+code(spec.Tool))
	}
	answer := "Answers " + strconv.Itoa(spec.Status)
	if fields := apischema.NewRegistry("#/").Schema(spec.Out, false, "").Properties; spec.Media != "" {
		answer += " " + code(spec.Media)
	} else if len(fields) > 0 {
		answer += " " + code("{"+strings.Join(slices.Sorted(maps.Keys(fields)), ", ")+"}")
	}
	answers := []string{answer}
	for _, refusal := range spec.Errors {
		answers = append(answers, code(refusal))
	}
	p.line("%s. %s.\n", strings.Join(facts, ". "), strings.Join(answers, ", or "))

	var rows [][]string
	for _, parameter := range spec.Parameters() {
		if parameter.Place != api.InPath && parameter.Name != "limit" && parameter.Name != "cursor" {
			rows = append(rows, describeField(parameter.Name, string(parameter.Place), parameter.Required, apischema.Parameter(spec, parameter)))
		}
	}
	if body, _ := apischema.Body(spec); body != nil {
		for _, name := range slices.Sorted(maps.Keys(body.Properties)) {
			rows = append(rows, describeField(name, "body", slices.Contains(body.Required, name), body.Properties[name]))
		}
	}
	if len(rows) > 0 {
		p.table("Field", "In", "Type", "Notes")
		for _, row := range rows {
			p.row(row...)
		}
		p.line("")
	}
}

func describeField(name, place string, required bool, schema *huma.Schema) []string {
	notes := schema.Description
	if required {
		notes = "Required. " + notes
	}
	return []string{code(name), place, describeType(schema), notes}
}

func describeType(schema *huma.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		var values []string
		for _, value := range schema.Enum {
			values = append(values, code(fmt.Sprint(value)))
		}
		return strings.Join(values, ", ")
	case schema.Items != nil:
		return "list of " + describeType(schema.Items)
	case schema.Ref != "":
		return "object"
	case schema.Type == "":
		return "any JSON"
	case schema.MaxLength != nil:
		return fmt.Sprintf("string, up to %d", *schema.MaxLength)
	case schema.Maximum != nil:
		return fmt.Sprintf("%s, up to %.0f", schema.Type, *schema.Maximum)
	}
	return schema.Type
}

func eventsPage(p *page) {
	p.line("# Audit events\n")
	p.line("Each is a CloudEvents 1.0 JSON object, listed by `GET /v1/audit` and published on `%s<type>` in the JetStream stream `%s`. "+
		"`actor` is the account that acted, or `system`. Delivery is at least once, so tell repeats by `id`. "+
		"Events carry ids and decisions, never task text, typed text or secrets.\n", api.AuditSubjects, api.AuditStream)
	p.line("`credentialkind` and `credentialid` name the credential that caused the event, so that a token's acts can be told from its owner's. " +
		"An event that was recorded before Ambit kept them has neither.\n")
	p.table("`credentialkind`", "`credentialid` is the id of")
	p.row(code(api.CredentialSession), "The sign-in, which is the `subject` of its `session.created`.")
	p.row(code(api.CredentialPersonalToken), "The personal token.")
	p.row(code(api.CredentialChannelToken), "The channel.")
	p.row(code(api.CredentialEndpointToken), "The endpoint.")
	p.row(code(api.CredentialWorkerToken), "The worker credential. A worker also asks for the actions of an agent that drives its task.")
	p.row(code(api.CredentialPassword), "The account that someone signed in to, or tried to.")
	p.row(code(api.CredentialWebhook), "The webhook whose secret verified the delivery.")
	p.row(code(api.CredentialSystem), "Nothing. Ambit acted by itself, as when something expires, or an operator ran a command on the server.")
	p.line("")
	p.table("Type", "Service", "Meaning")
	for _, event := range audit.EventTypes() {
		p.row(code(event.Name), string(event.Service), event.Meaning)
	}
}
