package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ambitworks/ambit/internal/programs/cli"
)

// roleVariable tells a copy of this program what to stand in for.
const roleVariable = "AMBIT_CHAOS_ROLE"

// playRole lets this program stand in for ambit and nats-server, so that nothing has to be built or
// installed. It returns only in the chaos run itself, which has no role.
func playRole() {
	switch os.Getenv(roleVariable) {
	case "":
	case "nats":
		options, err := server.ProcessConfigFile(os.Args[1])
		if err != nil {
			server.PrintAndDie(err.Error())
		}
		nats, err := server.NewServer(options)
		if err != nil {
			server.PrintAndDie(err.Error())
		}
		nats.ConfigureLogger()
		nats.Start()
		nats.WaitForShutdown()
		os.Exit(0)
	default:
		os.Exit(cli.Main())
	}
}

// A program says how to start a process, as often as a fault ends it.
type program struct {
	// path is the executable. Empty is this one, which then plays the role.
	path        string
	role        string
	arguments   []string
	environment []string
	// logFile gathers the output of every start.
	logFile string
}

type process struct {
	*os.Process
	exited chan struct{}
}

func (p program) start() (*process, error) {
	if p.path == "" {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		p.path = self
	}
	log, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(p.path, p.arguments...) //nolint:gosec // This program, or the one that its user named.
	// The race detector would otherwise hold up every exit for a second.
	command.Env = append(slices.Clone(p.environment), roleVariable+"="+p.role, "GORACE=atexit_sleep_ms=0")
	command.Stdout = log
	command.Stderr = log
	if err := command.Start(); err != nil {
		return nil, err
	}
	started := &process{Process: command.Process, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(started.exited)
	}()
	return started, nil
}

// kill ends the process with no warning, and waits until it has gone.
func (p *process) kill() error {
	err := p.Kill()
	<-p.exited
	return err
}

// stop asks the process to end, and waits until it has gone.
func (p *process) stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-p.exited:
		return nil
	case <-time.After(longestOutage):
		return errors.Join(fmt.Errorf("process %d did not stop when asked", p.Pid), p.kill())
	}
}

func (p *process) freeze() error { return p.Signal(syscall.SIGSTOP) }

func (p *process) thaw() error { return p.Signal(syscall.SIGCONT) }
