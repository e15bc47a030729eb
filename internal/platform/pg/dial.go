package pg

import (
	"net"
	"time"
)

// silenceLimit is how long the server's machine may acknowledge nothing before a connection is given up.
// It can be short, because the machine's kernel acknowledges packets however busy PostgreSQL is.
const silenceLimit = 4 * time.Second

func newDialer(timeout time.Duration) *net.Dialer {
	return &net.Dialer{
		Timeout: timeout, Control: limitRetransmission,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: time.Second, Interval: time.Second, Count: int(silenceLimit/time.Second) - 1},
	}
}
