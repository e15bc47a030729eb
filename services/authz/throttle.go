package authz

import (
	"bytes"
	"context"
	"math"
	"net/netip"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/audit"
	"github.com/ambitworks/ambit/internal/platform/auth"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/services/authz/internal/store"
)

// guess is one try at a password. Failures count against the address that they
// came from, never against the account, so a stranger cannot lock anyone out.
type guess struct {
	address, usernameKey, password string
	// account is zero if the username is unknown or may not sign in.
	account store.Account
}

// checkPassword reports whether the guess is right, or refuses it unseen if its address must wait.
func (s *authz) checkPassword(ctx context.Context, try guess) (right bool, err error) {
	source := sourceOf(try.address)
	pairKey, sourceKey := s.Vault.Digest([]byte(source+" "+try.usernameKey)), s.Vault.Digest([]byte(source))
	suspect, err := s.readFailures(ctx, pairKey, sourceKey)
	if err != nil {
		return false, err
	}
	check := func() error {
		return s.passwords.hashing.pass(ctx, func() (err error) {
			// Guesses that were sent together have all passed the first look.
			if _, err = s.readFailures(ctx, pairKey, sourceKey); err != nil {
				return err
			}
			if right, err = matches(try.password, try.account.PasswordHash); err != nil {
				return err
			}
			if right {
				return store.New(s.DB.With(pg.Access{})).ForgetFailures(ctx, pairKey)
			}
			return s.countFailure(ctx, try, pairKey, sourceKey)
		})
	}
	if !suspect {
		err = check()
		return right, err
	}
	err = s.passwords.suspects.pass(ctx, func() error {
		time.Sleep(time.Second)
		return check()
	})
	return right, err
}

func (s *authz) readFailures(ctx context.Context, pairKey, sourceKey []byte) (suspect bool, err error) {
	rows, err := store.New(s.DB.With(pg.Access{})).ReadFailures(ctx, [][]byte{pairKey, sourceKey})
	for _, row := range rows {
		if bytes.Equal(row.Key, sourceKey) {
			suspect = row.Failures >= api.FreeAddressFailures
		} else if left := delayAfter(int(row.Failures)).Seconds() - row.SecondsAgo; left > 0 {
			seconds := int(math.Ceil(left))
			return false, api.RateLimited.Errorf("too many wrong passwords from this address; try again in %d s", seconds).After(seconds)
		}
	}
	return suspect, err
}

func (s *authz) countFailure(ctx context.Context, try guess, keys ...[]byte) error {
	return s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if err := store.New(tx.Later()).CountFailure(ctx, keys); err != nil || try.account.PasswordHash == "" {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type: audit.SessionRefused, Credential: auth.CredentialFrom(ctx), Subject: try.account.ID.String(), Data: audit.Data{"address": try.address},
		})
	})
}

// delayAfter is how long an address waits after this many failures on one username.
func delayAfter(failures int) time.Duration {
	if failures < api.FreeSignInFailures {
		return 0
	}
	return min(time.Second<<min(failures-api.FreeSignInFailures, 20), api.MaxSignInDelay)
}

// sourceOf counts an IPv6 /64 as one address, since one host holds all of it.
func sourceOf(address string) string {
	if parsed, err := netip.ParseAddr(address); err == nil && parsed.Is6() {
		return netip.PrefixFrom(parsed, 64).Masked().String()
	}
	return address
}
