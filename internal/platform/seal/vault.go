package seal

import (
	"context"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal/internal/store"
)

// ErrWrongKey says that the ring cannot open what is stored.
var ErrWrongKey = errors.New("none of the encryption keys opens this database: " +
	"set AMBIT_ENCRYPTION_KEYS to include the key that it was last served with")

// A sealed value is the format's number, the data key's id, a nonce and the ciphertext.
const (
	format     = 1
	headerSize = 3
)

// Vault seals one service's data.
type Vault struct {
	db   *pg.DB
	ring Ring
	keys atomic.Pointer[keySet]
}

type keySet struct {
	// ciphers holds data key i at index i. The last one seals.
	ciphers   []cipher.AEAD
	digestKey []byte
	// firstKey is data key 0, which every deployment keeps for good.
	firstKey []byte
}

// Open loads a service's data keys. If the ring's first key is new, it wraps
// them all with it and adds a data key, after which the older ring keys can be dropped.
func Open(ctx context.Context, db *pg.DB, ring Ring) (*Vault, error) {
	err := db.Tx(ctx, pg.Access{}, func(tx *pg.Tx) error {
		queries := store.New(tx)
		if err := queries.LockDataKeys(ctx); err != nil {
			return err
		}
		stored, err := queries.ListDataKeys(ctx)
		if err != nil {
			return err
		}
		if len(stored) == 0 {
			if err := requireUnused(ctx, queries); err != nil {
				return err
			}
		}
		changed := map[int32][]byte{}
		next := int32(0)
		for _, row := range stored {
			key, ringIndex, ok := ring.unwrap(row.Wrapped)
			if !ok {
				return ErrWrongKey
			}
			if ringIndex != 0 {
				changed[row.ID] = key
			}
			next = row.ID + 1
		}
		if len(changed) > 0 || len(stored) == 0 {
			changed[next] = randomKey()
		}
		for id, key := range changed {
			if err := queries.PutDataKey(ctx, store.PutDataKeyParams{ID: id, Wrapped: encrypt(ring[0], nil, key, nil)}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	vault := &Vault{db: db, ring: ring}
	return vault, vault.load(ctx)
}

// requireUnused refuses a database that another organization id has used.
// Row-level security hides that organization's rows, so the database would otherwise look new.
func requireUnused(ctx context.Context, queries *store.Queries) error {
	other, err := queries.StoredOrganization(ctx)
	if other != "" {
		return fmt.Errorf("this database belongs to the organization %q: set AMBIT_ORGANIZATION_ID to that", other)
	}
	return err
}

func (v *Vault) load(ctx context.Context) error {
	stored, err := store.New(v.db.With(pg.Access{})).ListDataKeys(ctx)
	if err != nil {
		return err
	}
	keys := &keySet{}
	for _, row := range stored {
		key, _, ok := v.ring.unwrap(row.Wrapped)
		if !ok {
			return ErrWrongKey
		}
		keys.ciphers = append(keys.ciphers, newCipher(key))
		if row.ID == 0 {
			keys.firstKey = key
			if keys.digestKey, err = hkdf.Expand(sha256.New, key, "digest", sha256.Size); err != nil {
				return err
			}
		}
	}
	v.keys.Store(keys)
	return nil
}

// Seal encrypts one field of one row. The row and field are authenticated
// with it, so a value that is copied to another row or field does not decrypt.
func (v *Vault) Seal(row uuid.UUID, field string, plain []byte) []byte {
	ciphers := v.keys.Load().ciphers
	newest := len(ciphers) - 1
	header := binary.BigEndian.AppendUint16([]byte{format}, uint16(newest)) //nolint:gosec // One key is added for each rotation.
	return encrypt(ciphers[newest], header, plain, append(row[:], field...))
}

// Open decrypts what Seal returned. An empty or NULL column opens as nil.
func (v *Vault) Open(row uuid.UUID, field string, sealed []byte) ([]byte, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	if len(sealed) < headerSize || sealed[0] != format {
		return nil, fmt.Errorf("open %s of %s: unknown format", field, row)
	}
	aead, err := v.cipher(int(binary.BigEndian.Uint16(sealed[1:])))
	if err != nil {
		return nil, err
	}
	plain, err := decrypt(aead, sealed[headerSize:], append(row[:], field...))
	if err != nil {
		return nil, fmt.Errorf("open %s of %s: %w", field, row, err)
	}
	return plain, nil
}

func (v *Vault) cipher(id int) (cipher.AEAD, error) {
	if id >= len(v.keys.Load().ciphers) {
		// Another replica has started with a rotated ring since this one loaded its keys.
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if err := v.load(ctx); err != nil {
			return nil, err
		}
	}
	if ciphers := v.keys.Load().ciphers; id < len(ciphers) {
		return ciphers[id], nil
	}
	return nil, fmt.Errorf("data key %d is not stored", id)
}

// SealJSON seals a value as JSON.
func (v *Vault) SealJSON(row uuid.UUID, field string, value any) ([]byte, error) {
	plain, err := api.Marshal(value)
	if err != nil {
		return nil, err
	}
	return v.Seal(row, field, plain), nil
}

// OpenJSON fills target from what SealJSON returned. An empty or NULL column leaves it as it is.
func (v *Vault) OpenJSON(row uuid.UUID, field string, sealed []byte, target any) error {
	plain, err := v.Open(row, field, sealed)
	if err != nil || plain == nil {
		return err
	}
	return json.Unmarshal(plain, target)
}

// Digest is a keyed hash, whose key stays the same when the ring is rotated. It tells whether two secrets
// are equal, and unlike a plain hash it gives no way to guess a short one.
func (v *Vault) Digest(content []byte) []byte {
	mac := hmac.New(sha256.New, v.keys.Load().digestKey)
	mac.Write(content)
	return mac.Sum(nil)
}

// Derive returns a secret of 32 bytes for one purpose. It stays the same when the ring is rotated.
func (v *Vault) Derive(purpose string) ([]byte, error) {
	return hkdf.Expand(sha256.New, v.keys.Load().firstKey, "derived for "+purpose, sha256.Size)
}
