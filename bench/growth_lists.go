package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/client"
)

// employeeWithTasks returns a new employee who has made this many tasks.
func (g *grower) employeeWithTasks(n int) (int, error) {
	employee := g.hire()
	err := g.order(employee, deployment.Order(0))(0)
	if err == nil {
		err = g.d.Clone(g.ctx, deployment.Copies{
			Table: "agentbus.tasks", Of: "assignee_id = " + deployment.EmployeeSQL(fmt.Sprint(employee)), Count: n - 1,
			Sealed: map[string]string{"sealed_request": "request", "sealed_plan": "plan"},
		})
	}
	_, analyzeErr := g.d.DB.Exec(g.ctx, "analyze agentbus.tasks")
	return employee, errors.Join(err, analyzeErr)
}

func (g *grower) page(n int) (timedCall, error) {
	employee, err := g.employeeWithTasks(n)
	return func(int) error {
		page, err := client.Call(g.ctx, g.d.Employee(employee), api.ListTasks, api.TaskQuery{Page: api.Page{Limit: n}})
		if err != nil {
			return err
		}
		return wantItems(len(page.Items), n)
	}, err
}

func (g *grower) dashboardExport(n int) (timedCall, error) {
	employee, err := g.employeeWithTasks(n)
	lead := g.hire()
	return export(g, g.d.Employee(lead), api.ExportDashboard, api.DashboardFilter{Employee: deployment.EmployeeName(employee)}, n),
		errors.Join(err, do(g, g.d.Admin, api.UpdateAccount, api.AccountChange{ID: deployment.EmployeeID(lead), Role: new(api.RoleTeamLead)}))
}

func (g *grower) auditExport(n int) (timedCall, error) {
	employee := g.hire()
	err := g.d.Clone(g.ctx, deployment.Copies{
		Table: "agentbus.audit_events", Of: "type = 'task.created'", Count: n,
		Set: map[string]string{"time": "c.at", "actor": deployment.EmployeeSQL(fmt.Sprint(employee))},
	})
	_, analyzeErr := g.d.DB.Exec(g.ctx, "analyze agentbus.audit_events")
	return export(g, g.d.Admin, api.ExportAudit, api.AuditQuery{Actor: deployment.EmployeeName(employee)}, n), errors.Join(err, analyzeErr)
}

func export[In any](g *grower, c *client.Client, op api.Op[In, api.File], in In, rows int) timedCall {
	return func(int) error {
		file, err := client.Call(g.ctx, c, op, in)
		if err != nil {
			return err
		}
		return wantItems(strings.Count(string(file.Body), "\n")-1, rows)
	}
}
