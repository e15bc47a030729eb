package authz_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestATokenHoldsNoConsentAndNoMoreThanItsAccount(t *testing.T) {
	s := ambittest.Start(t)
	lead := s.Add(api.RoleTeamLead, "lead")
	for _, permissions := range [][]api.Permission{
		{api.TaskConfirm}, {api.ApprovalResolve}, {api.BrowserGrantWrite}, {api.WorkerManage}, {api.AccountManage},
		{api.BrowserActionRequest, api.EndpointWrite}, {api.TaskWrite, api.BrowserActionRequest},
	} {
		ambittest.Refused(t, api.Forbidden, lead.Client, api.CreateToken, api.NewToken{Name: "x", Permissions: permissions})
	}
	ambittest.Refused(t, api.InvalidRequest, lead.Client, api.CreateToken, api.NewToken{Name: "x", Permissions: []api.Permission{"task.reed"}})
	ambittest.Refused(t, api.InvalidRequest, lead.Client, api.CreateToken, api.NewToken{
		Name: "x", Permissions: []api.Permission{api.TaskRead}, ExpiresAt: time.Now().Add(-time.Minute),
	})

	token := s.PersonalToken(lead, api.DashboardRead, api.TaskRead)
	ambittest.Refused(t, api.Forbidden, token, api.CreateToken, api.NewToken{Name: "x", Permissions: []api.Permission{api.TaskRead}})
	ambittest.Call(t, s.Admin.Client, api.UpdateAccount, api.AccountChange{ID: lead.ID, Role: new(api.RoleUser)})
	if got := ambittest.Call(t, token, api.GetMe, api.Empty{}).Permissions; !slices.Equal(got, []api.Permission{api.TaskRead}) {
		t.Errorf("after the demotion the token holds %v", got)
	}
}

func TestOnlyItsOwnerSeesOrRevokesAToken(t *testing.T) {
	s := ambittest.Start(t)
	mei := s.Employee("mei")
	bo := s.Employee("bo")
	minted := ambittest.Call(t, mei.Client, api.CreateToken, api.NewToken{Name: "x", Permissions: []api.Permission{api.TaskRead}})
	if lifetime := minted.ExpiresAt.Sub(minted.CreatedAt); lifetime != api.DefaultTokenLifetime {
		t.Errorf("it lasts %v", lifetime)
	}
	if listed := ambittest.Call(t, bo.Client, api.ListTokens, api.Page{}); len(listed.Items) != 0 {
		t.Errorf("bo sees %v", listed.Items)
	}
	ambittest.Refused(t, api.NotFound, bo.Client, api.RevokeToken, api.ByID{ID: minted.ID})
	ambittest.Call(t, s.Client(minted.Token), api.GetMe, api.Empty{})
	ambittest.Call(t, mei.Client, api.RevokeToken, api.ByID{ID: minted.ID})
	ambittest.Refused(t, api.Unauthenticated, s.Client(minted.Token), api.GetMe, api.Empty{})
}
