// Package process starts the servers under test and reads what they use, from Linux's /proc.
package process

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ambitworks/ambit/bench/internal/load"
)

// Process is a running server.
type Process struct {
	command *exec.Cmd
	log     *os.File
	exited  chan struct{}
}

// Command prepares a program that inherits no setting but PATH, so that its defaults apply.
func Command(ctx context.Context, settings []string, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...) //nolint:gosec // Ambit, the peers and this program.
	command.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH")}, settings)
	return command
}

// Run runs a command to its end and returns what it printed.
func Run(command *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", strings.Join(command.Args, " "), err, complaint.Bytes())
	}
	return output, nil
}

// Start starts a server, which logs into dir, and waits until ready holds.
func Start(ctx context.Context, dir string, command *exec.Cmd, ready func() bool) (*Process, error) {
	log, err := os.CreateTemp(dir, filepath.Base(command.Path)+"-*.log")
	if err != nil {
		return nil, err
	}
	p := &Process{command: command, log: log, exited: make(chan struct{})}
	command.Stdout = log
	command.Stderr = log
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Minute
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	err = load.Until(ctx, func() (bool, error) {
		select {
		case <-p.exited:
			return false, io.ErrUnexpectedEOF
		default:
			return ready(), nil
		}
	})
	if err != nil {
		p.Stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start: %w\n%s", command.Path, err, output)
	}
	return p, nil
}

// Stop ends the server and waits for it.
func (p *Process) Stop() {
	_ = p.command.Cancel()
	<-p.exited
	_ = p.log.Close()
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Answers is ready once a GET of this path answers 200.
func Answers(address, path string) func() bool {
	return func() bool {
		response, err := http.Get("http://" + address + path)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	}
}

// Listens is ready once the address takes connections.
func Listens(address string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}
}
