package app_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
)

const kindOrigin = "https://erp.example.com"

func postForm(path, body string) app.Request {
	return app.Request{Method: "POST", URL: kindOrigin + path, ContentType: "application/x-www-form-urlencoded", Body: []byte(body)}
}

func appReading(t *testing.T, rules ...api.RequestRule) *app.App {
	t.Helper()
	a, err := app.Compile(api.App{Key: "erp", AppDefinition: api.AppDefinition{
		Title: "ERP", Origins: []string{kindOrigin}, Identity: api.AppIdentity{None: true}, Reads: rules,
	}})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAPathMayHaveAnIDInItsMiddle(t *testing.T) {
	a := appReading(t, api.RequestRule{Path: "/issues/*/edit"}, api.RequestRule{Path: "/find$"}, api.RequestRule{Path: "/a/*/*$"})
	for path, reads := range map[string]bool{
		"/issues/7/edit.js": true, "/issues/7": false, "/issues/7/8/edit": false, "/issues//edit": false,
		"/find": true, "/find?q=1": true, "/find/7/delete": false, "/a/1/2": true, "/a/1/2/3": false,
	} {
		if a.IsWrite(postForm(path, "")) == reads {
			t.Errorf("%s: want it to be a read: %v", path, reads)
		}
	}
}

func TestRequestsThatDoDifferentThingsAreOfDifferentKinds(t *testing.T) {
	for _, pair := range [][2]app.Request{
		{postForm("/rpc", `{"method":"party.read"}`), postForm("/rpc", `{"method":"party.write"}`)},
		{postForm("/?_task=mail&_action=list", ""), postForm("/?_task=mail&_action=move", "")},
		{postForm("/doku.php", "id=a&do[preview]=1"), postForm("/doku.php", "id=a&do[save]=1")},
		{postForm("/form", "a=1&preview=1"), postForm("/form", "a=1&save=1")},
		{postForm("/graphql", `{"query":"query A { a }"}`), postForm("/graphql", `{"query":"mutation A { a }"}`)},
		{postForm("/issues/7", "_method=patch"), postForm("/issues/7", "_method=delete")},
		{postForm("/issues/7/watch", ""), postForm("/issues/7/close", "")},
		{postForm("/rpc", "op=1"), postForm("/rpc", "op=2")},
		{postForm("/rpc", "action=Show all"), postForm("/rpc", "action=Delete all")},
		{postForm("/rpc", "action=step1"), postForm("/rpc", "action=step2")},
		{postForm("/api/v2/getUser2", ""), postForm("/api/v2/dropUser2", "")},
	} {
		if app.Kinds(pair[0])[0].Key == app.Kinds(pair[1])[0].Key {
			t.Errorf("%s %s is of the kind of %s %s", pair[0].URL, pair[0].Body, pair[1].URL, pair[1].Body)
		}
	}
	if kinds := app.Kinds(app.Request{Method: "POST", URL: kindOrigin, ContentType: "text/xml", Body: []byte("<call/>")}); kinds != nil {
		t.Errorf("a body without fields is of the kinds %+v", kinds)
	}
}

func TestAKindsRulePassesItsRequestsAndHoldsNoValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := []string{"/orders/%d/lines?q=%s", "/rest/%d?action=look-up&name=%s", "/?rest_route=/posts/%d/views&text=%s", "/%d/%s7"}
	for range 200 {
		shape := shapes[random.IntN(len(shapes))]
		id := 1000 + random.IntN(1e6)
		value := fmt.Sprintf("%08x", random.Uint32())
		kind := app.Kinds(postForm(fmt.Sprintf(shape, id, value), "note="+value))[0]
		other := postForm(fmt.Sprintf(shape, id+1, "abcdef12"), "note=else")
		if shown := fmt.Sprint(kind.Rule); strings.Contains(shown, value) || strings.Contains(shown, fmt.Sprint(id)) {
			t.Fatalf("%s holds an id or a value", shown)
		}
		if app.Kinds(other)[0] != kind || appReading(t, kind.Rule).IsWrite(other) {
			t.Fatalf("%+v does not cover %s", kind, other.URL)
		}
	}
}

func TestADraftLeavesOutWhatMayWrite(t *testing.T) {
	var draft app.Draft
	reads := []app.Request{postForm("/rpc", `[{"method":"party.read"},{"method":"party.search"}]`), postForm("/items/7/preview", "text=a")}
	writes := []app.Request{postForm("/rpc", `{"method":"party.write"}`), postForm("/rpc", "x=1"), postForm("/login", "user=mei")}
	for _, request := range slices.Concat(reads, writes) {
		draft.Learn(request)
	}
	a := appReading(t, draft.Merged()...)
	if slices.ContainsFunc(reads, a.IsWrite) || len(draft.Doubtful) != len(writes) || len(draft.Merged()) != 2 {
		t.Errorf("got %+v", draft)
	}
	for _, request := range writes {
		if !a.IsWrite(request) {
			t.Errorf("the draft passes %s %s", request.URL, request.Body)
		}
	}
}

func TestSecretsInTextAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"order 40, password: hunter2 today":     "order 40, password: •••• today",
		"note: the API key is abc-123":          "note: the API key is ••••",
		"use PIN 4711 at the gate":              "use PIN •••• at the gate",
		"card 4111 1111 1111 1111, SO 41111111": "card ••••, SO 41111111",
		"/reset?id=7&token=ab12&x=1":            "/reset?id=7&token=••••&x=1",
		"登录，密码：abc123，然后下单":                     "登录，密码：••••，然后下单",
		"the password field is empty":           "the password field is empty",
		"shipping: by air, quantity is 4000":    "shipping: by air, quantity is 4000",
	} {
		if got := app.MaskSecrets(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
