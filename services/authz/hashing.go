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

// OWASP's first recommendation that fits a small server: 19 MiB, two passes.
var hashCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// weakHashCost is for tests, which create hundreds of accounts. Each hash records its own cost.
var weakHashCost = &argon2id.Params{Memory: 8, Iterations: 1, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// decoyHash is checked for an unknown username, so that it takes as long as a wrong password.
var decoyHash = sync.OnceValues(func() (string, error) { return argon2id.CreateHash(rand.Text(), hashCost) })

// passwords bounds the memory and processor time that hashing takes.
type passwords struct {
	cost    *argon2id.Params
	hashing *turnstile
	// suspects admits one try at a time from addresses that have failed often.
	suspects *turnstile
}

func newPasswords() *passwords {
	return &passwords{cost: hashCost, hashing: newTurnstile(min(runtime.GOMAXPROCS(0), 4), api.MaxWaitingHashes), suspects: newTurnstile(1, 4)}
}

func (p *passwords) hash(ctx context.Context, password string) (hash string, err error) {
	err = p.hashing.pass(ctx, func() (err error) {
		hash, err = argon2id.CreateHash(password, p.cost)
		return err
	})
	return hash, err
}

// matches must be called in a turn of p.hashing. An empty hash matches nothing.
func matches(password, hash string) (bool, error) {
	decoy, err := decoyHash()
	if err != nil {
		return false, err
	}
	if hash == "" {
		hash = decoy
	}
	return argon2id.ComparePasswordAndHash(password, hash)
}

// turnstile lets a few callers work at once, a few more wait, and refuses the rest.
type turnstile struct {
	turns       chan struct{}
	present     atomic.Int64
	mostPresent int64
}

func newTurnstile(working, waiting int) *turnstile {
	return &turnstile{turns: make(chan struct{}, working), mostPresent: int64(working + waiting)}
}

func (t *turnstile) pass(ctx context.Context, work func() error) error {
	defer t.present.Add(-1)
	if t.present.Add(1) > t.mostPresent {
		return api.RateLimited.Errorf("too many passwords are being checked").After(1)
	}
	select {
	case t.turns <- struct{}{}:
		defer func() { <-t.turns }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
