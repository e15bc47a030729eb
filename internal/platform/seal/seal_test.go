package seal

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/crypto/chacha20poly1305"
	"pgregory.net/rapid"
)

// Rotation needs a database and replicas, so TestKeysRotateWhileReplicasRun in the server's package tests it.

func vaultWith(dataKeys ...[]byte) *Vault {
	keys := &keySet{digestKey: dataKeys[0]}
	for _, key := range dataKeys {
		keys.ciphers = append(keys.ciphers, newCipher(key))
	}
	vault := &Vault{}
	vault.keys.Store(keys)
	return vault
}

func TestASealedValueOpensOnlyWholeAndWhereItWasSealed(t *testing.T) {
	vault := vaultWith(randomKey())
	stranger := vaultWith(randomKey())
	rapid.Check(t, func(t *rapid.T) {
		row := uuid.UUID(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "row"))
		field := rapid.String().Draw(t, "field")
		plain := rapid.SliceOf(rapid.Byte()).Draw(t, "plain")
		sealed := vault.Seal(row, field, plain)
		if opened, err := vault.Open(row, field, sealed); err != nil || !bytes.Equal(opened, plain) {
			t.Fatalf("opened as %q: %v", opened, err)
		}
		if bytes.Equal(sealed, vault.Seal(row, field, plain)) {
			t.Fatal("sealing twice gave the same bytes, which would show that two values are equal")
		}

		mustFail := func(what string, v *Vault, row uuid.UUID, field string, sealed []byte) {
			if opened, err := v.Open(row, field, sealed); err == nil {
				t.Fatalf("%s, it opened as %q", what, opened)
			}
		}
		otherRow := row
		otherRow[rapid.IntRange(0, 15).Draw(t, "byte of the row")]++
		changed := bytes.Clone(sealed)
		changed[rapid.IntRange(headerSize, len(sealed)-1).Draw(t, "byte to change")]++
		mustFail("in another row", vault, otherRow, field, sealed)
		mustFail("in another field", vault, row, field+"x", sealed)
		mustFail("under another key", stranger, row, field, sealed)
		mustFail("changed", vault, row, field, changed)
		mustFail("cut short", vault, row, field, sealed[:rapid.IntRange(1, len(sealed)-1).Draw(t, "length")])
		mustFail("in an unknown format", vault, row, field, append([]byte{2}, sealed[1:]...))
	})
}

// Stored values have this layout, so it is read here without the package's help.
func TestFormat1IsTheNewestKeysIDANonceAndTheCiphertext(t *testing.T) {
	older := randomKey()
	newer := randomKey()
	row := uuid.New()
	rotated := vaultWith(older, newer)
	sealed := rotated.Seal(row, "text", []byte("order 7"))
	if !bytes.HasPrefix(sealed, []byte{1, 0, 1}) {
		t.Fatalf("the header is %v", sealed[:3])
	}
	aead, err := chacha20poly1305.NewX(newer)
	if err != nil {
		t.Fatal(err)
	}
	if plain, err := aead.Open(nil, sealed[3:27], sealed[27:], []byte(string(row[:])+"text")); string(plain) != "order 7" {
		t.Errorf("opened as %q: %v", plain, err)
	}
	earlier := vaultWith(older).Seal(row, "text", []byte("order 6"))
	if plain, err := rotated.Open(row, "text", earlier); string(plain) != "order 6" {
		t.Errorf("a value from before the rotation opened as %q: %v", plain, err)
	}
}

func TestAnEmptyColumnLeavesItsTargetAlone(t *testing.T) {
	vault := vaultWith(randomKey())
	row := uuid.New()
	target := "as it was"
	if err := vault.OpenJSON(row, "output", nil, &target); err != nil || target != "as it was" {
		t.Errorf("got %q, %v", target, err)
	}
	sealed, err := vault.SealJSON(row, "output", "华东")
	if err != nil {
		t.Fatal(err)
	}
	if err := vault.OpenJSON(row, "output", sealed, &target); err != nil || target != "华东" {
		t.Errorf("got %q, %v", target, err)
	}
}

func TestADigestDependsOnTheContentAndTheKey(t *testing.T) {
	vault := vaultWith(randomKey())
	digest := vault.Digest([]byte("1234"))
	if !bytes.Equal(digest, vault.Digest([]byte("1234"))) {
		t.Error("equal content has different digests")
	}
	if bytes.Equal(digest, vault.Digest([]byte("1235"))) {
		t.Error("different content has the same digest")
	}
	if bytes.Equal(digest, vaultWith(randomKey()).Digest([]byte("1234"))) {
		t.Error("the digest can be computed without the key")
	}
}

func TestARingIsReadAsPeopleSaveIt(t *testing.T) {
	keys := [][]byte{randomKey(), randomKey()}
	first := base64.StdEncoding.EncodeToString(keys[0])
	second := hex.EncodeToString(keys[1])
	for _, text := range []string{
		first + "," + second,
		" " + first + " , " + strings.ToUpper(second) + ",",
		"\ufeff" + first + "\r\n" + second + "\r\n",
	} {
		ring, err := ParseRing(text)
		if err != nil || len(ring) != len(keys) {
			t.Fatalf("%q gave %d keys: %v", text, len(ring), err)
		}
		for want, key := range keys {
			dataKey, got, ok := ring.unwrap(encrypt(newCipher(key), nil, []byte("a data key"), nil))
			if !ok || got != want || string(dataKey) != "a data key" {
				t.Errorf("%q: key %d is not in its place", text, want)
			}
		}
	}
}

func TestABadKeyIsNamedByItsPlaceAndNotShown(t *testing.T) {
	good := NewKey()
	for _, bad := range []string{good[:40], hex.EncodeToString(randomKey()[:16]), "correct-horse-battery-staple-1234"} {
		_, err := ParseRing(good + "," + bad)
		if err == nil || !strings.Contains(err.Error(), "key 2") || strings.Contains(err.Error(), bad) {
			t.Errorf("%q: %v", bad, err)
		}
	}
	if _, err := ParseRing(" ,\n"); err == nil {
		t.Error("a ring with no key was accepted")
	}
}
