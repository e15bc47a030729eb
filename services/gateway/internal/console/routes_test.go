package console_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestEditingALaterVersionsRouteDropsNoFieldOfAStep(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.Exec(`update agentbus.routes set revision = revision + 1, updated_at = now(),
		definition = convert_to(jsonb_set(convert_from(definition, 'UTF8')::jsonb, '{steps,3,only_in}', '"Row 7"')::text, 'UTF8')`)

	page := o.fetch(o.Admin.Client.Token, "/routes/sales-order", nil).body
	contains(t, page, "Out of service", "takes no requests until it is mended", "which this version of Ambit does not know")
	source := html.UnescapeString(regexp.MustCompile(`(?s)<textarea[^>]*>(.*?)</textarea>`).FindStringSubmatch(page)[1])
	saved := o.fetch(o.Admin.Client.Token, "/routes/sales-order", url.Values{"source": {source}})
	equal(t, saved.status, http.StatusBadRequest)
	contains(t, saved.body, "steps/3/only_in is not a field")
	ambittest.Refused(t, api.RouteUnknown, o.mia.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "order 1 for Alder"}})
}
