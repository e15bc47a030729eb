package authz

import (
	"context"
	"crypto/rand"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/alexedwards/argon2id"

	"github.com/ambitworks/ambit/api"
)

// hashCost is OWASP's first recommendation that fits a small server: 19 MiB, two passes.
var hashCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// weakHashCost is for tests, which create hundreds of accounts. Each hash records its own cost.
var weakHashCost = &argon2id.Params{Memory: 8, Iterations: 1, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// decoyHash is checked for an unknown username, so that it takes as long as a wrong password.
var decoyHash = sync.OnceValues(func() (string, error) { return argon2id.CreateHash(rand.Text(), hashCost) })

// passwords bounds the memory and processor time that hashing takes.
type passwords struct {
	cost    *argon2id.Params
	hashing *limiter
	// suspects lets through one attempt at a time, from all the addresses that have failed often.
	suspects *limiter
}

func newPasswords() *passwords {
	return &passwords{cost: hashCost, hashing: newLimiter(min(runtime.GOMAXPROCS(0), 4), api.MaxWaitingHashes), suspects: newLimiter(1, 4)}
}

func (p *passwords) hash(ctx context.Context, password string) (hash string, err error) {
	err = p.hashing.do(ctx, func() (err error) {
		hash, err = argon2id.CreateHash(password, p.cost)
		return err
	})
	return hash, err
}

// passwordMatches must be called within passwords.hashing. An empty hash matches nothing, as slowly as any other.
func passwordMatches(password, hash string) (bool, error) {
	decoy, err := decoyHash()
	if err != nil {
		return false, err
	}
	if hash == "" {
		hash = decoy
	}
	return argon2id.ComparePasswordAndHash(password, hash)
}

// limiter lets a few callers work at once and a few more wait, and refuses the rest.
type limiter struct {
	slots chan struct{}
	// callers counts those who work and those who wait.
	callers    atomic.Int64
	maxCallers int64
}

func newLimiter(working, waiting int) *limiter {
	return &limiter{slots: make(chan struct{}, working), maxCallers: int64(working + waiting)}
}

func (l *limiter) do(ctx context.Context, work func() error) error {
	defer l.callers.Add(-1)
	if l.callers.Add(1) > l.maxCallers {
		return api.RateLimited.Errorf("too many passwords are being checked").After(1)
	}
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
