// Package coalesce turns concurrent calls into set-based statements.
//
// Calls that arrive while a batch runs make up the next one, and a lone call runs at once.
// A call never joins a batch that has started, and nothing is cached. So every call sees
// each revocation that returned before it arrived.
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
	// yields is how often a batch lets other goroutines run before it starts, under load.
	yields = 3
	// maxBatchTime bounds a batch, so that a dead connection cannot hold up later batches for as long as a long poll lasts.
	maxBatchTime = 15 * time.Second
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
// have caused, such as a bad value or a locked row. Each call is then run again
// in a goroutine of its own, so that it cannot fail or delay the others.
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
	// Pace, if set, bounds the rate of batches. It is for calls such as heartbeats, which come
	// evenly spaced and so would each run alone, and which can wait a few milliseconds.
	Pace *rate.Limiter
	// Overlap, if set, starts a second batch once this many calls wait, so that one is
	// worked on while the other waits for the disk.
	Overlap int

	run     Func[In, Out]
	mu      sync.Mutex
	waiting []*Call[In, Out]
	running int
	// busy is whether the last batch had more than one call.
	busy atomic.Bool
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

type batchKey struct{}

// MarkBatch marks ctx as that of a batch, so that its statements use the database's batch connections.
// A handler whose input is already a batch of reads calls it too.
func MarkBatch(ctx context.Context) context.Context { return context.WithValue(ctx, batchKey{}, true) }

// InBatch reports whether ctx is that of a batch. Other calls queue behind a batch, so it must not wait long for locks.
func InBatch(ctx context.Context) bool { return ctx.Value(batchKey{}) != nil }

// Do runs in as part of a batch. If ctx ends first, the batch may still carry it out.
func (c *Coalescer[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	call := &Call[In, Out]{In: in, ctx: ctx, done: make(chan struct{})}
	c.mu.Lock()
	c.waiting = append(c.waiting, call)
	startsBatch := c.running == 0 || (c.running == 1 && len(c.waiting) == c.Overlap)
	if startsBatch {
		c.running++
	}
	c.mu.Unlock()

	// The first caller runs the batch itself, which spares a lone call two goroutine switches.
	if startsBatch {
		c.runBatch(c.take())
		if c.more() {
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
	for {
		c.runBatch(c.take())
		if !c.more() {
			return
		}
	}
}

// more reports whether there is another batch to run. If not, this goroutine stops counting as running.
func (c *Coalescer[In, Out]) more() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 || (c.running > 1 && len(c.waiting) < c.Overlap) {
		c.running--
		return false
	}
	return true
}

// take returns the next batch, which is empty if an overlapping one has just taken the calls.
func (c *Coalescer[In, Out]) take() []*Call[In, Out] {
	// Under load, calls that are about to arrive get the processor first and so join this batch.
	for i := 0; i < yields && c.busy.Load(); i++ {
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
			weight += c.Weigh(call.In)
			if weight > c.MaxWeight && i > 0 {
				count = i
				break
			}
		}
	}
	c.busy.Store(count > 1)
	batch := c.waiting[:count:count]
	c.waiting = append(make([]*Call[In, Out], 0, len(c.waiting)), c.waiting[count:]...)
	return batch
}

func (c *Coalescer[In, Out]) runBatch(batch []*Call[In, Out]) {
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
	err := c.runRecovering(ctx, live)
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
	call.finish(c.runRecovering(call.ctx, []*Call[In, Out]{call}))
}

func (c *Coalescer[In, Out]) runRecovering(ctx context.Context, calls []*Call[In, Out]) (err error) {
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

// lastDeadline lets a batch run for as long as any of its callers waits, up to maxBatchTime.
func lastDeadline[In, Out any](calls []*Call[In, Out]) time.Time {
	var last time.Time
	limit := time.Now().Add(maxBatchTime)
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
