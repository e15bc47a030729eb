package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/load"
	"github.com/ambitworks/ambit/bench/internal/peer"
	"github.com/ambitworks/ambit/client"
)

const fullStaff = 10_000

func (b *bench) evaluate(ctx context.Context, ambit *deployment.Deployment) error {
	employees := b.scaled(fullStaff)
	return b.eachWay(ctx, ambit, func(deployments []*deployment.Deployment) error {
		var systems []*system
		for _, d := range deployments {
			engine, err := ambitEngine(ctx, d, employees)
			if err != nil {
				return err
			}
			systems = append(systems, checking(engine, employees, 0))
		}
		setup := peer.Setup{Tools: b.tools, Beside: ambit, Employees: employees}
		for _, other := range []struct {
			start  func(context.Context, *peer.Engine) error
			target float64
		}{{setup.OpenFGA, 4}, {setup.SpiceDB, 6}, {setup.OPA, 1}} {
			if !b.peers {
				break
			}
			var engine peer.Engine
			err := other.start(ctx, &engine)
			defer engine.Processes.Stop()
			if err != nil {
				return err
			}
			systems = append(systems, checking(engine, employees, other.target))
		}
		return b.compare(ctx, fmt.Sprintf("Evaluation: %d accounts with %d grants each, random keys, half denied", employees, deployment.GrantsEach), systems)
	})
}

func ambitEngine(ctx context.Context, d *deployment.Deployment, employees int) (peer.Engine, error) {
	if err := d.Hire(ctx, employees); err != nil {
		return peer.Engine{}, err
	}
	token, err := client.Call(ctx, d.Admin, api.CreateToken, api.NewToken{Name: "enforcer", Permissions: []api.Permission{api.AuthzEvaluate}})
	if err != nil {
		return peer.Engine{}, err
	}
	return peer.Engine{
		Name: d.Name, Address: d.Address, Processes: d.Processes, Path: api.Evaluate.Path, Headers: load.Bearer(token.Token),
		Question: [3]string{`{"subject":{"type":"account","id":"`, `"},"action":{"name":"execute"},"resource":{"type":"route","id":"`, `"}}`},
		Allowed:  `"decision":true`, Denied: `"decision":false`,
	}, nil
}

func checking(e peer.Engine, employees int, target float64) *system {
	ask := questions(e, employees)
	return &system{name: e.Name, address: e.Address, processes: e.Processes, target: target, request: func(conn *load.Conn) error {
		body, want := ask()
		return conn.Expect(e.Path, e.Headers, body, http.StatusOK, want)
	}}
}

// questions draws random questions, each with what its answer must contain.
func questions(e peer.Engine, employees int) func() (body []byte, want string) {
	openings := make([]string, employees)
	endings := make([]string, deployment.Routes)
	for n := range openings {
		openings[n] = e.Question[0] + deployment.EmployeeID(n).String() + e.Question[1]
	}
	for r := range endings {
		endings[r] = deployment.RouteKey(r) + e.Question[2]
	}
	return func() ([]byte, string) {
		n := rand.IntN(employees)         //nolint:gosec // No secret.
		r := rand.IntN(deployment.Routes) //nolint:gosec // No secret.
		body := []byte(openings[n] + endings[r])
		if deployment.Holds(n, r) {
			return body, e.Allowed
		}
		return body, e.Denied
	}
}
