package authz_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAuthZENJudgesLabelsAndIncompleteItems(t *testing.T) {
	s := withRoutes(t, "order")
	ambittest.Call(t, s.Admin.Client, api.GrantRoute, api.AccountRoute{ID: s.Employee("mei").ID, Key: "order"})
	const (
		asker      = `"subject":{"type":"account","id":"mei"},"action":{"name":"execute"}`
		question   = asker + `,"resource":{"type":"route","id":"order"}`
		yes        = `{"decision":true}`
		incomplete = `{"decision":false,"context":{"error"`
	)
	for _, c := range []struct{ path, label, body, want string }{
		{"evaluation", "application/json; charset=utf-8", `{` + question + `}`, "200 " + yes},
		{"evaluation", "application/x-www-form-urlencoded", `{` + question + `}`, "200 " + yes},
		{"evaluation", "text/plain", `{` + question + `}`, "400 "},
		{"evaluations", "application/xml", `{` + question + `}`, "400 "},
		{"evaluation", "application/json", ``, "400 "},
		{"evaluation", "application/json", `{` + asker + `,"resource":{"type":"route"}}`, "400 "},
		{"evaluations", "application/json", `{` + asker + `,"resource":{"type":"route"}}`, "400 "},
		{"evaluations", "application/json", `{` + asker + `,"resource":{"type":"route"},"evaluations":[{"resource":{"id":"order"}},{}]}`, `200 {"evaluations":[` + yes + `,` + incomplete},
		{"evaluations", "application/json", `{` + question + `,"evaluations":[{},{"resource":{"type":"route"}}]}`, `200 {"evaluations":[` + yes + `,` + incomplete},
		{"evaluations", "application/json", `{` + question + `,"evaluations":[{},{"action":{}}]}`, `200 {"evaluations":[` + yes + `,` + incomplete},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/access/v1/"+c.path, strings.NewReader(c.body))
		request.Header = http.Header{"Authorization": {"Bearer " + s.Admin.Client.Token}, "Content-Type": {c.label}}
		response, err := s.Admin.Client.HTTP.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if got := strconv.Itoa(response.StatusCode) + " " + string(body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s as %s\n got %s\nwant %s", c.body, c.label, got, c.want)
		}
	}
}
