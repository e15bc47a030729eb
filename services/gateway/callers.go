package gateway

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
	"github.com/ambitworks/ambit/internal/platform/internalapi"
	"github.com/ambitworks/ambit/services/gateway/internal/share"
	"github.com/ambitworks/ambit/services/gateway/internal/web"
)

const (
	// A token is looked up again after holderLifetime, or sooner if more than maxHolders tokens are in use.
	holderLifetime = 5 * time.Minute
	maxHolders     = 100_000
	// identifyTimeout is short, since a request whose token cannot be looked up is only counted against its address.
	identifyTimeout = time.Second
	// ipv6Network is how much of an IPv6 address names a caller. One machine may use any address in its /64.
	ipv6Network = 64
)

// holders remembers whose each token is. That picks the share for a request, and allows nothing (promise 1).
type holders struct {
	lookups singleflight.Group

	mu sync.RWMutex
	// recent was begun at begun, and replaces older.
	recent, older map[tokenHash]share.Caller
	begun         time.Time
}

// tokenHash stands for a token. Its seed is secret, so nobody can make one up that counts against another's share.
type tokenHash uint64

var tokenSeed = maphash.MakeSeed()

func hashOf(token string) tokenHash { return tokenHash(maphash.String(tokenSeed, token)) }

// find returns the zero Caller for a token that it does not know. fresh is false for one that is due to be looked up again.
func (h *holders) find(token tokenHash) (caller share.Caller, fresh bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	caller, fresh = h.recent[token]
	if !fresh {
		return h.older[token], false
	}
	return caller, time.Since(h.begun) < holderLifetime
}

func (h *holders) remember(token tokenHash, caller share.Caller) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.begun) > holderLifetime || len(h.recent) >= maxHolders {
		h.older = h.recent
		h.recent = map[tokenHash]share.Caller{}
		h.begun = time.Now()
	}
	h.recent[token] = caller
}

func (h *holders) forget(token tokenHash) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.recent, token)
	delete(h.older, token)
}

// callerOf returns whose share a request is counted against.
func (g *Gateway) callerOf(r *http.Request) share.Caller {
	token := web.BearerToken(r)
	if token == "" {
		token = web.SessionToken(r)
	}
	if token == "" {
		return g.strangerAt(r)
	}
	known, fresh := g.holders.find(hashOf(token))
	if fresh {
		return known
	}
	stranger := g.strangerAt(r)
	identify, named := internalapi.IdentifierOf(api.KindOf(token))
	if !named {
		return stranger
	}
	caller, err := g.identify(identify, token, stranger)
	switch {
	case err == nil:
		return caller
	case errors.Is(err, api.Unauthenticated):
		return stranger
	}
	// Strangers who flood its address can hold up the look-up. That must not cost a token its own share.
	return cmp.Or(known, stranger)
}

// identify asks a token's service whose it is. The question is counted against the address, since anyone can make up tokens.
func (g *Gateway) identify(op api.Op[api.Empty, internalapi.Holder], token string, stranger share.Caller) (share.Caller, error) {
	found, err, _ := g.holders.lookups.Do(token, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), identifyTimeout)
		defer cancel()
		// A target of its own lets it pass the calls that wait in its address's line.
		stranger.Target = "identify"
		ctx, done := g.shares.OnBehalfOf(ctx, stranger)
		defer done()
		holder, err := bus.Call(ctx, g.bus, op, bus.From{Token: token}, api.Empty{})
		if err != nil {
			return nil, err
		}
		caller := share.Caller{Kind: holder.Kind, Credential: holder.Credential, Owner: holder.Owner}
		g.holders.remember(hashOf(token), caller)
		return caller, nil
	})
	caller, _ := found.(share.Caller)
	return caller, err
}

func (g *Gateway) strangerAt(r *http.Request) share.Caller {
	caller := share.Caller{Address: web.ClientAddress(r, g.config.TrustedProxies)}
	if strings.Contains(caller.Address, ":") {
		if address, err := netip.ParseAddr(caller.Address); err == nil {
			caller.Address = netip.PrefixFrom(address, ipv6Network).Masked().String()
		}
	}
	if strings.HasPrefix(r.URL.Path, api.IngestPath) {
		caller.Target = r.URL.Path
	}
	return caller
}

// admit is asked before each call that the gateway makes to a service.
func (g *Gateway) admit(ctx context.Context, spec *api.Spec, from bus.From, input api.Input, send func() bus.Reply) bus.Reply {
	done, err := g.shares.Admit(ctx, spec, from.Token, input)
	if err != nil {
		return web.Refusal(err)
	}
	defer done()
	reply := send()
	if reply.Status == http.StatusUnauthorized && from.Token != "" {
		// Whoever holds a revoked token must not go on using its owner's share.
		g.holders.forget(hashOf(from.Token))
	}
	return reply
}
