package deployment

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/client"
)

// Each employee holds every second route, so that half of all random questions are denied.
const (
	Routes     = 40
	GrantsEach = Routes / 2
)

// RouteKey names route r.
func RouteKey(r int) string { return fmt.Sprintf("route-%d", r) }

// Holds reports whether employee n holds route r.
func Holds(n, r int) bool { return (n+r)%2 == 0 }

// HeldRoute is the i-th route that employee n holds.
func HeldRoute(n, i int) int { return 2*i + n%2 }

// Order is a request that matches route r.
func Order(r int) string { return fmt.Sprintf("order 12 for Northwind by form %d", r) }

// EmployeeID is the account id of employee n.
func EmployeeID(n int) uuid.UUID {
	return uuid.MustParse(fmt.Sprintf("00000000-0001-7000-8000-%012d", n))
}

// EmployeeSQL is EmployeeID of an SQL expression.
func EmployeeSQL(n string) string {
	return `('00000000-0001-7000-8000-' || lpad((` + n + `)::text, 12, '0'))::uuid`
}

// EmployeeName is the username and the ERP account of employee n.
func EmployeeName(n int) string { return fmt.Sprintf("employee-%d", n) }

// Employee returns a client with a sign-in of employee n.
func (d *Deployment) Employee(n int) *client.Client {
	return d.Client(d.tokenPrefix() + EmployeeID(n).String())
}

func (d *Deployment) tokenPrefix() string {
	return api.Session.TokenPrefix() + d.Admin.Token[len(d.Admin.Token)-16:]
}

// Playbook is the definition of route r.
func Playbook(r int) api.RouteDefinition {
	return api.RouteDefinition{
		Title: fmt.Sprintf("Create a sales order, form %d", r), Kind: api.RoutePlaybook, Origins: []string{"https://erp.example.com"},
		Match:  []string{fmt.Sprintf(`^order (?P<quantity>\d+) for (?P<customer>.+) by form %d$`, r)},
		Params: []api.Param{{Name: "quantity", Pattern: `\d+`}, {Name: "customer"}},
		Steps: []api.Step{
			{Do: api.StepNavigate, URL: "https://erp.example.com/sales/new"},
			{Do: api.StepType, Role: "textbox", Name: "Buyer", Text: "{{customer}}", Repeatable: true},
			{Do: api.StepType, Role: "textbox", Name: "Units", Text: "{{quantity}}", Repeatable: true},
			{Do: api.StepClick, Role: "button", Name: "Book"},
			{Do: api.StepRead, Selector: "#reference", As: "reference"},
		},
	}
}

// Hire saves the routes and adds this many employees, each signed in and with GrantsEach grants.
// The employees are copies of the administrator's rows, since hashing their passwords would take minutes.
func (d *Deployment) Hire(ctx context.Context, count int) error {
	err := load.Each(ctx, Routes, 1, func(r int) error {
		_, err := client.Call(ctx, d.Admin, api.SaveRoute, api.RouteChange{Key: RouteKey(r), RouteDefinition: Playbook(r)})
		return err
	})
	if err != nil {
		return err
	}
	id := EmployeeSQL("c.n")
	name := `'employee-' || c.n`
	err = d.Clone(ctx, Copies{Table: "authz.accounts", Of: "t.username = 'admin'", Count: count, Set: map[string]string{
		"id": id, "role": "'user'", "username": name, "username_key": name, "erp_account": name, "erp_key": name,
		"display_name": `'Employee ' || c.n`, "display_key": `'employee ' || c.n`,
	}}, Copies{Table: "authz.credentials", Of: "not t.personal", Count: count, Set: map[string]string{
		"account_id": id, "hash": fmt.Sprintf(`sha256(convert_to('%s' || %s, 'UTF8'))`, d.tokenPrefix(), id),
	}})
	if err != nil {
		return err
	}
	_, err = d.DB.Exec(ctx, `insert into authz.route_grants (id, organization_id, account_id, key)
		select gen_random_uuid(), $3, `+EmployeeSQL("n")+`, 'route-' || 2 * i + n % 2
		from generate_series(0, $1::int - 1) n, generate_series(0, $2::int - 1) i`, count, GrantsEach, organization)
	if err != nil {
		return err
	}
	_, err = d.DB.Exec(ctx, `vacuum analyze authz.accounts, authz.account_suffixes, authz.credentials, authz.route_grants`)
	return err
}
