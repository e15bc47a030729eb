package scope

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
	"github.com/ambitworks/ambit/services/scopes/internal/source"
)

var verbs = slices.Concat(api.DefaultVerbs, api.NamedVerbs, api.AdministrationVerbs)

func some(values ...string) *rapid.Generator[[]string] {
	return rapid.SliceOfN(rapid.SampledFrom(values), 0, 3)
}

func TestNoSequenceOfBodiesShrinksAScope(t *testing.T) {
	queues := some("a", "b", "c", "d", "e", "f", "quarantine", "")
	fields := map[string]*rapid.Generator[any]{
		"add_webhook_queues":       queues.AsAny(),
		"add_webhook_source_types": some(append([]string{"ftp"}, api.SourceTypes...)...).AsAny(),
		"add_scope_verbs":          some(append([]string{"default", "-fail"}, verbs...)...).AsAny(),
		"webhook_max":              rapid.IntRange(-2, 9).AsAny(),
		"webhook_queues":           queues.AsAny(),
		"add_scope_queues":         queues.AsAny(),
	}
	keys := some("add_webhook_queues", "add_webhook_source_types", "add_scope_verbs", "webhook_max", "webhook_queues", "add_scope_queues")
	rapid.Check(t, func(t *rapid.T) {
		before, err := Vend(&api.NewEndpoint{Slug: "lane", ScopeQueues: []string{"a"}, ScopeVerbs: some(verbs...).Draw(t, "verbs"), WebhookMax: 2})
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			body := map[string]any{}
			for _, key := range keys.Draw(t, "keys") {
				body[key] = fields[key].Draw(t, key)
			}
			raw, _ := json.Marshal(body)
			in, err := apischema.Decode(api.WidenEndpoint, api.Input{Params: map[string][]string{"ref": {"lane"}}, Body: raw})
			if err != nil {
				continue
			}
			after, err := Widen(before, in)
			keeps := func(before, after []string) bool {
				return len(after) >= len(before) && slices.Equal(before, after[:len(before)])
			}
			if !keeps(before.ScopeVerbs, after.ScopeVerbs) || !keeps(before.WebhookQueues, after.WebhookQueues) ||
				!keeps(before.WebhookSourceTypes, after.WebhookSourceTypes) || after.WebhookMax < before.WebhookMax ||
				!slices.Equal(before.ScopeQueues, after.ScopeQueues) || hasAdministrationVerbs(after) != hasAdministrationVerbs(before) ||
				slices.Contains(after.WebhookQueues, "quarantine") {
				t.Fatalf("%s took %+v to %+v", raw, before, after)
			}
			if moved := len(Changes(before, after)) > 0; moved == cmp.Equal(before, after) || moved && err != nil {
				t.Fatalf("%s: changes %v, error %v", raw, Changes(before, after), err)
			}
			if again, _ := Widen(after, in); !cmp.Equal(again, after) {
				t.Fatalf("%s moved something the second time", raw)
			}
			before = after
		}
	})
}

func TestVendAndWidenResolveVerbsAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := append(some(append([]string{"default", "Complete", "*", ""}, verbs...)...).Draw(t, "verbs"), "set_rules")
		vended, vendErr := Vend(&api.NewEndpoint{Slug: "lane", ScopeQueues: []string{"a"}, ScopeVerbs: names})
		widened, widenErr := Widen(api.EndpointScope{ScopeVerbs: []string{"set_rules"}}, &api.Widening{AddScopeVerbs: names})
		if (vendErr == nil) != (widenErr == nil) ||
			vendErr == nil && !slices.Equal(slices.Sorted(slices.Values(vended.ScopeVerbs)), slices.Sorted(slices.Values(widened.ScopeVerbs))) {
			t.Fatalf("vend: %v, %v; widen: %v, %v", vended.ScopeVerbs, vendErr, widened.ScopeVerbs, widenErr)
		}
	})
}

func TestVendRefusesNamesThatWouldMislead(t *testing.T) {
	for _, in := range []api.NewEndpoint{
		{Slug: "self"}, {Slug: api.NewID().String()}, {Slug: "Lane"}, {Slug: "lane\n"}, {Slug: strings.Repeat("a", 65)},
		{Slug: "lane", ScopeQueues: []string{"quarantine"}}, {Slug: "lane", WebhookQueues: []string{"a,b"}},
		{Slug: "lane", WebhookMax: api.MaxEndpointWebhooks + 1},
	} {
		if _, err := Vend(&in); err == nil {
			t.Errorf("%+v was vended", in)
		}
	}
}

func TestEachVerbIsOneToolAndEachSourceTypeIsVerified(t *testing.T) {
	var tools []string
	for _, spec := range api.Catalog() {
		if spec.Callers&api.EndpointToken != 0 && spec.Tool != "" {
			if tools = append(tools, spec.Tool); spec.Tool != spec.Verb || spec.Description == "" {
				t.Errorf("%s: tool %q, verb %q", spec.Name, spec.Tool, spec.Verb)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(verbs)), slices.Sorted(slices.Values(tools))) + cmp.Diff(api.SourceTypes, source.Types()); diff != "" {
		t.Error(diff)
	}
}
