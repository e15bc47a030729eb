package agentbus_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAStepThatWouldNotRunAsWrittenIsNotSaved(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for step, field := range map[string]string{
		`{"do": "click", "name": "Delete", "only_in": "Row 7"}`: "steps[0].only_in",
		`{"do": "click", "name": "Delete", "exact": true}`:      "steps[0].exact",
		`{"do": "teleport"}`:                               "steps[0].do",
		`{"do": "type", "name": "Note", "text": null}`:     "steps[0].text",
		`{"do": "check", "name": "Paid", "checked": null}`: "steps[0].checked",
	} {
		body := `{"title": "Odd", "kind": "playbook", "origins": ["https://erp.example.com"], "steps": [` + step + `]}`
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, o.URL+"/v1/routes/odd", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+o.Admin.Client.Token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if problem := api.DecodeError(answer); problem == nil || problem.Field != field {
			t.Errorf("%s: got %s, want a refusal of %s", step, answer, field)
		}
	}
	ambittest.Refused(t, api.NotFound, o.Admin.Client, api.GetRoute, api.ByRouteKey{Key: "odd"})
}
