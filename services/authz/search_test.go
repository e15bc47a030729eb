package authz_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/names"
)

func usernames(t *testing.T, s *ambittest.Stack, query api.AccountQuery) (found []string) {
	t.Helper()
	for account, err := range client.All(t.Context(), s.Admin.Client, api.ListAccounts, query) {
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, account.Username)
	}
	return found
}

func TestASearchFindsExactlyTheAccountsWhoseNamesContainIt(t *testing.T) {
	s := ambittest.Start(t)
	person := s.Employee("person")
	check := func(t rapid.TB, search string, found []string, own ...string) {
		want := slices.ContainsFunc(own, func(name string) bool { return strings.Contains(names.Fold(name), names.Fold(search)) })
		if slices.Contains(found, "person") != want {
			t.Fatalf("a search for %q among %q found %q", search, own, found)
		}
	}
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAéÉß %_\\王")), 0, 30, -1)
	former := ""
	rapid.Check(t, func(r *rapid.T) {
		name := text.Draw(r, "name")
		erp := text.Draw(r, "ERP account")
		ambittest.Call(t, s.Admin.Client, api.UpdateAccount, api.AccountChange{ID: person.ID, DisplayName: &name, ERPAccount: &erp})
		letters := []rune(name)
		part := string(letters[rapid.IntRange(0, len(letters)).Draw(r, "start"):])
		for _, search := range []string{part, strings.ToUpper(part), part + "é", erp, former} {
			check(r, search, usernames(t, s, api.AccountQuery{Search: search}), "person", name, erp)
		}
		former = name
	})
}

func TestASearchWithManyMatchesMissesNone(t *testing.T) {
	s := ambittest.Start(t)
	s.Exec(`insert into authz.accounts (id, username, username_key, display_name, role, erp_account, erp_key, password_hash)
		select gen_random_uuid(), 'clerk' || n, 'clerk' || n, '', 'user', '', '', '' from generate_series(1, 600) n`)
	for search, want := range map[string]int{"LERK": 600, "rk1": 111, "rk600": 1, "clerks": 0} {
		if got := len(usernames(t, s, api.AccountQuery{Search: search})); got != want {
			t.Errorf("%s: found %d, want %d", search, got, want)
		}
	}
}

func TestAccountsAreListedByTheirIDs(t *testing.T) {
	s := ambittest.Start(t)
	ids := s.Employee("mia").ID.String() + ", " + api.NewID().String() + "," + s.Admin.ID.String()
	s.Employee("noah")
	if found := usernames(t, s, api.AccountQuery{IDs: ids}); !slices.Equal(found, []string{"mia", "admin"}) {
		t.Errorf("found %q", found)
	}
	for _, bad := range []string{"mia", ids + ",", strings.Repeat(ids+",", api.MaxPageSize/3) + ids} {
		ambittest.Refused(t, api.InvalidRequest, s.Admin.Client, api.ListAccounts, api.AccountQuery{IDs: bad})
	}
}
