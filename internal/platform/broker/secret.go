package broker

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/nats-io/nkeys"

	"github.com/ambitworks/ambit/api"
)

// Secret is the root of a deployment's NATS credentials.
type Secret string

// Password is one service's NATS password. It reveals neither the secret nor another service's.
type Password string

// PasswordOf derives a service's password. Its NATS user has the service's name.
func (s Secret) PasswordOf(service api.Service) Password {
	return Password(hex.EncodeToString(derive(string(s), string(service))))
}

// System derives the password of SystemUser from that of agentbus.
func (p Password) System() Password {
	return Password(hex.EncodeToString(derive(string(p), SystemUser)))
}

// Issuer derives the key that signs auth callout answers from the password of agentbus.
func (p Password) Issuer() (nkeys.KeyPair, error) {
	return nkeys.FromRawSeed(nkeys.PrefixByteAccount, derive(string(p), "callout"))
}

func derive(secret, purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("ambit nats " + purpose))
	return mac.Sum(nil)
}
