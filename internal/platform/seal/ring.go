// Package seal encrypts data at rest.
//
// Each service seals with data keys of its own, which it stores wrapped by the
// operator's key ring. Rotating the ring therefore rewrites a few rows, however
// much is stored.
package seal

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"
)

// Ring is the operator's keys. The first encrypts the data keys, and any of them may decrypt one.
type Ring []cipher.AEAD

// NewKey returns a random key in the form that ParseRing reads.
func NewKey() string { return base64.StdEncoding.EncodeToString(randomKey()) }

func randomKey() []byte {
	key := make([]byte, chacha20poly1305.KeySize)
	_, _ = rand.Read(key)
	return key
}

// ParseRing reads 32-byte keys in base64 or hex, separated by commas or white space.
func ParseRing(text string) (Ring, error) {
	var ring Ring
	for i, field := range strings.Fields(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), ",", " ")) {
		key, err := hex.DecodeString(field)
		if err != nil {
			key, err = base64.StdEncoding.DecodeString(field)
		}
		if err != nil || len(key) != chacha20poly1305.KeySize {
			return nil, fmt.Errorf("encryption key %d is not 32 bytes in base64 or hex; `openssl rand -base64 32` makes one", i+1)
		}
		ring = append(ring, newCipher(key))
	}
	if len(ring) == 0 {
		return nil, errors.New("no encryption key is given")
	}
	return ring, nil
}

// newCipher returns XChaCha20-Poly1305, whose long random nonces set no limit on how much one key seals.
func newCipher(key []byte) cipher.AEAD {
	aead, err := chacha20poly1305.NewX(key)
	if err != nil {
		panic(err) // Every caller has checked the length.
	}
	return aead
}

// Opens reports whether the ring opens a data key as the table data_keys holds it.
func (r Ring) Opens(wrapped []byte) bool {
	_, _, ok := r.unwrap(wrapped)
	return ok
}

// unwrap opens a data key and tells which key of the ring did it.
func (r Ring) unwrap(wrapped []byte) (key []byte, ringIndex int, ok bool) {
	for i, aead := range r {
		if key, err := decrypt(aead, wrapped, nil); err == nil {
			return key, i, true
		}
	}
	return nil, 0, false
}

// encrypt appends a nonce and the ciphertext to header. Decrypting needs the same associatedData.
func encrypt(aead cipher.AEAD, header, plain, associatedData []byte) []byte {
	out := make([]byte, len(header)+aead.NonceSize(), len(header)+aead.NonceSize()+len(plain)+aead.Overhead())
	nonce := out[copy(out, header):]
	_, _ = rand.Read(nonce)
	return aead.Seal(out, nonce, plain, associatedData)
}

func decrypt(aead cipher.AEAD, sealed, associatedData []byte) ([]byte, error) {
	if len(sealed) < aead.NonceSize() {
		return nil, errors.New("too short")
	}
	return aead.Open(nil, sealed[:aead.NonceSize()], sealed[aead.NonceSize():], associatedData)
}
