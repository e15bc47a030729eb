// Package scope holds the rules of an endpoint's scope: what may be vended, and how it may grow.
package scope

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

const (
	reservedQueue = "quarantine"
	defaultVerbs  = "default"
	nameForm      = "1 to 64 of a-z, 0-9, '.', '_' and '-', starting with a letter or digit"
)

var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// Vend checks a new endpoint and gives its scope.
func Vend(in *api.NewEndpoint) (api.EndpointScope, error) {
	var s api.EndpointScope
	if !namePattern.MatchString(in.Slug) {
		return s, api.Invalid("slug", "must be %s", nameForm)
	}
	if uuid.Validate(in.Slug) == nil || in.Slug == api.SelfRef {
		return s, api.Invalid("slug", "cannot be %q or look like an id", api.SelfRef)
	}
	verbs := in.ScopeVerbs
	if len(verbs) == 0 {
		verbs = api.DefaultVerbs
	}
	var err error
	if s.ScopeQueues, err = addQueues("scope_queues", nil, in.ScopeQueues); err != nil {
		return s, err
	}
	if s.ScopeVerbs, err = addVerbs("scope_verbs", nil, verbs); err != nil {
		return s, err
	}
	if s.WebhookQueues, err = addQueues("webhook_queues", nil, in.WebhookQueues); err != nil {
		return s, err
	}
	if s.WebhookSourceTypes, err = addKnown("webhook_source_types", nil, in.WebhookSourceTypes, api.SourceTypes); err != nil {
		return s, err
	}
	s.WebhookMax = in.WebhookMax
	return s, checkWebhookMax(s.WebhookMax)
}

// Widen gives the scope that a widening leads to. It only ever adds.
func Widen(before api.EndpointScope, in *api.Widening) (api.EndpointScope, error) {
	after := before
	if len(in.AddWebhookQueues)+len(in.AddWebhookSourceTypes)+len(in.AddScopeVerbs) == 0 && in.WebhookMax == nil {
		return before, api.InvalidRequest.Errorf("name something to add: add_webhook_queues, add_webhook_source_types, add_scope_verbs or webhook_max")
	}
	var err error
	if after.WebhookQueues, err = addQueues("add_webhook_queues", before.WebhookQueues, in.AddWebhookQueues); err != nil {
		return before, err
	}
	if after.WebhookSourceTypes, err = addKnown("add_webhook_source_types", before.WebhookSourceTypes, in.AddWebhookSourceTypes, api.SourceTypes); err != nil {
		return before, err
	}
	if after.ScopeVerbs, err = addVerbs("add_scope_verbs", before.ScopeVerbs, in.AddScopeVerbs); err != nil {
		return before, err
	}
	if hasAdministrationVerbs(after) && !hasAdministrationVerbs(before) {
		return before, api.NotWidenable.Errorf("this endpoint was vended without administration verbs; vend another that names them")
	}
	if in.WebhookMax != nil {
		after.WebhookMax = *in.WebhookMax
	}
	if after.WebhookMax < before.WebhookMax {
		return before, api.ScopeNarrowing.Errorf("webhook_max is %d and can only rise", before.WebhookMax)
	}
	if err := checkWebhookMax(after.WebhookMax); err != nil {
		return before, err
	}
	return after, nil
}

// Change is one field's whole value before and after a widening.
type Change struct {
	Field  string
	Before any
	After  any
}

// Changes lists the fields that a widening changed.
func Changes(before, after api.EndpointScope) []Change {
	var changes []Change
	list := func(field string, before, after []string) {
		if !slices.Equal(before, after) {
			changes = append(changes, Change{field, before, after})
		}
	}
	list("webhook_queues", before.WebhookQueues, after.WebhookQueues)
	list("webhook_source_types", before.WebhookSourceTypes, after.WebhookSourceTypes)
	list("scope_verbs", before.ScopeVerbs, after.ScopeVerbs)
	if before.WebhookMax != after.WebhookMax {
		changes = append(changes, Change{"webhook_max", before.WebhookMax, after.WebhookMax})
	}
	return changes
}

// CheckQueue checks a queue's name. Every input that names a queue goes through it.
func CheckQueue(field, name string) error {
	if name == reservedQueue {
		return api.Invalid(field, "the queue name %q is reserved", reservedQueue)
	}
	if !namePattern.MatchString(name) {
		return api.Invalid(field, "a queue name must be %s", nameForm)
	}
	return nil
}

func addQueues(field string, have, names []string) ([]string, error) {
	all := union(have, nil)
	for _, name := range names {
		if err := CheckQueue(field, name); err != nil {
			return nil, err
		}
		all = union(all, []string{name})
		if len(all) > api.MaxEndpointQueues {
			return nil, api.Invalid(field, "an endpoint may have at most %d queues here", api.MaxEndpointQueues)
		}
	}
	return all, nil
}

// addVerbs checks verbs and expands "default". Vend and Widen both use it, so a widening cannot name what a vend would refuse.
func addVerbs(field string, have, names []string) ([]string, error) {
	if slices.Contains(names, defaultVerbs) {
		names = slices.DeleteFunc(slices.Concat(api.DefaultVerbs, names), func(name string) bool { return name == defaultVerbs })
	}
	return addKnown(field, have, names, slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs))
}

func addKnown(field string, have, names, known []string) ([]string, error) {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, api.Invalid(field, "%.64q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return union(have, names), nil
}

// union keeps the order in which values were granted, and is never nil.
func union(have, names []string) []string {
	all := append([]string{}, have...)
	for _, name := range names {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

func hasAdministrationVerbs(s api.EndpointScope) bool {
	return slices.ContainsFunc(s.ScopeVerbs, func(verb string) bool { return slices.Contains(api.AdministrationVerbs, verb) })
}

func checkWebhookMax(webhookMax int) error {
	if webhookMax < 0 || webhookMax > api.MaxEndpointWebhooks {
		return api.Invalid("webhook_max", "must be from 0 to %d", api.MaxEndpointWebhooks)
	}
	return nil
}
