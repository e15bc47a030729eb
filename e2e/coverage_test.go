package e2e

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// sharedPaths begin the routes whose parameter is not the id of an employee's own object.
var sharedPaths = []string{
	// These belong to the organization.
	"/v1/accounts/{", "/v1/routes/{", "/v1/apps/{", "/v1/retention/{", "/v1/suggested-rules/{",
	// The parameter is itself the credential.
	"/hooks/{",
	// Each caller names its own sessions, so a name cannot be another's.
	"/v1/browser-sessions/{",
}

// The walk can only show that strangers miss what exists. These checks fail when a new kind of object is left out of it.
func TestTheCrossOwnerWalkLeavesNothingOut(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	owner.addHistory(t, s)

	t.Run("every route with an id is known", func(t *testing.T) {
		for _, spec := range httpOperations() {
			_, owned := owner.owned(spec.Path)
			shared := slices.ContainsFunc(sharedPaths, func(prefix string) bool { return strings.HasPrefix(spec.Path, prefix) })
			if strings.Contains(spec.Path, "{") && !owned && !shared {
				t.Errorf("%s: add its object to holdings.owned, or say in sharedPaths why nobody owns it", spec.Path)
			}
		}
	})

	t.Run("every table with an owner has a row", func(t *testing.T) {
		rows, _ := s.SQL().Query(t.Context(), "select polrelid::regclass::text from pg_policy where polname = 'owned'")
		tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(t, err)
		if len(tables) == 0 {
			t.Fatal("no table has an owner")
		}
		for _, table := range tables {
			// These hold work for a background sweep, which deletes each row at once. No operation returns one.
			if table == "agentbus.task_changes" || table == "agentbus.ended_runs" {
				continue
			}
			if !ambittest.Value[bool](s, "select exists (select from "+table+")") {
				t.Errorf("%s is empty: have equip or addHistory give the owner such an object", table)
			}
		}
	})

	t.Run("the owner finds what strangers must not", func(t *testing.T) {
		for _, spec := range httpOperations() {
			if _, owned := owner.owned(spec.Path); !owned || spec.Method != http.MethodGet {
				continue
			}
			c := owner.Client
			if spec.Callers == api.ChannelToken {
				c = owner.channel
			}
			params, _ := owner.sample(spec, owner.ID)
			if status, answer := send(t, c, spec, api.Input{Params: params}); status == http.StatusNotFound {
				t.Errorf("%s does not find the owner's own object: %s", spec.Name, answer)
			}
		}
		for _, content := range []string{"order for ", "receipt of ", "picture of ", "file of ", "table of "} {
			if !bytes.Contains(everythingOf(t, owner), []byte(content+owner.private)) {
				t.Errorf("the owner is not shown %q", content+owner.private)
			}
		}
	})
}
