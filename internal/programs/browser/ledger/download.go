package ledger

import (
	"net/http"
	"time"
)

// Downloading records that the answer from an address has become a download.
// If a link asked for that itself, its page hears nothing more of the request.
func (l *Ledger) Downloading(address string, now time.Time) {
	for _, r := range l.open {
		if r.URL != address || r.write {
			continue
		}
		if r.status == 0 {
			l.Answered(r.id, http.StatusOK, now)
		}
		l.end(r, now)
	}
}
