package main

import (
	"context"
	"errors"
	"net"
	"strconv"
)

// staleAfter is short, so that a frozen worker is replaced within one fault.
const staleAfter = "2s"

// A stack is a deployment that this run started, and whose members it may therefore break.
type stack interface {
	start(context.Context) (*access, error)
	// members names each service's replicas and the servers, such as authz and nats-2.
	members() []string
	// kill ends a member with no warning.
	kill(member string) (heal func() error, err error)
	// cutOff leaves a member running, with its connections open and silent.
	cutOff(member string) (heal func() error, err error)
	// restart asks a member to stop, and starts it again.
	restart(member string) error
	// stop keeps the logs and removes all else.
	stop()
}

// access is how clients reach a stack. All of its addresses are on loopback.
type access struct {
	gateways      []string
	nats          string
	adminPassword string
	auditPassword string
}

// freePorts are below the range from which outgoing connections get theirs,
// so that none is taken while its member is down.
func freePorts(count int) (ports []string, err error) {
	const (
		first = 20000
		last  = 32000
	)
	for port := first + randomBelow(last-first-1000); port < last && len(ports) < count; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil && listener.Close() == nil {
			ports = append(ports, strconv.Itoa(port))
		}
	}
	if len(ports) < count {
		return nil, errors.New("too few ports are free")
	}
	return ports, nil
}
