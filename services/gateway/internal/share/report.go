package share

import (
	"log/slog"
	"sync"
	"time"

	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

const (
	// logInterval is the least time between two lines about one caller and one share.
	logInterval = 10 * time.Second
	// maxNamed is how many offences are told apart in nameLifetime. A flood from many addresses must not fill the log or the metrics.
	maxNamed     = 200
	nameLifetime = time.Hour
)

// offence is a caller that was past a share, as the log and the metrics name it.
type offence struct{ share, caller, owner string }

type reporter struct {
	log        *slog.Logger
	mu         sync.Mutex
	lastLogged map[offence]time.Time
}

func (r *reporter) report(caller Caller, past resource) {
	named := offence{share: limits[past].name, caller: "address " + caller.Address}
	if caller.known() {
		named.caller = string(caller.Kind) + " " + caller.Credential.String()
		named.owner = caller.Owner.String()
	}
	r.mu.Lock()
	if _, seen := r.lastLogged[named]; !seen && !r.hasRoom() {
		named = offence{share: named.share, caller: "others"}
	}
	due := time.Since(r.lastLogged[named]) > logInterval
	if due {
		r.lastLogged[named] = time.Now()
	}
	r.mu.Unlock()
	telemetry.ShareRefusals.WithLabelValues(named.share, named.caller, named.owner).Inc()
	if due {
		r.log.Warn("a caller is past its share", "share", named.share, "caller", named.caller, "owner", named.owner)
	}
}

// hasRoom forgets old offences, and reports whether another can be named.
func (r *reporter) hasRoom() bool {
	for old, at := range r.lastLogged {
		if time.Since(at) > nameLifetime {
			delete(r.lastLogged, old)
			telemetry.ShareRefusals.DeleteLabelValues(old.share, old.caller, old.owner)
		}
	}
	return len(r.lastLogged) < maxNamed
}
