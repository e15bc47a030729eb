package server

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// refusalTime is how long a connection above the limit stays open, to send its request and read the refusal.
const refusalTime = time.Second

type overLimitKey struct{}

// limitConnections bounds the connections that a server holds, and so their memory. One
// above the limit is answered by refuse and closed. A worker's WebSocket stops counting once it is set up.
func limitConnections(server *http.Server, limit int64, refuse http.HandlerFunc) {
	var open atomic.Int64
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if open.Add(1) <= limit {
			return ctx
		}
		time.AfterFunc(refusalTime, func() { _ = conn.Close() })
		return context.WithValue(ctx, overLimitKey{}, true)
	}
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed || state == http.StateHijacked {
			open.Add(-1)
		}
	}
	serve := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(overLimitKey{}) == nil {
			serve.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Connection", "close")
		refuse(w, r)
	})
}
