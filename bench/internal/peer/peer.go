// Package peer runs the authorization engines that Ambit is measured beside, each
// with the grants of Ambit's employees. They listen on loopback, report to nobody,
// and log no requests, which Ambit does not either.
package peer

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/bench/internal/process"
)

// key authenticates calls to the peers.
const key = "benchmark"

// Engine answers whether an employee holds a route.
type Engine struct {
	Name, Address string
	Processes     process.Group
	// Path and Headers are the request's. Its body is Question's three parts, around the employee's id and the route's key.
	Path, Headers string
	Question      [3]string
	// Allowed and Denied are in the answer.
	Allowed, Denied string
}

// Setup is what a peer is started with.
type Setup struct {
	// Tools is the folder that the peers are installed in.
	Tools string
	// Beside lends its PostgreSQL and its folder.
	Beside    *deployment.Deployment
	Employees int
}

// install builds a pinned program unless it is there already, and returns its path and version.
func (s Setup) install(ctx context.Context, pinned string) (program, version string, err error) {
	source, version, _ := strings.Cut(pinned, "@")
	dir := filepath.Join(s.Tools, path.Base(pinned))
	program = filepath.Join(dir, path.Base(source))
	if _, err := os.Stat(program); err == nil {
		return program, version, nil
	}
	fmt.Fprintln(os.Stderr, "Installing", pinned)
	command := exec.CommandContext(ctx, "go", "install", pinned) //nolint:gosec // A constant of this package.
	command.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
	_, err = process.Run(command)
	return program, version, err
}

func (s Setup) start(ctx context.Context, e *Engine, health, program string, arguments ...string) error {
	server, err := process.Start(ctx, s.Beside.Dir, process.Command(ctx, nil, program, arguments...), process.Answers(e.Address, health))
	if err == nil {
		e.Processes = process.Group{server}
	}
	return err
}

// post returns the answer to a call that sets the engine up.
func (e *Engine) post(path, body string) ([]byte, error) {
	conn, err := load.Dial(e.Address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	status, answer, err := conn.Post(path, e.Headers, []byte(body))
	if err == nil && status >= 300 {
		err = fmt.Errorf("%s answered %d to %s: %.400s", e.Name, status, path, answer)
	}
	return answer, err
}

// writeGrants posts the grants a thousand at a time. item takes an employee's id and a route's key, and body the items.
func (s Setup) writeGrants(ctx context.Context, e *Engine, database, path, body, item string) error {
	const employeesPerCall = 1000 / deployment.GrantsEach
	err := load.Each(ctx, (s.Employees+employeesPerCall-1)/employeesPerCall, 1, func(call int) error {
		// With a plan that was made for an empty table, each write reads all the earlier ones.
		if bits.OnesCount(uint(call)) == 1 {
			if err := analyze(ctx, database); err != nil {
				return err
			}
		}
		var items []string
		for n := call * employeesPerCall; n < min((call+1)*employeesPerCall, s.Employees); n++ {
			for i := range deployment.GrantsEach {
				items = append(items, fmt.Sprintf(item, deployment.EmployeeID(n), deployment.RouteKey(deployment.HeldRoute(n, i))))
			}
		}
		_, err := e.post(path, fmt.Sprintf(body, strings.Join(items, ",")))
		return err
	})
	return errors.Join(err, analyze(ctx, database))
}
