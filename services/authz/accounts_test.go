package authz_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

func TestNamesThatLookAlikeAreTheSame(t *testing.T) {
	s := ambittest.Start(t)
	ambittest.Call(t, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: "Zoë", Password: "x", Role: api.RoleUser, ERPAccount: "Straße01"})
	for _, username := range []string{"ZOË", " zoë ", "Zoe\u0308", "Ｚｏë", "zo\u200bë"} {
		refusal := ambittest.Refused(t, api.Conflict, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: username, Password: "x", Role: api.RoleUser})
		if refusal.Field != "username" {
			t.Errorf("%q: refused for %q", username, refusal.Field)
		}
		if got := s.SignIn(username, "x").Username; got != "Zoë" {
			t.Errorf("%q signed in as %q", username, got)
		}
	}
	other := s.Employee("other")
	for _, erp := range []string{"STRASSE01", " straße０１"} {
		ambittest.Refused(t, api.Conflict, s.Admin.Client, api.UpdateAccount, api.AccountChange{ID: other.ID, ERPAccount: &erp})
	}
	for _, username := range []string{"  ", "two\nlines", other.ID.String()} {
		ambittest.Refused(t, api.InvalidRequest, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: username, Password: "x", Role: api.RoleUser})
	}
}

func TestOneAdministratorAlwaysRemains(t *testing.T) {
	s := ambittest.Start(t)
	ambittest.Refused(t, api.LastAdmin, s.Admin.Client, api.UpdateAccount, api.AccountChange{ID: s.Admin.ID, Active: new(false)})
	s.AddReplica(api.Authz)

	survivor := s.Admin
	for round := range 6 {
		s.Admin = survivor
		pair := [2]*ambittest.Person{survivor, s.Add(api.RoleAdmin, fmt.Sprint("admin", round))}
		ambittest.Refused(t, api.Forbidden, survivor.Client, api.UpdateAccount, api.AccountChange{ID: survivor.ID, Role: new(api.RoleUser)})
		var results [2]error
		var both sync.WaitGroup
		for i := range pair {
			change := api.AccountChange{ID: pair[1-i].ID, Active: new(false)}
			if round%2 == 0 {
				change = api.AccountChange{ID: pair[1-i].ID, Role: new(api.RoleUser)}
			}
			both.Go(func() { _, results[i] = client.Call(t.Context(), pair[i].Client, api.UpdateAccount, change) })
		}
		both.Wait()
		if (results[0] == nil) == (results[1] == nil) || errors.Is(errors.Join(results[:]...), api.Unavailable) {
			t.Fatalf("round %d: want exactly one to win, got %v", round, results)
		}
		if results[1] == nil {
			survivor = pair[1]
		}
	}
}

func TestDeactivationAndPromotionEndTokensForGood(t *testing.T) {
	s := ambittest.Start(t)
	for name, steps := range map[string][2]api.AccountChange{
		"deactivated": {{Active: new(false)}, {Active: new(true)}},
		"promoted":    {{Role: new(api.RoleAdmin)}, {Role: new(api.RoleUser)}},
	} {
		person := s.Employee(name)
		token := s.PersonalToken(person, api.TaskRead)
		for _, change := range steps {
			change.ID = person.ID
			ambittest.Call(t, s.Admin.Client, api.UpdateAccount, change)
			ambittest.Refused(t, api.Unauthenticated, token, api.GetMe, api.Empty{})
			ambittest.Refused(t, api.Unauthenticated, person.Client, api.GetMe, api.Empty{})
		}
		s.SignIn(name, ambittest.Password)
	}
	if got := len(s.Events(audit.AccountUpdated)); got != 4 {
		t.Errorf("%d account.updated events, want 4", got)
	}
}

func TestListsPageNewestFirst(t *testing.T) {
	s := ambittest.Start(t)
	for i := range 4 {
		s.Employee(fmt.Sprint("person", i))
	}
	var got []string
	for account, err := range client.All(t.Context(), s.Admin.Client, api.ListAccounts, api.AccountQuery{Page: api.Page{Limit: 2}}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, account.Username)
	}
	if want := "[person3 person2 person1 person0 admin]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if found := ambittest.Call(t, s.Admin.Client, api.ListAccounts, api.AccountQuery{Search: "SON2"}); len(found.Items) != 1 {
		t.Errorf("search found %v", found.Items)
	}
}
