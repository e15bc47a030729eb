// Package token mints bearer tokens and hashes them for storage.
package token

import (
	"crypto/rand"
	"crypto/sha256"

	"github.com/ambitworks/ambit/api"
)

// New returns a token of this kind, to be shown once, and the hash to store.
func New(kind api.Kind) (token string, hash []byte) {
	token = kind.TokenPrefix() + rand.Text() + rand.Text()
	return token, Hash(token)
}

// Hash is what a token is stored and looked up by. Tokens are random, so a fast hash is enough.
func Hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// HashAll hashes tokens, in order.
func HashAll(tokens []string) [][]byte {
	hashes := make([][]byte, len(tokens))
	for i, token := range tokens {
		hashes[i] = Hash(token)
	}
	return hashes
}
