package tasks

import (
	"context"
	"fmt"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
)

// checkTables refuses tables that could not be shown whole, as rows of cells by heading.
func checkTables(tables map[string]api.Table) error {
	if len(tables) == 0 {
		return nil
	}
	size := 0
	for name, table := range tables {
		if len(slices.Compact(slices.Sorted(slices.Values(table.Columns)))) != len(table.Columns) {
			return api.Invalid("tables", "the headings of a table must differ")
		}
		// Each row repeats the headings when it is shown, so the size is worked out before any is built.
		headings, err := api.Marshal(table.Columns)
		if err != nil {
			return err
		}
		cells, err := api.Marshal(table.Rows)
		if err != nil {
			return err
		}
		size += len(name) + len(headings)*(1+len(table.Rows)) + len(cells)
		if slices.ContainsFunc(table.Rows, func(row []string) bool { return len(row) != len(table.Columns) }) {
			return api.Invalid("tables", "each row must have a cell for each column")
		}
	}
	if size > api.MaxTaskTablesBytes {
		return api.TooLarge.Errorf("the tables are above %d KiB; download the site's own export instead", api.MaxTaskTablesBytes>>10)
	}
	return nil
}

// shownTables are tables as a task shows them. They are stored so too, because a page of tasks is measured by what is stored.
type shownTables struct {
	Rows    map[string][]map[string]string `json:"tables,omitempty"`
	Columns map[string][]string            `json:"table_columns,omitempty"`
}

func showTables(tables map[string]api.Table) shownTables {
	if len(tables) == 0 {
		return shownTables{}
	}
	shown := shownTables{Rows: map[string][]map[string]string{}, Columns: map[string][]string{}}
	for name, table := range tables {
		rows := make([]map[string]string, len(table.Rows))
		for i, cells := range table.Rows {
			rows[i] = make(map[string]string, len(cells))
			for column, heading := range table.Columns {
				rows[i][heading] = cells[column]
			}
		}
		shown.Rows[name] = rows
		shown.Columns[name] = table.Columns
	}
	return shown
}

func (s *Service) readTable(ctx context.Context, caller *auth.Caller, in *api.TaskTableRef) (*internalapi.TableExport, error) {
	row, err := s.readTask(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	shown, err := s.view(row)
	if err != nil {
		return nil, err
	}
	table, found := shown.Table(in.Table)
	if !found {
		return nil, api.NotFound.Errorf("task %d has read no table of that name", row.Number)
	}
	return &internalapi.TableExport{Table: table, FileName: fmt.Sprintf("task-%d-%s", row.Number, in.Table)}, nil
}
