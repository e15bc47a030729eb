package auditproof

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
)

func TestTheTreeIsTlogsHoweverOftenItIsResumed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stored []tlog.Hash
		reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
			for _, index := range indexes {
				hashes = append(hashes, stored[index])
			}
			return hashes, nil
		})
		tree := &Tree{}
		for n := range rapid.Int64Range(0, 70).Draw(t, "size") {
			leaf := LeafOf(uuid.UUID{byte(n)}, nil)
			hashes, err := tlog.StoredHashes(n, leaf[:], reader)
			if err != nil {
				t.Fatal(err)
			}
			stored = append(stored, hashes...)
			if tree, err = ResumeTree(tree.Size(), tree.Edge()); err != nil {
				t.Fatal(err)
			}
			tree.Add(leaf)
		}
		if want, err := tlog.TreeHash(tree.Size(), reader); err != nil || tree.Root() != want {
			t.Fatalf("the root is %v, want %v: %v", tree.Root(), want, err)
		}
	})
}

// Stored logs and saved checkpoints would stop verifying if either of these changed.
func TestTheFormatsStayAsTheyAre(t *testing.T) {
	id := uuid.MustParse("01a2b3c4-0000-7000-8000-000000000001")
	at := time.Date(2027, 1, 31, 9, 0, 0, 120_000, time.FixedZone("", 3600))
	record := Record(api.Event{
		ID: id, Time: at, Source: "ambit/authz", Type: "route.granted", Actor: "system", Subject: "<é\n\u2028>",
		CredentialKind: api.CredentialSystem, Organization: "default", Data: []byte(`{"a": 1.10}`),
	})
	const want = `["01a2b3c4-0000-7000-8000-000000000001","2027-01-31T08:00:00.00012Z","ambit/authz","route.granted","system","<é\n` + "\u2028" +
		`>","system","00000000-0000-0000-0000-000000000000","default","{\"a\": 1.10}"]`
	if string(record) != want {
		t.Errorf("the record is\n%s, want\n%s", record, want)
	}
	// This is the seed of RFC 8032's first test vector, whose public key begins d75a98.
	seed, _ := hex.DecodeString("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
	signer, err := NewSigner(api.Authz, seed)
	if err != nil {
		t.Fatal(err)
	}
	signed, err := signer.Sign(&Tree{}, at)
	const text = "ambit/authz\n0\n47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n2027-01-31T08:00:00Z\n\n— ambit/authz "
	if err != nil || !strings.HasPrefix(signed, text) || !strings.HasSuffix(signer.key, "+AddamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea") {
		t.Errorf("the key %s signed %q: %v", signer.key, signed, err)
	}
}

func FuzzOnlyWhatWasSignedOpens(f *testing.F) {
	signer, err := NewSigner(api.Authz, make([]byte, 32))
	if err != nil {
		f.Fatal(err)
	}
	tree := &Tree{}
	tree.Add(Leaf{})
	good, _ := signer.Sign(tree, time.Unix(0, 0))
	f.Add(good, signer.key, int64(1))
	f.Add(strings.Replace(good, "\n1\n", "\n2\n", 1), "", int64(-1))
	f.Add(`["","","","audit.pruned.authz","","","","","","{\"log_size\":1}"]`, "ambit/authz+00000000+AA==", int64(3))
	f.Fuzz(func(t *testing.T, text, key string, size int64) {
		if checkpoint, err := Open(signer.Present(text)); err == nil && !checkpoint.Covers(tree) {
			t.Errorf("%q opened as %+v", text, checkpoint)
		}
		if _, err := Open(api.AuditCheckpoint{Service: api.Scopes, Key: key, Note: good}); err == nil {
			t.Error("one service's checkpoint passed for another's")
		}
		if _, ok := readPruning(api.Authz, []byte(text)); ok && !strings.HasPrefix(strings.TrimSpace(text), "[") {
			t.Errorf("%q is a pruning", text)
		}
		if resumed, err := ResumeTree(size, []byte(text)); err == nil && size < 1<<62 {
			resumed.Add(Leaf{})
			resumed.Root()
		}
	})
}
