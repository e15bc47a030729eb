package auditproof

import (
	"bytes"
	"crypto/sha256"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// LeafSize is the size of an id and a digest.
const LeafSize = len(uuid.UUID{}) + sha256.Size

// Leaf is an event's id and then the SHA-256 of its record. An id begins with its time,
// so the leaf of an event that is gone still shows whether it was old enough to be pruned.
type Leaf [LeafSize]byte

// NewLeaf returns the leaf with this id and digest.
func NewLeaf(id uuid.UUID, digest []byte) (leaf Leaf) {
	copy(leaf[:], id[:])
	copy(leaf[len(id):], digest)
	return leaf
}

// LeafOf returns the leaf of a record.
func LeafOf(id uuid.UUID, record []byte) Leaf {
	digest := sha256.Sum256(record)
	return NewLeaf(id, digest[:])
}

// ID is the event's id.
func (l Leaf) ID() uuid.UUID { return uuid.UUID(l[:len(uuid.UUID{})]) }

// Digest is the SHA-256 of the event's record.
func (l Leaf) Digest() []byte { return l[len(uuid.UUID{}):] }

// A record's fields, in their order.
const (
	idField = iota
	timeField
	sourceField
	typeField
	actorField
	subjectField
	credentialKindField
	credentialIDField
	organizationField
	dataField
	fieldCount
)

// Record is the one spelling of an event that is hashed: a JSON array of strings, written as RFC 8785 says.
// Stored logs depend on it, so it must never change for an event that exists.
func Record(event api.Event) jsontext.Value {
	fields := [fieldCount]string{
		idField:             event.ID.String(),
		timeField:           event.Time.UTC().Format(time.RFC3339Nano),
		sourceField:         event.Source,
		typeField:           event.Type,
		actorField:          event.Actor,
		subjectField:        event.Subject,
		credentialKindField: string(event.CredentialKind),
		credentialIDField:   event.CredentialID.String(),
		organizationField:   event.Organization,
		dataField:           string(event.Data),
	}
	const usualBytes = 320
	record := append(make([]byte, 0, usualBytes+2*len(event.Data)), '[')
	for i, field := range fields {
		if i > 0 {
			record = append(record, ',')
		}
		record, _ = jsontext.AppendQuote(record, field) // PostgreSQL stores only valid UTF-8.
	}
	return append(record, ']')
}

func isRecordOf(id uuid.UUID, record []byte) bool {
	return bytes.HasPrefix(record, []byte(`["`+id.String()+`"`))
}

// Pruning is the data of the event that records one batch of a pruning.
type Pruning struct {
	Before time.Time `json:"before"`
	Events int64     `json:"events"`
	// Of the log's first LogSize events, all were deleted whose ids are Through or lower.
	// Both are zero in a pruning from before there was a log.
	Through uuid.UUID `json:"through"`
	LogSize int64     `json:"log_size"`
}

// readPruning returns false for a record that is not of a pruning of this service's log.
func readPruning(service api.Service, record []byte) (pruning Pruning, ok bool) {
	var fields [fieldCount]string
	if json.Unmarshal(record, &fields) != nil || fields[typeField] != "audit.pruned."+string(service) {
		return pruning, false
	}
	ok = json.Unmarshal([]byte(fields[dataField]), &pruning) == nil
	return pruning, ok
}

// timeOf returns the time with which an id begins.
func timeOf(id uuid.UUID) time.Time { return time.Unix(id.Time().UnixTime()).UTC() }
