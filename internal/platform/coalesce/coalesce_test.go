package coalesce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

// gated holds the first batch open, so that the calls that follow gather behind it.
func gated(t *testing.T, c *Coalescer[int, int], release chan struct{}, inputs ...int) []error {
	errs := make([]error, len(inputs))
	var calls sync.WaitGroup
	for i, in := range inputs {
		calls.Go(func() {
			out, err := c.Do(t.Context(), in)
			if errs[i] = err; err == nil && out != in*2 {
				t.Errorf("%d got the answer %d", in, out)
			}
		})
		synctest.Wait()
	}
	close(release)
	calls.Wait()
	return errs
}

func double(calls []*Call[int, int]) []int {
	for _, call := range calls {
		call.Out = call.In * 2
	}
	return Inputs(calls, func(in int) int { return in })
}

func TestCallsNeverJoinABatchThatHasStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		var batches [][]int
		c := New(func(_ context.Context, calls []*Call[int, int]) error {
			<-release
			batches = append(batches, double(calls))
			return nil
		})
		c.MaxCalls = 3
		c.MaxWeight = 20
		c.Weigh = func(in int) int { return in }
		gated(t, c, release, 1, 2, 3, 4, 5, 6, 50, 7)
		if got, want := fmt.Sprint(batches), "[[1] [2 3 4] [5 6] [50] [7]]"; got != want {
			t.Errorf("batches %s, want %s", got, want)
		}
	})
}

type badItem struct{}

func (badItem) Error() string   { return "bad item" }
func (badItem) Separable() bool { return true }

func TestOneBadCallFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		c := New(func(_ context.Context, calls []*Call[int, int]) error {
			<-release
			if slices.Contains(double(calls), 13) {
				return badItem{}
			}
			return nil
		})
		if got, want := fmt.Sprint(gated(t, c, release, 1, 2, 13, 3)), "[<nil> <nil> bad item <nil>]"; got != want {
			t.Errorf("errors %s, want %s", got, want)
		}
	})
}

func TestAFailureOfUnknownOutcomeIsNotRepeated(t *testing.T) {
	lost := errors.New("connection lost")
	runs := 0
	c := New(func(context.Context, []*Call[int, int]) error { runs++; return lost })
	if _, err := c.Do(t.Context(), 1); !errors.Is(err, lost) || runs != 1 {
		t.Errorf("got %v after %d runs", err, runs)
	}
}

func TestAPanicDoesNotBlockLaterBatches(t *testing.T) {
	c := New(func(_ context.Context, calls []*Call[int, int]) error {
		calls[0].Out = 10 / calls[0].In
		return nil
	})
	if _, err := c.Do(t.Context(), 0); err == nil || !strings.Contains(err.Error(), "panicked") {
		t.Errorf("got %v", err)
	}
	if out, err := c.Do(t.Context(), 5); out != 2 || err != nil {
		t.Errorf("got %d, %v", out, err)
	}
}

func TestAnExpiredCallIsDropped(t *testing.T) {
	c := New(func(context.Context, []*Call[int, int]) error {
		t.Error("it ran")
		return nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Do(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestASecondBatchStartsOnceEnoughCallsWait(t *testing.T) {
	const overlap = 3
	started := make(chan int)
	release := make(chan struct{})
	c := New(func(_ context.Context, calls []*Call[int, int]) error {
		started <- len(calls)
		<-release
		return nil
	})
	c.Overlap = overlap
	var callers sync.WaitGroup
	for _, size := range []int{1, overlap} {
		for range size {
			callers.Go(func() { _, _ = c.Do(t.Context(), 0) })
		}
		if got := <-started; got != size {
			t.Errorf("a batch of %d started, want %d", got, size)
		}
	}
	close(release)
	callers.Wait()
}

func TestAPacedBatchTakesTheCallsThatArriveWhileItWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		c := New(func(_ context.Context, calls []*Call[int, int]) error {
			sizes = append(sizes, len(calls))
			return nil
		})
		c.Pace = rate.NewLimiter(1, 1)
		var callers sync.WaitGroup
		for range 5 {
			callers.Go(func() { _, _ = c.Do(t.Context(), 0) })
			time.Sleep(100 * time.Millisecond)
		}
		callers.Wait()
		if !slices.Equal(sizes, []int{1, 4}) {
			t.Errorf("the batches held %v calls, want 1 and then 4", sizes)
		}
	})
}
