package bus

import (
	"context"
	"sync"
	"sync/atomic"
)

// maxIdle is how many goroutines wait for the next job. Reusing one saves growing a new stack,
// which docs/performance.md measures.
const maxIdle = 128

// pool runs up to a limit of jobs at once and refuses the rest.
type pool struct {
	limit         int64
	running, idle atomic.Int64
	jobs          chan func()
	closed        chan struct{}
	// mu keeps a job from starting once close has begun to wait.
	mu         sync.Mutex
	closing    bool
	unfinished sync.WaitGroup
}

func newPool(limit int64) *pool {
	return &pool{limit: limit, jobs: make(chan func()), closed: make(chan struct{})}
}

// submit starts a job, unless the pool is full or closing.
func (p *pool) submit(job func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing || p.running.Load() >= p.limit {
		return false
	}
	p.running.Add(1)
	p.unfinished.Add(1)
	select {
	case p.jobs <- job:
	default:
		go p.work(job)
	}
	return true
}

func (p *pool) work(job func()) {
	for job != nil {
		job()
		p.running.Add(-1)
		p.unfinished.Done()
		job = nil
		if p.idle.Add(1) <= maxIdle {
			job = <-p.jobs
		}
		p.idle.Add(-1)
	}
}

// close waits for the running jobs, until ctx ends.
func (p *pool) close(ctx context.Context) {
	p.mu.Lock()
	if !p.closing {
		p.closing = true
		close(p.jobs)
		go func() {
			p.unfinished.Wait()
			close(p.closed)
		}()
	}
	p.mu.Unlock()
	select {
	case <-p.closed:
	case <-ctx.Done():
	}
}
