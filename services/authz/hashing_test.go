package authz

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/ambitworks/ambit/api"
)

func TestPasswordChecksPastTheQueueAreRefusedAndTheRestAllRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hashing := newPasswords().hashing
		atOnce := cap(hashing.slots)
		release := make(chan struct{})
		var started atomic.Int64
		check := func() error {
			return hashing.do(t.Context(), func() error {
				started.Add(1)
				<-release
				return nil
			})
		}
		for range atOnce + api.MaxWaitingHashes {
			go func() {
				if err := check(); err != nil {
					t.Errorf("a check within the limit: %v", err)
				}
			}()
		}
		synctest.Wait()
		if started.Load() != int64(atOnce) {
			t.Errorf("%d checks run at once, want %d", started.Load(), atOnce)
		}
		if err := check(); !errors.Is(err, api.RateLimited) {
			t.Errorf("one check too many: %v", err)
		}
		close(release)
		synctest.Wait()
		if err := check(); err != nil {
			t.Errorf("once the others have ended: %v", err)
		}
	})
}
