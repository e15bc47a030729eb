package api

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestDeclarationsAreWhole(t *testing.T) {
	taken := map[string]bool{}
	placeholder := regexp.MustCompile(`\{(\w+)\}`)
	for _, spec := range Catalog() {
		keys := []string{"name " + spec.Name}
		if spec.Path != "" {
			keys = append(keys, spec.Method+" "+placeholder.ReplaceAllString(spec.Path, "{}"))
		}
		if spec.Tool != "" {
			keys = append(keys, "tool "+spec.Tool)
		}
		for _, key := range keys {
			if taken[key] {
				t.Errorf("%s is declared twice", key)
			}
			taken[key] = true
		}
		if spec.Summary == "" || spec.Callers == 0 || spec.Service == "" {
			t.Errorf("%s needs a summary, callers and a service", spec.Name)
		}
		takes := func(name string) bool {
			return slices.ContainsFunc(spec.Parameters(), func(p Parameter) bool { return p.Name == name })
		}
		for _, match := range placeholder.FindAllStringSubmatch(spec.Path, -1) {
			if !takes(match[1]) {
				t.Errorf("%s does not read {%s}", spec.Name, match[1])
			}
		}
		if strings.HasPrefix(spec.Out.Name(), "List[") && (!takes("limit") || !takes("cursor")) {
			t.Errorf("%s is a list, and takes no page", spec.Name)
		}
	}
}

func TestAnOperationCannotBeDeclaredWithoutSayingWhoMayCall(t *testing.T) {
	declare := func(spec Spec) (refusal string) {
		defer func() { refusal, _ = recover().(string) }()
		NewOp[Empty, Empty](spec)
		return ""
	}
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{}, "no Callers"},
		{Spec{Callers: People}, "needs a Permission"},
		{Spec{Callers: Session}, "needs a Permission"},
		{Spec{Callers: PersonalToken | ChannelToken}, "needs a Permission"},
		{Spec{Callers: People, OrPermission: TaskRead}, "needs a Permission"},
		{Spec{Callers: People | EndpointToken, Verb: "complete"}, "needs a Permission"},
		{Spec{Callers: People | EndpointToken, Permission: EndpointRead}, "needs a Verb"},
		{Spec{Callers: People, Permission: TaskRead, OrPermission: AnyAccount}, "OrPermission"},
		{Spec{Callers: People | Anyone, Permission: TaskRead}, "no other Callers"},
		{Spec{Callers: Anyone, Permission: TaskRead}, "never be checked"},
		{Spec{Callers: ChannelToken, Verb: "complete"}, "never be checked"},
	} {
		if got := declare(c.spec); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.spec, got, c.want)
		}
	}
	if got := declare(Spec{Callers: People | EndpointToken, Permission: AnyAccount, Verb: AnyEndpoint}); got != "" {
		t.Errorf("an operation that says it is open was refused: %s", got)
	}
}

// An agent cannot widen itself: consent and new credentials take a person's own sign-in.
func TestOnlyASignInGivesConsent(t *testing.T) {
	for _, spec := range Catalog() {
		consent := slices.ContainsFunc(spec.Permissions(), func(p Permission) bool { return !p.Delegable() })
		mints := spec == CreateToken.Spec || (spec.Method == http.MethodPost && spec.Path == "/v1/channels/{id}/token")
		widens := spec.Permission == EndpointWrite && spec.Verb == ""
		if (consent || mints || widens) && (spec.Tool != "" || spec.Callers&^People != 0) {
			t.Errorf("%s is open to an agent's credential", spec.Name)
		}
		if mints && spec.Callers != Session {
			t.Errorf("%s mints a token for a %s", spec.Name, spec.Callers)
		}
	}
}
