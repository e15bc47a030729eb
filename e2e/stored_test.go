package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/internal/platform/restore"
)

// A release that changes the schema adds its own data set with
// `go test ./e2e -run TestStoredData -store v2`. An earlier one is never rewritten.
var storeAs = flag.String("store", "", "first write a data set of this name with the present code")

// dataSet goes with a dump of the database, and says what was in it.
type dataSet struct {
	WrittenAt      time.Time `json:"written_at"`
	EncryptionKeys string    `json:"encryption_keys"`
	WorkerToken    string    `json:"worker_token"`
	Hook           string    `json:"hook"`
	Reads          []read    `json:"reads"`
}

type read struct {
	Operation string              `json:"operation"`
	Token     string              `json:"token"`
	Params    map[string][]string `json:"params"`
	Answer    any                 `json:"answer"`
}

func TestStoredDataOpensWhole(t *testing.T) {
	if *storeAs != "" {
		writeDataSet(t, filepath.Join("testdata", "stored", *storeAs))
	}
	dumps, _ := filepath.Glob("testdata/stored/*.sql")
	if len(dumps) == 0 {
		t.Fatal("there is no data set")
	}
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			var set dataSet
			text, err := os.ReadFile(strings.TrimSuffix(dump, ".sql") + ".json")
			must(t, err)
			must(t, json.Unmarshal(text, &set))
			url := loadDump(t, dump, time.Since(set.WrittenAt))
			s := ambittest.Start(t, func(c *config.Config) {
				c.DatabaseURL = url
				c.EncryptionKeys = set.EncryptionKeys
			})

			specs := map[string]*api.Spec{}
			for _, spec := range api.Catalog() {
				specs[spec.Name] = spec
			}
			for _, stored := range set.Reads {
				_, body := send(t, s.Client(stored.Token), specs[stored.Operation], api.Input{Params: stored.Params})
				expectKept(t, stored.Operation, stored.Answer, parseAnswer(body))
			}
			if filepath.Base(dump) == "v1.sql" {
				expectNothingNewIsPruned(t, s)
			}
			s.SignIn("mei", ambittest.Password)
			for _, service := range internalapi.StoringServices {
				if report, err := auditproof.Verify(t.Context(), s.Admin.Client, service, nil); err != nil || report.ProblemCount > 0 || report.Intact == 0 {
					t.Errorf("the stored events of %s: %+v, %v", service, report, err)
				}
			}
			id, _ := api.WorkerID(set.WorkerToken)
			(&holdings{workerID: id, workerToken: set.WorkerToken}).dialWorker(t, s.Config.NATSURL)
			ambittest.Call(t, s.Client(""), api.Deliver, api.Delivery{Hook: set.Hook, Body: []byte("{}")})
		})
	}
}

func parseAnswer(body []byte) (answer any) {
	if json.Unmarshal(body, &answer) != nil {
		return string(body)
	}
	return answer
}

// moving matches the values that differ from run to run: times, and addresses that hold the port.
var moving = regexp.MustCompile(`^\d{4}-\d\d-\d\dT|^http://127\.0\.0\.1:`)

// expectKept allows a later version to answer more fields, and no fewer or other values.
func expectKept(t *testing.T, path string, stored, got any) {
	t.Helper()
	switch stored := stored.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range stored {
			expectKept(t, path+"."+key, value, object[key])
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(stored) {
			t.Errorf("%s has %d items, and had %d", path, len(list), len(stored))
			return
		}
		for i := range stored {
			expectKept(t, fmt.Sprintf("%s[%d]", path, i), stored[i], list[i])
		}
	default:
		if stored != got && (!moving.MatchString(fmt.Sprint(stored)) || !moving.MatchString(fmt.Sprint(got))) {
			t.Errorf("%s is %v, and was %v", path, got, stored)
		}
	}
}

// loadDump moves every time forward by the data's age, so that nothing has expired on the shelf.
func loadDump(t *testing.T, path string, age time.Duration) string {
	url := ambittest.EmptyDatabase(t)
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	dump, err := os.ReadFile(path)
	must(t, err)
	_, err = conn.Exec(t.Context(), strings.ReplaceAll(string(dump), "{owner}", conn.Config().User)+"; reset all")
	must(t, err)
	// The data stands for the original, and not for a restored backup.
	must(t, restore.Adopt(t.Context(), url))
	rows, _ := conn.Query(t.Context(), `
		select format('update %I.%I set %s', table_schema, table_name, string_agg(format('%I = %1$I + $1::interval', column_name), ', '))
		from information_schema.columns where data_type = 'timestamp with time zone' and table_schema not in ('pg_catalog', 'information_schema')
			and table_name <> 'audit_events' -- To move an event is to edit it, which its transparency log would show.
		group by table_schema, table_name`)
	updates, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	for _, update := range updates {
		_, err := conn.Exec(t.Context(), update, age)
		must(t, err)
	}
	return url
}

func writeDataSet(t *testing.T, path string) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	mei := equip(t, s, s.Add(api.RoleTeamLead, "mei"))
	mei.addHistory(t, s)
	ambittest.Call(t, mei.Client, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "order for 华东五金"}})
	ambittest.Call(t, mei.endpoint, api.CompleteTodo, api.TodoCompletion{TodoLease: api.TodoLease{ID: mei.todoID, LeaseToken: mei.leaseToken}, Result: "done"})
	ambittest.Call(t, s.Admin.Client, api.UpdateSettings, api.SettingsChange{OrganizationName: new("Example Works"), TimeZone: new("Asia/Shanghai")})

	set := dataSet{WrittenAt: time.Now().UTC(), EncryptionKeys: s.Config.EncryptionKeys, WorkerToken: mei.workerToken, Hook: mei.hook}
	record := func(spec *api.Spec, params map[string][]string, tokens ...string) {
		for _, token := range tokens {
			if status, body := send(t, s.Client(token), spec, api.Input{Params: params}); status == http.StatusOK {
				set.Reads = append(set.Reads, read{spec.Name, token, params, parseAnswer(body)})
				return
			}
		}
	}
	// Signing in adds to the audit log and the sign-ins, and the dashboard's days move with the calendar.
	unsteady := regexp.MustCompile(`^(audit\.|changes\.|dashboard|access\.|agent\.)`)
	for _, spec := range api.Catalog() {
		if spec.Method == http.MethodGet && !unsteady.MatchString(spec.Name) {
			params, _ := mei.sample(spec, mei.ID)
			record(spec, params, mei.endpoint.Token, mei.channel.Token, mei.agent.Token, mei.personal.Token, mei.Client.Token, s.Admin.Client.Token)
		}
	}
	record(api.ListAudit.Spec, map[string][]string{"actor": {"mei"}, "limit": {"200"}}, s.Admin.Client.Token)

	dump, err := exec.Command("pg_dump", "--no-owner", "--enable-row-security", "--rows-per-insert=100", s.Config.DatabaseURL).Output()
	must(t, err)
	dump = regexp.MustCompile(`(?m)^(--|\\|SET (default_|\w+_timeout)).*\n|^\n`).ReplaceAll(dump, nil)
	dump = regexp.MustCompile(` TO `+s.SQL().Config().User).ReplaceAll(dump, []byte(" TO {owner}"))
	description, err := json.Marshal(set)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path+".sql", dump, 0o644))
	must(t, os.WriteFile(path+".json", []byte(strings.ReplaceAll(string(description), `{"operation"`, "\n"+`{"operation"`)+"\n"), 0o644))
}
