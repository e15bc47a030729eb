//go:build real

package realapps

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// redmineFileLimit is the largest attachment that Redmine takes by default.
const redmineFileLimit = 5 << 20

var (
	attachJob = &jobKind{
		route: "attach",
		recordsSQL: `select cast(a.container_id as text) as issue, a.filename, cast(a.filesize as text) as size, a.digest, u.login as user
			from attachments a left join users u on u.id = a.author_id where a.container_id is not null order by a.id`,
	}
	openIssuesSQL = `select cast(i.id as text) as '#', t.name as Tracker, s.name as Status, i.subject as Subject
		from issues i join trackers t on t.id = i.tracker_id join issue_statuses s on s.id = i.status_id
		where not s.is_closed order by i.id desc`
	exportJob = &jobKind{route: "export", recordsSQL: openIssuesSQL}
	listJob   = &jobKind{route: "list", recordsSQL: openIssuesSQL}
)

func (o *office) testRedmineFiles(t *testing.T) {
	for _, kind := range []*jobKind{attachJob, exportJob, listJob} {
		o.applyRoute(t, kind.route, o.redmine.example(t, kind.route))
		run(t, o.asAdmin("account", "grant", employee, kind.route))
	}
	for _, subject := range append([]string{"=SUM(A1:A9)", "00123"}, issueSubjects...) {
		var created object
		postAsAdmin(t, o.redmine.origin+"/issues.json", object{"issue": object{"project_id": "facilities", "subject": subject}}, &created)
	}
	t.Run("attachment", o.testAttachment)
	t.Run("export", o.testExport)
	t.Run("table", o.testIssueTable)
}

func (o *office) testAttachment(t *testing.T) {
	attach := func(name string, size int) (job, []byte) {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		file := ambittest.Call(t, o.employee, api.UploadFile, api.NewFile{Name: name, Body: content})
		return o.runJob(t, o.redmine, attachJob, map[string]string{"issue": seededIssue, "attachment": file.ID.String()}), content
	}
	for name, size := range map[string]int{"Prüfbericht 电梯 (2).pdf": 40_000, "scan.tiff": redmineFileLimit} {
		j, content := attach(name, size)
		digest := sha256.Sum256(content)
		want := []record{{"issue": seededIssue, "filename": name, "size": strconv.Itoa(size), "digest": hex.EncodeToString(digest[:]), "user": employee}}
		if diff := cmp.Diff(want, j.added(t)); diff != "" || j.Status != api.TaskSucceeded {
			t.Errorf("%s:\n%s", j, diff)
		}
		t.Logf("%d bytes took %.2f s", size, j.took().Seconds())
	}
	// The page only warns of this one, and would then save the issue without it.
	j, _ := attach("video.mp4", api.MaxStoredFileBytes)
	if j.Status != api.TaskFailed || !strings.Contains(j.Error, "maximum allowed file size") || len(j.added(t)) > 0 {
		t.Errorf("%s; want a failure in Redmine's own words", j)
	}
}

func (o *office) testExport(t *testing.T) {
	j := o.runJob(t, o.redmine, exportJob, nil)
	if j.Status != api.TaskSucceeded || len(j.Files) != 1 || j.Files[0].Name != "issues.csv" {
		t.Fatalf("%s, with the files %v", j, j.Files)
	}
	saved := filepath.Join(t.TempDir(), "issues.csv")
	save := o.command("task", "file", j.ID.String(), "issues", saved)
	save.Env = append(save.Env, "AMBIT_TOKEN="+o.employee.Token)
	run(t, save)
	content, err := os.ReadFile(saved)
	must(t, err)
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff")))).ReadAll()
	must(t, err)
	compareIssues(t, j.after, api.Table{Columns: lines[0], Rows: lines[1:]})
}

func (o *office) testIssueTable(t *testing.T) {
	const perPage = 100
	j := o.runJob(t, o.redmine, listJob, nil)
	table, _ := j.Table("issues")
	if want := []string{"#", "Tracker", "Status", "Priority", "Subject", "Assignee", "Updated"}; j.Status != api.TaskSucceeded || !slices.Equal(table.Columns, want) {
		t.Fatalf("%s, with the columns %q", j, table.Columns)
	}
	compareIssues(t, j.after[:min(len(j.after), perPage)], table)
}

// compareIssues checks a table against the database, in the columns that the records have.
func compareIssues(t *testing.T, want []record, table api.Table) {
	t.Helper()
	var got []record
	for _, row := range table.Rows {
		issue := record{}
		for i, heading := range table.Columns {
			if _, known := want[0][heading]; known {
				issue[heading] = row[i]
			}
		}
		got = append(got, issue)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
