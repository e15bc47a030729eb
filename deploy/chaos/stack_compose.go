package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// composeStack is deploy/compose.yaml, under a project name of its own.
type composeStack struct {
	dir         string
	scaled      bool
	project     string
	environment []string
	containers  map[string]container
}

type container struct{ id, service string }

func (s *composeStack) start(context.Context) (*access, error) {
	ports, err := freePorts(3)
	if err != nil {
		return nil, err
	}
	at := &access{gateways: []string{"http://127.0.0.1:" + ports[0]}, nats: "nats://127.0.0.1:" + ports[2], adminPassword: rand.Text(), auditPassword: rand.Text()}
	s.project = filepath.Base(s.dir)
	s.environment = []string{
		"STACK_NAME=" + s.project, "STACK_ENV=" + filepath.Join(s.dir, "env"), "HTTP_PORT=" + ports[0], "HTTP_PORT_2=" + ports[1], "NATS_PORT=" + ports[2],
		"AMBIT_ADMIN_PASSWORD=" + at.adminPassword, "AMBIT_NATS_AUDIT_PASSWORD=" + at.auditPassword, "AMBIT_WORKER_STALE_AFTER=" + staleAfter,
		"AMBIT_PUBLIC_URL=", "AMBIT_ADMIN_USERNAME=", "TRACING=0", "SCALE=0",
	}
	if s.scaled {
		s.environment = append(s.environment, "SCALE=1")
		at.gateways = append(at.gateways, "http://127.0.0.1:"+ports[1])
	}
	if _, err := s.run("deploy/stack", "up"); err != nil {
		return nil, err
	}
	running, err := s.run("docker", "ps", "--filter", "label=com.docker.compose.project="+s.project,
		"--format", `{{.ID}} {{.Label "com.docker.compose.service"}} {{.Label "com.docker.compose.container-number"}}`)
	s.containers = map[string]container{}
	for line := range strings.Lines(running) {
		if fields := strings.Fields(line); len(fields) == 3 {
			// A service's first replica goes by the service's name, and its second is NAME-2.
			member := strings.TrimSuffix(fields[1]+"-"+fields[2], "-1")
			s.containers[member] = container{id: fields[0], service: fields[1]}
		}
	}
	return at, err
}

func (s *composeStack) run(program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...) //nolint:gosec // Docker, on this run's containers.
	command.Env = append(os.Environ(), s.environment...)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), nil
}

func (s *composeStack) docker(arguments ...string) error {
	_, err := s.run("docker", arguments...)
	return err
}

func (s *composeStack) members() []string { return slices.Sorted(maps.Keys(s.containers)) }

func (s *composeStack) kill(member string) (func() error, error) {
	id := s.containers[member].id
	heal := func() error { return s.docker("start", id) }
	return heal, s.docker("kill", id)
}

func (s *composeStack) cutOff(member string) (func() error, error) {
	c := s.containers[member]
	network := s.project + "_default"
	heal := func() error { return s.docker("network", "connect", "--alias", c.service, network, c.id) }
	return heal, s.docker("network", "disconnect", network, c.id)
}

func (s *composeStack) restart(member string) error {
	id := s.containers[member].id
	if err := s.docker("restart", id); err != nil {
		return err
	}
	// As in a real rolling restart, the next replica keeps running until this one is ready.
	return s.docker("exec", id, "timeout", fmt.Sprint(longestOutage.Seconds()),
		"sh", "-c", "until wget -qO /dev/null http://127.0.0.1:9464/readyz; do sleep 0.1; done")
}

func (s *composeStack) stop() {
	if logs, err := s.run("deploy/stack", "logs", "--no-color", "--timestamps"); err == nil {
		_ = os.WriteFile(filepath.Join(s.dir, "stack.log"), []byte(logs), 0o600)
	}
	if _, err := s.run("deploy/stack", "down", "--volumes", "--timeout", "1"); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}
