package auditproof

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/ambitworks/ambit/api"
)

// Checkpoint is what a signed checkpoint says.
type Checkpoint struct {
	Size int64
	Root tlog.Hash
	// Time is when the log reached that size.
	Time time.Time
}

// Covers reports whether the checkpoint is of exactly this tree.
func (c Checkpoint) Covers(tree *Tree) bool { return c.Size == tree.Size() && c.Root == tree.Root() }

// Signer signs one service's checkpoints.
type Signer struct {
	service api.Service
	signer  note.Signer
	key     string
}

// NewSigner makes the key that follows from a secret of 32 bytes.
func NewSigner(service api.Service, seed []byte) (*Signer, error) {
	private, public, err := note.GenerateKey(bytes.NewReader(seed), logName(service))
	if err != nil {
		return nil, err
	}
	signer, err := note.NewSigner(private)
	return &Signer{service: service, signer: signer, key: public}, err
}

func logName(service api.Service) string { return "ambit/" + string(service) }

// Sign returns the note that vouches for a tree. Its first three lines are those of a C2SP checkpoint.
func (s *Signer) Sign(tree *Tree, now time.Time) (string, error) {
	text := fmt.Sprintf("%s\n%d\n%s\n%s\n", logName(s.service), tree.Size(), tree.Root(), now.UTC().Format(time.RFC3339))
	signed, err := note.Sign(&note.Note{Text: text}, s.signer)
	return string(signed), err
}

// Present puts a note together with the key that should have signed it.
func (s *Signer) Present(signed string) api.AuditCheckpoint {
	return api.AuditCheckpoint{Service: s.service, Key: s.key, Note: signed}
}

// Open checks a checkpoint's signature against the key that it names, and reads it.
func Open(signed api.AuditCheckpoint) (checkpoint Checkpoint, err error) {
	verifier, err := note.NewVerifier(signed.Key)
	if err != nil {
		return checkpoint, errors.New("its key cannot be read")
	}
	opened, err := note.Open([]byte(signed.Note), note.VerifierList(verifier))
	if err != nil {
		return checkpoint, errors.New("its signature does not match")
	}
	lines := strings.Split(opened.Text, "\n")
	if len(lines) < 4 || lines[0] != logName(signed.Service) {
		return checkpoint, fmt.Errorf("it is not a checkpoint of %s", signed.Service)
	}
	var sizeErr, rootErr, timeErr error
	checkpoint.Size, sizeErr = strconv.ParseInt(lines[1], 10, 64)
	checkpoint.Root, rootErr = tlog.ParseHash(lines[2])
	checkpoint.Time, timeErr = time.Parse(time.RFC3339, lines[3])
	if errors.Join(sizeErr, rootErr, timeErr) != nil || checkpoint.Size < 0 {
		return checkpoint, errors.New("its size, hash or time cannot be read")
	}
	return checkpoint, nil
}
