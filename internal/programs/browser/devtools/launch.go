package devtools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
	"github.com/go-json-experiment/json"
)

const (
	startTimeout = time.Minute
	// exitTimeout is how long a closing browser gets to save its profile.
	exitTimeout = 5 * time.Second
	// keptOutput is how much of a browser's output explains why it did not start.
	keptOutput = 1500
)

// Launch starts the browser at path. It talks over private pipes, so no other
// local user can reach it, and it exits when this process does.
func Launch(ctx context.Context, path string, args []string) (*Conn, error) {
	browserReads, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, browserWrites, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, browserReads.Close(), commands.Close())
	}
	conn := newConn(chromedp.NewPipeConn(replies, commands))

	var output tail
	cmd := exec.CommandContext(context.WithoutCancel(ctx), path, append([]string{"--remote-debugging-pipe"}, args...)...) //nolint:gosec // The operator chooses the browser.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "AMBIT_") })
	cmd.Stderr = &output
	cmd.WaitDelay = time.Second
	passPipes(cmd, browserReads, browserWrites)
	if err := errors.Join(cmd.Start(), browserReads.Close(), browserWrites.Close()); err != nil {
		conn.Close()
		return nil, fmt.Errorf("start the browser: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	conn.release = func() {
		Send(conn.Session(""), browser.Close, cdp.Empty{})
		select {
		case <-exited:
		case <-time.After(exitTimeout):
			_ = cmd.Process.Kill()
			<-exited
		}
	}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if _, err := Call(ctx, conn.Session(""), browser.GetVersion, cdp.Empty{}); err != nil {
		conn.Close()
		return nil, fmt.Errorf("the browser did not start (if a worker or another browser has its profile open, stop that or give another --profile): %w\n%s", err, output)
	}
	return conn, nil
}

// Attach connects to a running browser, given the http address of its debugging
// port or its ws address.
func Attach(ctx context.Context, address string) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	socket, err := socketAddress(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("no browser answers at %s (start it with --remote-debugging-port): %w", address, err)
	}
	transport, err := remote.DialContext(ctx, socket)
	if err != nil {
		return nil, fmt.Errorf("attach to the browser at %s: %w", address, err)
	}
	return newConn(transport), nil
}

func socketAddress(ctx context.Context, address string) (string, error) {
	if strings.Contains(address, "/devtools/browser") {
		return address, nil
	}
	if rest, isSocket := strings.CutPrefix(address, "ws"); isSocket {
		address = "http" + rest
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(address, "/")+"/json/version", nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	err = json.UnmarshalRead(response.Body, &version)
	return version.Socket, err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptOutput):]
	return len(p), nil
}
