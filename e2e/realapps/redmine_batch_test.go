//go:build real

package realapps

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// testRedmineBatch sends a file as a German Excel saves it. Redmine's own table must gain exactly its good rows, in order, once.
func (o *office) testRedmineBatch(t *testing.T) {
	soon := daysFromNow(3)
	later := daysFromNow(40)
	past := daysFromNow(-7)
	lines := []string{
		"\ufeffWalk-round of the east wing;;;;",
		";;;;",
		"Subject;Floor;ASSIGNEE;Due;Tracker",
		fmt.Sprintf("Türschließer nachstellen;1;%s;%s;Bug", colleagueName, soon),
		fmt.Sprintf(`"Sign says ""Exit; no return"", replace it";2;%s;%s;`, employeeName, later),
		";;;;",
		fmt.Sprintf("Water the plants;2;%s;next week;Support", employeeName),
		fmt.Sprintf("Salt the ramp;0;%s;%s;Support", colleagueName, past),
		fmt.Sprintf("=茶水间的灯不亮;3;%s;%s;Feature", colleagueName, later),
	}
	file := filepath.Join(t.TempDir(), "east wing.csv")
	must(t, os.WriteFile(file, []byte(strings.Join(lines, "\r\n")), 0o600))
	asEmployee := func(arguments ...string) (string, error) {
		command := o.command(arguments...)
		command.Env = append(command.Env, "AMBIT_TOKEN="+o.employee.Token)
		output, err := command.Output()
		return string(output), err
	}
	kind := issueJob()
	before := o.redmine.records(t, kind)

	_, err := asEmployee("batch", "create", kind.route, file)
	must(t, err)
	id := ambittest.Call(t, o.employee, api.ListBatches, api.BatchListQuery{}).Items[0].ID.String()
	progress, err := asEmployee("batch", "confirm", id, "--yes", "--wait")
	t.Log(progress)
	if err == nil {
		t.Error("two rows were not stored, and the command succeeded")
	}
	if _, err := asEmployee("batch", "create", kind.route, file); err == nil {
		t.Error("the same file was taken again")
	}
	exported, err := asEmployee("batch", "results", id, "-")
	must(t, err)
	results, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	must(t, err)
	var outcomes []string
	numbers := map[string]string{}
	for _, cells := range results[1:] {
		outcomes = append(outcomes, cells[1])
		numbers[cells[0]] = cells[len(cells)-1]
	}
	// Redmine refuses a due date in the past only after the form has been sent.
	if want := []string{"succeeded", "succeeded", "invalid", "outcome_unknown", "succeeded"}; !slices.Equal(outcomes, want) {
		t.Errorf("the results say %q, want %q", outcomes, want)
	}

	issue := func(row, subject, assignee, due, tracker string) record {
		return record{
			"issue": numbers[row], "subject": subject, "assignee": assignee, "due": due, "tracker": tracker,
			"priority": "Normal", "hours": "1.00", "user": employee,
		}
	}
	want := append(slices.Clone(before),
		issue("4", "Türschließer nachstellen", colleagueName, soon, "Bug"),
		issue("5", `Sign says "Exit; no return", replace it`, employeeName, later, "Support"),
		issue("9", "=茶水间的灯不亮", colleagueName, later, "Feature"))
	if got := o.redmine.records(t, kind); !slices.EqualFunc(got, want, maps.Equal) {
		t.Errorf("Redmine gained %q, want %q", got[len(before):], want[len(before):])
	}
}
