package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ambitworks/ambit/services/gateway"
)

func TestAtTheLimitAnIdleConnectionGivesWayAndABusyOneDoesNot(t *testing.T) {
	serving := make(chan struct{})
	slow, finish := context.WithCancel(t.Context())
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			close(serving)
			<-slow.Done()
		}
	}))
	limitConnections(server.Config, 1, gateway.RefuseConnection)
	closed := make(chan struct{}, 4)
	count := server.Config.ConnState
	server.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if count(conn, state); state == http.StateClosed {
			closed <- struct{}{}
		}
	}
	server.Start()
	defer server.Close()
	defer finish()
	dial := func() net.Conn {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	expectAnswer := func(conn net.Conn, status int) {
		t.Helper()
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != status {
			t.Fatalf("got %s, want %d", response.Status, status)
		}
	}
	expect := func(conn net.Conn, status int) {
		t.Helper()
		_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: ambit\r\n\r\n")
		expectAnswer(conn, status)
	}

	idle := dial()
	busy := dial()
	if _, err := idle.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("a silent connection at the limit: got %v, want it closed for the next", err)
	}
	_, _ = io.WriteString(busy, "GET /slow HTTP/1.1\r\nHost: ambit\r\n\r\n")
	<-serving
	expect(dial(), http.StatusServiceUnavailable)
	if _, err := dial().Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("a silent connection above the limit: got %v, want it closed", err)
	}
	finish()
	expectAnswer(busy, http.StatusOK)
	expect(busy, http.StatusOK)
	_ = busy.Close()
	for range 4 {
		<-closed
	}
	expect(dial(), http.StatusOK)
}
