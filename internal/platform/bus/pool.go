package bus

import (
	"context"
	"sync"
	"sync/atomic"
)

// mostIdle is how many goroutines stay for the next request, with the stacks that they have grown.
const mostIdle = 128

// pool runs up to a limit of jobs at once and refuses the rest.
type pool struct {
	limit         int64
	running, idle atomic.Int64
	jobs          chan func()
	closed        chan struct{}
	// gate keeps submit and close apart, so that no job starts after close has begun to wait.
	gate    sync.Mutex
	closing bool
	open    sync.WaitGroup
}

func newPool(limit int64) *pool {
	return &pool{limit: limit, jobs: make(chan func()), closed: make(chan struct{})}
}

func (p *pool) submit(job func()) bool {
	p.gate.Lock()
	defer p.gate.Unlock()
	if p.closing || p.running.Load() >= p.limit {
		return false
	}
	p.running.Add(1)
	p.open.Add(1)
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
		p.open.Done()
		job = nil
		if p.idle.Add(1) <= mostIdle {
			job = <-p.jobs
		}
		p.idle.Add(-1)
	}
}

// close waits for the running jobs, until ctx ends.
func (p *pool) close(ctx context.Context) {
	p.gate.Lock()
	if !p.closing {
		p.closing = true
		close(p.jobs)
		go func() {
			p.open.Wait()
			close(p.closed)
		}()
	}
	p.gate.Unlock()
	select {
	case <-p.closed:
	case <-ctx.Done():
	}
}
