package directory

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ambitworks/ambit/api"
)

func TestAReadThatMeetsSilenceIsRepeatedUntilTheFirstTryGivesUp(t *testing.T) {
	const timeout = 5 * time.Second
	for silent, want := range map[int32]error{0: nil, 2: nil, 100: api.Unavailable} {
		synctest.Test(t, func(t *testing.T) {
			var tries atomic.Int32
			started := time.Now()
			answer, err := hedge(t.Context(), func(ctx context.Context) (*int32, error) {
				if try := tries.Add(1); try > silent {
					return &try, nil
				}
				select {
				case <-ctx.Done():
				case <-time.After(timeout):
				}
				return nil, api.Unavailable
			})
			if took := time.Since(started); !errors.Is(err, want) || err == nil && *answer != silent+1 || took != min(time.Duration(silent)*hedgeAfter, timeout) {
				t.Errorf("with %d silent tries: got %v after %v", silent, err, took)
			}
		})
	}
}
