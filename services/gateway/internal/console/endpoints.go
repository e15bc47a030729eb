package console

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

var allVerbs = slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)

func showEndpoints(v *visit) error {
	endpoints, err := call(v, api.ListEndpoints, api.EndpointQuery{Page: v.page()})
	if err != nil {
		return err
	}
	return v.show("endpoints", v.t("Endpoints"), view{
		"Endpoints": endpoints.Items, "Pager": v.pager(endpoints.NextCursor),
		"Verbs": allVerbs, "DefaultVerbs": api.DefaultVerbs, "Sources": api.SourceTypes,
	})
}

func vendEndpoint(v *visit) error {
	limit, err := v.number("webhook_max")
	if err != nil {
		return err
	}
	verbs := v.r.PostForm["scope_verbs"]
	if len(verbs) == 0 {
		// The API reads an empty list as the default verbs, which the person has just unticked.
		return v.mistake("scope_verbs", v.t("Choose at least one verb."))
	}
	endpoint, err := call(v, api.VendEndpoint, api.NewEndpoint{
		Slug: v.field("slug"), ScopeQueues: v.names("scope_queues"), ScopeVerbs: verbs,
		WebhookQueues: v.names("webhook_queues"), WebhookSourceTypes: v.r.PostForm["webhook_source_types"], WebhookMax: limit,
	})
	if problem := api.AsError(err); problem != nil && problem.Field == "slug" {
		return v.mistake("slug", v.t("Name it with 1 to 64 small letters, digits, dots, hyphens or underscores."))
	}
	if err != nil {
		return err
	}
	return v.showSecrets(endpoint.Slug, v.t("Give this token to one agent. Widening the endpoint later keeps it valid."), v.agentAccess(endpoint.Token)...)
}

// scopeChange is one field of a scope, before and after a widening.
type scopeChange struct {
	Field         string
	Before, After []string
	Record        api.WideningRecord
}

func scopeFields(scope api.EndpointScope) map[string][]string {
	return map[string][]string{
		"scope_verbs": scope.ScopeVerbs, "webhook_queues": scope.WebhookQueues,
		"webhook_source_types": scope.WebhookSourceTypes, "webhook_max": {strconv.Itoa(scope.WebhookMax)},
	}
}

// recordedValues reads a list of names, or the number that webhook_max holds.
func recordedValues(value jsontext.Value) []string {
	var names []string
	if json.Unmarshal(value, &names) != nil {
		return []string{string(value)}
	}
	return names
}

func showEndpoint(v *visit) error {
	ref := v.param("ref")
	var calls errgroup.Group
	endpoint := start(&calls, v, api.GetEndpoint, api.EndpointRef{Ref: ref})
	webhooks := startAll(&calls, v, api.ListWebhooks, api.EndpointPage{Ref: ref})
	widenings := start(&calls, v, api.ListWidenings, api.EndpointPage{Ref: ref, Page: v.page()})
	if err := calls.Wait(); err != nil {
		return err
	}
	var history []scopeChange
	for _, record := range widenings.Items {
		history = append(history, scopeChange{record.Field, recordedValues(record.Before), recordedValues(record.After), record})
	}
	verbs := slices.Concat(api.DefaultVerbs, api.NamedVerbs)
	if slices.ContainsFunc(endpoint.ScopeVerbs, func(verb string) bool { return slices.Contains(api.AdministrationVerbs, verb) }) {
		verbs = allVerbs
	}
	return v.show("endpoint", endpoint.Slug, view{
		"Endpoint": endpoint, "Webhooks": webhooks.Items, "History": history, "Pager": v.pager(widenings.NextCursor),
		"Verbs": without(verbs, endpoint.ScopeVerbs), "Sources": without(api.SourceTypes, endpoint.WebhookSourceTypes),
	})
}

func without(all, held []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(held, name) })
}

func widenEndpoint(v *visit) error {
	widening := api.Widening{
		Ref: v.param("ref"), AddWebhookQueues: v.names("add_webhook_queues"), Confirm: v.field("confirm") != "",
		AddWebhookSourceTypes: v.r.PostForm["add_webhook_source_types"], AddScopeVerbs: v.r.PostForm["add_scope_verbs"],
	}
	limit, err := v.number("webhook_max")
	if err != nil {
		return err
	}
	if v.field("webhook_max") != "" {
		widening.WebhookMax = &limit
	} else if len(widening.AddWebhookQueues)+len(widening.AddWebhookSourceTypes)+len(widening.AddScopeVerbs) == 0 {
		return v.mistake("add_webhook_queues", v.t("Name something to add."))
	}
	result, err := call(v, api.WidenEndpoint, widening)
	if err != nil || widening.Confirm {
		return v.done(err, v.t("Widened. The token and the webhooks stay as they were."))
	}
	var changes []scopeChange
	for _, field := range result.Changed {
		changes = append(changes, scopeChange{Field: field, Before: scopeFields(result.Before)[field], After: scopeFields(result.After)[field]})
	}
	return v.result("widening", view{"Changes": changes, "Result": result})
}

func revokeEndpoint(v *visit) error {
	_, err := call(v, api.RevokeEndpoint, api.EndpointRef{Ref: v.param("ref")})
	return v.done(err, v.t("Endpoint revoked."))
}
