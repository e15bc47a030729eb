package console

import (
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// previewRows is how many rows of a table a task's page shows. Its export has all.
const previewRows = 50

// tableView is the beginning of a table that a task has read.
type tableView struct {
	api.Table
	Name  string
	Total int
}

// TablePreviews returns the task's tables, by name.
func (t *taskView) TablePreviews() []tableView {
	var previews []tableView
	for _, name := range slices.Sorted(maps.Keys(t.TableColumns)) {
		table, _ := t.Table(name)
		total := len(table.Rows)
		table.Rows = table.Rows[:min(total, previewRows)]
		previews = append(previews, tableView{Table: table, Name: name, Total: total})
	}
	return previews
}
