package peer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/bench/internal/process"
)

const (
	openFGA = "github.com/openfga/openfga/cmd/openfga@v1.23.0"
	spiceDB = "github.com/authzed/spicedb/cmd/spicedb@v1.56.2"
	opa     = "github.com/open-policy-agent/opa@v1.22.4"
)

// OpenFGA starts OpenFGA into e. Its check cache stays off, since that would answer from before a revocation.
func (s Setup) OpenFGA(ctx context.Context, e *Engine) error {
	program, version, err := s.install(ctx, openFGA)
	if err != nil {
		return err
	}
	*e = Engine{Name: "OpenFGA " + version, Address: process.FreeAddress(), Headers: load.Bearer(key), Allowed: `"allowed":true`, Denied: `"allowed":false`}
	database, err := s.Beside.NewDatabase(ctx, "openfga")
	if err != nil {
		return err
	}
	store := []string{"--datastore-engine=postgres", "--datastore-uri=" + database}
	if _, err := process.Run(process.Command(ctx, nil, program, append([]string{"migrate"}, store...)...)); err != nil {
		return err
	}
	err = s.start(ctx, e, "/healthz", program, append([]string{
		"run", "--http-addr=" + e.Address, "--grpc-addr=" + process.FreeAddress(), "--metrics-enabled=false", "--playground-enabled=false",
		"--authn-method=preshared", "--authn-preshared-keys=" + key, "--log-format=json", "--log-level=warn", "--max-tuples-per-write=1000",
		"--datastore-max-open-conns=30", "--datastore-min-open-conns=20", "--datastore-min-idle-conns=10",
	}, store...)...)
	if err != nil {
		return err
	}
	var made struct {
		Store string `json:"id"`
		Model string `json:"authorization_model_id"`
	}
	answer, err := e.post("/stores", `{"name":"benchmark"}`)
	if err := errors.Join(err, json.Unmarshal(answer, &made)); err != nil {
		return err
	}
	base := "/stores/" + made.Store
	answer, err = e.post(base+"/authorization-models", `{"schema_version":"1.1","type_definitions":[{"type":"account"},{"type":"route",
		"relations":{"execute":{"this":{}}},"metadata":{"relations":{"execute":{"directly_related_user_types":[{"type":"account"}]}}}}]}`)
	if err := errors.Join(err, json.Unmarshal(answer, &made)); err != nil {
		return err
	}
	// Naming the model spares OpenFGA a look-up of the latest.
	e.Path = base + "/check"
	e.Question = [3]string{`{"authorization_model_id":"` + made.Model + `","tuple_key":{"user":"account:`, `","relation":"execute","object":"route:`, `"}}`}
	return s.writeGrants(ctx, e, database, base+"/write", `{"writes":{"tuple_keys":[%s]}}`, `{"user":"account:%s","relation":"execute","object":"route:%s"}`)
}

// SpiceDB starts SpiceDB into e, and asks it fully consistently.
func (s Setup) SpiceDB(ctx context.Context, e *Engine) error {
	program, version, err := s.install(ctx, spiceDB)
	if err != nil {
		return err
	}
	*e = Engine{
		Name: "SpiceDB " + version, Address: process.FreeAddress(), Path: "/v1/permissions/check", Headers: load.Bearer(key),
		Question: [3]string{
			`{"consistency":{"fullyConsistent":true},"subject":{"object":{"objectType":"account","objectId":"`,
			`"}},"permission":"execute","resource":{"objectType":"route","objectId":"`, `"}}`,
		},
		Allowed: "PERMISSIONSHIP_HAS_PERMISSION", Denied: "PERMISSIONSHIP_NO_PERMISSION",
	}
	database, err := s.Beside.NewDatabase(ctx, "spicedb")
	if err != nil {
		return err
	}
	store := []string{"--datastore-engine=postgres", "--datastore-conn-uri=" + database, "--skip-release-check", "--log-level=warn"}
	if _, err := process.Run(process.Command(ctx, nil, program, append([]string{"datastore", "migrate", "head"}, store...)...)); err != nil {
		return err
	}
	err = s.start(ctx, e, "/healthz", program, append([]string{
		"serve", "--http-enabled", "--http-addr=" + e.Address, "--grpc-addr=" + process.FreeAddress(), "--grpc-preshared-key=" + key,
		"--metrics-enabled=false", "--telemetry-endpoint=",
	}, store...)...)
	if err != nil {
		return err
	}
	if _, err := e.post("/v1/schema/write", `{"schema":"definition account {}\ndefinition route {\n relation execute: account\n}"}`); err != nil {
		return err
	}
	return s.writeGrants(ctx, e, database, "/v1/relationships/write", `{"updates":[%s]}`, `{"operation":"OPERATION_CREATE","relationship":{
		"subject":{"object":{"objectType":"account","objectId":"%s"}},"relation":"execute","resource":{"objectType":"route","objectId":"%s"}}}`)
}

// OPA starts OPA into e, with the grants in memory as objects, which it looks up in constant time.
// It authenticates nobody.
func (s Setup) OPA(ctx context.Context, e *Engine) error {
	program, version, err := s.install(ctx, opa)
	if err != nil {
		return err
	}
	*e = Engine{
		Name: "OPA " + version, Address: process.FreeAddress(), Path: "/v1/data/routes/allow",
		Question: [3]string{`{"input":{"account":"`, `","route":"`, `"}}`}, Allowed: `"result":true`, Denied: `"result":false`,
	}
	grants := map[string]map[string]bool{}
	for n := range s.Employees {
		held := map[string]bool{}
		for i := range deployment.GrantsEach {
			held[deployment.RouteKey(deployment.HeldRoute(n, i))] = true
		}
		grants[deployment.EmployeeID(n).String()] = held
	}
	const policy = "package routes\n\ndefault allow := false\n\nallow if data.grants[input.account][input.route]\n"
	dataFile := filepath.Join(s.Beside.Dir, "grants.json")
	policyFile := filepath.Join(s.Beside.Dir, "routes.rego")
	data, err := json.Marshal(map[string]any{"grants": grants})
	if err := errors.Join(err, os.WriteFile(dataFile, data, 0o600), os.WriteFile(policyFile, []byte(policy), 0o600)); err != nil {
		return err
	}
	return s.start(ctx, e, "/health", program, "run", "--server", "--addr="+e.Address, "--skip-version-check", "--log-level=error",
		"--optimize-store-for-read-speed", dataFile, policyFile)
}

// analyze gives a peer's planner the statistics that Ambit's has.
func analyze(ctx context.Context, database string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return fmt.Errorf("reach a peer's database: %w", err)
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "vacuum analyze")
	return err
}
