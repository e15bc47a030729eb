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

// passwordAttempt is one try at a password. Failures count against the address that they
// came from, never against the account, so a stranger cannot lock anyone out.
type passwordAttempt struct {
	address     string
	usernameKey string
	password    string
	// account is zero if the username is unknown or may not sign in.
	account store.Account
}

// checkPassword reports whether the password is right. If the address must wait, it refuses without looking.
func (s *authz) checkPassword(ctx context.Context, attempt passwordAttempt) (right bool, err error) {
	source := sourceOf(attempt.address)
	// Failures are counted twice: for this address on this username, and for this address on any.
	pairKey := s.Vault.Digest([]byte(source + " " + attempt.usernameKey))
	sourceKey := s.Vault.Digest([]byte(source))
	suspect, err := s.readFailures(ctx, pairKey, sourceKey)
	if err != nil {
		return false, err
	}
	check := func() error {
		return s.passwords.hashing.do(ctx, func() (err error) {
			// Attempts that were sent together all passed the check above, before any of them had failed.
			if _, err = s.readFailures(ctx, pairKey, sourceKey); err != nil {
				return err
			}
			if right, err = passwordMatches(attempt.password, attempt.account.PasswordHash); err != nil {
				return err
			}
			if right {
				return store.New(s.DB.With(pg.Access{})).ForgetFailures(ctx, pairKey)
			}
			return s.countFailure(ctx, attempt, pairKey, sourceKey)
		})
	}
	if !suspect {
		err = check()
		return right, err
	}
	// Addresses that have failed often take turns, and each turn lasts a second. Together they get one attempt a second.
	err = s.passwords.suspects.do(ctx, func() error {
		time.Sleep(time.Second)
		return check()
	})
	return right, err
}

// readFailures refuses an address that must still wait, and reports whether it has failed often on any usernames.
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

// countFailure also audits the failure, if the account exists and may sign in.
func (s *authz) countFailure(ctx context.Context, attempt passwordAttempt, keys ...[]byte) error {
	return s.DB.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		if err := store.New(tx.Later()).CountFailure(ctx, keys); err != nil || attempt.account.PasswordHash == "" {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Entry{
			Type:       audit.SessionRefused,
			Credential: auth.CredentialFrom(ctx),
			Subject:    attempt.account.ID.String(),
			Data:       audit.Data{"address": attempt.address},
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
