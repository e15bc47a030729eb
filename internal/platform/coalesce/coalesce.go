// Package coalesce turns concurrent calls into set-based statements.
//
// Calls that arrive while a batch runs make up the next one. A lone call
// runs at once, and nothing is cached: a call's batch
// always starts after the call arrived, so it sees every earlier revocation.
package coalesce

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

const (
	defaultMaxCalls = 256
	yields          = 3
	// longestRun keeps a dead connection from holding the lane for as long as a long poll lasts.
	longestRun = 15 * time.Second
)

// Call is one caller's part of a batch. The batch function reads In and sets Out or Err.
type Call[In, Out any] struct {
	In  In
	Out Out
	Err error

	ctx  context.Context
	done chan struct{}
}

// Func runs a batch. An error fails every call in it, unless it is Separable.
type Func[In, Out any] func(ctx context.Context, calls []*Call[In, Out]) error

// Separable marks a batch's failure that stored nothing and that one call may
// have caused, such as a bad value or a locked row. Each call is then run by
// itself, outside the lane, so that it fails or stalls no other.
type Separable interface {
	error
	Separable() bool
}

// Coalescer runs one batch at a time, unless Overlap is set.
type Coalescer[In, Out any] struct {
	// MaxCalls bounds a batch. The default is 256.
	MaxCalls int
	// Weigh and MaxWeight bound a batch by size as well. A batch always takes one call.
	Weigh     func(In) int
	MaxWeight int
	// Pace, if set, bounds the rate of batches. It is for calls that come as a steady
	// drizzle, each of which would run alone, and that can spare a few milliseconds.
	Pace *rate.Limiter
	// Overlap, if set, starts a second batch once this many calls wait, so that one is
	// worked on while the other waits for the disk.
	Overlap int

	run     Func[In, Out]
	mu      sync.Mutex
	waiting []*Call[In, Out]
	running int
	// crowded is whether the last batch had company.
	crowded atomic.Bool
}

// New returns a coalescer of calls to run.
func New[In, Out any](run Func[In, Out]) *Coalescer[In, Out] {
	return &Coalescer[In, Out]{run: run, MaxCalls: defaultMaxCalls}
}

// Inputs returns one field of every call, as a statement's array argument.
func Inputs[In, Out, T any](calls []*Call[In, Out], field func(In) T) []T {
	values := make([]T, len(calls))
	for i, call := range calls {
		values[i] = field(call.In)
	}
	return values
}

// Distinct is Inputs without repeats. The value of calls[i] is values[places[i]].
func Distinct[In, Out any, T comparable](calls []*Call[In, Out], field func(In) T) (values []T, places []int) {
	known := map[T]int{}
	places = make([]int, len(calls))
	for i, call := range calls {
		value := field(call.In)
		place, repeated := known[value]
		if !repeated {
			place = len(values)
			values = append(values, value)
			known[value] = place
		}
		places[i] = place
	}
	return values, places
}

type inLaneKey struct{}

// MarkBatch marks ctx as that of a batch. A handler that receives a ready-made batch of reads uses it too.
func MarkBatch(ctx context.Context) context.Context { return context.WithValue(ctx, inLaneKey{}, true) }

// InBatch reports whether ctx is that of a batch that others wait behind, which must not wait long for locks.
func InBatch(ctx context.Context) bool { return ctx.Value(inLaneKey{}) != nil }

// Do runs in as part of a batch. If ctx ends first, the batch may still carry it out.
func (c *Coalescer[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	call := &Call[In, Out]{In: in, ctx: ctx, done: make(chan struct{})}
	c.mu.Lock()
	c.waiting = append(c.waiting, call)
	leads := c.running == 0 || c.running == 1 && len(c.waiting) == c.Overlap
	if leads {
		c.running++
	}
	c.mu.Unlock()

	// The first caller runs the batch itself, which spares a lone call two goroutine switches.
	if leads {
		if c.runInLane(c.take()); c.more() {
			go c.drain()
		}
	}
	select {
	case <-call.done:
		return call.Out, call.Err
	case <-ctx.Done():
		var none Out
		return none, ctx.Err()
	}
}

func (c *Coalescer[In, Out]) drain() {
	for more := true; more; more = c.more() {
		c.runInLane(c.take())
	}
}

// more reports whether there is another batch to run, and leaves the lane if not.
func (c *Coalescer[In, Out]) more() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 || c.running > 1 && len(c.waiting) < c.Overlap {
		c.running--
		return false
	}
	return true
}

// take returns the next batch, which is empty if an overlapping one has just taken the calls.
func (c *Coalescer[In, Out]) take() []*Call[In, Out] {
	// Under load, calls that are about to arrive get the processor first and so join this batch.
	for i := 0; i < yields && c.crowded.Load(); i++ {
		runtime.Gosched()
	}
	if c.Pace != nil {
		time.Sleep(c.Pace.Reserve().Delay())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	count := min(len(c.waiting), c.MaxCalls)
	if c.Weigh != nil {
		weight := 0
		for i, call := range c.waiting[:count] {
			if weight += c.Weigh(call.In); weight > c.MaxWeight && i > 0 {
				count = i
				break
			}
		}
	}
	c.crowded.Store(count > 1)
	batch := c.waiting[:count:count]
	c.waiting = append(make([]*Call[In, Out], 0, len(c.waiting)), c.waiting[count:]...)
	return batch
}

func (c *Coalescer[In, Out]) runInLane(batch []*Call[In, Out]) {
	live := batch[:0]
	for _, call := range batch {
		if call.ctx.Err() == nil {
			live = append(live, call)
		}
	}
	if len(live) == 0 {
		return
	}
	ctx, cancel := context.WithDeadline(MarkBatch(context.Background()), lastDeadline(live))
	defer cancel()
	ctx, span := telemetry.StartBatch(ctx, len(live), func(i int) context.Context { return live[i].ctx })
	err := c.guarded(ctx, live)
	span.End()

	separable, ok := errors.AsType[Separable](err)
	for _, call := range live {
		if ok && separable.Separable() {
			go c.runAlone(call)
		} else {
			call.finish(err)
		}
	}
}

func (c *Coalescer[In, Out]) runAlone(call *Call[In, Out]) {
	var none Out
	call.Out = none
	call.Err = nil
	call.finish(c.guarded(call.ctx, []*Call[In, Out]{call}))
}

func (c *Coalescer[In, Out]) guarded(ctx context.Context, calls []*Call[In, Out]) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("batch panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return c.run(ctx, calls)
}

func (call *Call[In, Out]) finish(batchErr error) {
	if batchErr != nil {
		var none Out
		call.Out = none
		call.Err = batchErr
	}
	close(call.done)
}

func lastDeadline[In, Out any](calls []*Call[In, Out]) time.Time {
	var last time.Time
	limit := time.Now().Add(longestRun)
	for _, call := range calls {
		deadline, ok := call.ctx.Deadline()
		if !ok || deadline.After(limit) {
			return limit
		}
		if deadline.After(last) {
			last = deadline
		}
	}
	return last
}
