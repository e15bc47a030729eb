package clientcmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) dashboardCommand() *cobra.Command {
	var filter api.DashboardFilter
	cmd := command.New("dashboard", "Report on all employees' tasks, as a team lead", func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.GetDashboard, api.DashboardQuery{DashboardFilter: filter}, a.printDashboard)
	})
	cmd.AddCommand(command.New("export", "Print the report's tasks as CSV", func(ctx context.Context, _ []string) error {
		return download(ctx, a, api.ExportDashboard, filter, a.Out)
	}))
	flags := cmd.PersistentFlags()
	flags.StringVar(&filter.From, "from", "", "the first day, as YYYY-MM-DD")
	flags.StringVar(&filter.To, "to", "", "the last day, as YYYY-MM-DD")
	flags.StringVar(&filter.TimeZone, "time-zone", "", "an IANA name, in place of the organization's")
	flags.StringVar(&filter.Employee, "employee", "", "one employee's username")
	flags.StringVar(&filter.Route, "route", "", "one task type")
	flags.StringVar(&filter.Status, "status", "", "in_progress, succeeded, failed or cancelled")
	flags.StringVar(&filter.Language, "language", "", "en or zh-CN")
	return cmd
}

func (a *app) printDashboard(board *api.Dashboard) {
	row := func(name string, c api.DashboardCounts) []string {
		return append([]string{name}, strings.Fields(fmt.Sprint(c.Total, c.InProgress, c.Succeeded, c.Failed, c.Cancelled))...)
	}
	rows := [][]string{{board.From + " to " + board.To, "TOTAL", "IN PROGRESS", "SUCCEEDED", "FAILED", "CANCELLED"}, row("All", board.Summary), {""}}
	for _, kind := range board.ByType {
		rows = append(rows, row(kind.TaskType, kind.DashboardCounts))
	}
	rows = append(rows, []string{""})
	for _, employee := range board.ByEmployee {
		rows = append(rows, row(employee.Employee, employee.DashboardCounts))
	}
	a.Align(rows)
	a.Say("")
	a.Say("Stuck now: %d", board.Stuck.Count)
	command.Table[api.DashboardStuckItem]{Header: "NUMBER,EMPLOYEE,SINCE,WHY", Row: func(item api.DashboardStuckItem) []string {
		return []string{strconv.FormatInt(item.Number, 10), item.Employee, when(item.Since), item.Explanation}
	}}.Print(a.App, board.Stuck.Longest)
}
