package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// refusalTime is how long a connection above the limit stays open, to send its request and read the refusal.
const refusalTime = time.Second

// connection is an open HTTP connection.
type connection struct {
	// requests counts those that are being served on it.
	requests  atomic.Int64
	overLimit bool
}

type connectionKey struct{}

// connections holds a server's connections by the address that they come from.
type connections struct {
	limit     int
	mu        sync.Mutex
	count     int
	byAddress map[string]map[net.Conn]*connection
}

// limitConnections bounds the connections that a server holds, and so their memory. At the limit, a new one
// replaces an idle one of the address that has the most. If there is none, it is answered by refuse and closed.
// A worker's WebSocket stops counting once it is set up.
func limitConnections(server *http.Server, limit int, refuse http.HandlerFunc) {
	open := &connections{limit: limit, byAddress: map[string]map[net.Conn]*connection{}}
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, open.add(conn))
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed || state == http.StateHijacked {
			open.mu.Lock()
			defer open.mu.Unlock()
			open.remove(conn)
		}
	}
	serve := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, _ := r.Context().Value(connectionKey{}).(*connection)
		if c.overLimit {
			w.Header().Set("Connection", "close")
			refuse(w, r)
			return
		}
		c.requests.Add(1)
		defer c.requests.Add(-1)
		serve.ServeHTTP(w, r)
	})
}

func (all *connections) add(conn net.Conn) *connection {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.count >= all.limit && !all.closeIdle() {
		time.AfterFunc(refusalTime, func() { _ = conn.Close() })
		return &connection{overLimit: true}
	}
	address := addressOf(conn)
	if all.byAddress[address] == nil {
		all.byAddress[address] = map[net.Conn]*connection{}
	}
	c := &connection{}
	all.byAddress[address][conn] = c
	all.count++
	return c
}

// closeIdle closes one connection on which nothing is being served. That includes one whose headers never come.
func (all *connections) closeIdle() (closed bool) {
	var most map[net.Conn]*connection
	for _, conns := range all.byAddress {
		if len(conns) > len(most) {
			most = conns
		}
	}
	for conn, c := range most {
		if c.requests.Load() == 0 {
			all.remove(conn)
			go conn.Close() // Closing TLS may wait for the client.
			return true
		}
	}
	return false
}

func (all *connections) remove(conn net.Conn) {
	address := addressOf(conn)
	conns := all.byAddress[address]
	if conns[conn] == nil {
		return
	}
	delete(conns, conn)
	all.count--
	if len(conns) == 0 {
		delete(all.byAddress, address)
	}
}

func addressOf(conn net.Conn) string {
	host, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	return host
}
