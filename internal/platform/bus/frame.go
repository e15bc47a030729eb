package bus

import (
	"cmp"
	"encoding/binary"
	"iter"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
)

// Messages between services use a small binary format, because NATS headers would carry the
// same fields at several times the cost. docs/architecture.md describes it.
//
// A message of calls is a deadline, and then each call. A message of replies is, for each
// reply, the index of its call in the batch, a status and a body.

// frameVersion is the version of that format. Replicas of two releases run side by side during
// an upgrade, so any change needs a new version, which its messages name in versionHeader.
const frameVersion = "1"

// versionHeader is the NATS header that names a message's format. Version 1 leaves it out.
const versionHeader = "Ambit-Frame-Version"

func versionOf(msg *nats.Msg) string { return cmp.Or(msg.Header.Get(versionHeader), "1") }

// framingBytes is the most that a message adds to a lone call or to a reply's body.
const framingBytes = 3 * binary.MaxVarintLen64

// keepAliveIndex is the index of a reply that says only that the batch's long polls are still open.
const keepAliveIndex = -1

// request is a call between services.
type request struct {
	from        From
	traceparent string
	input       api.Input
}

func (r request) marshal() []byte {
	frame := make([]byte, 0, 128+len(r.input.Body))
	for _, field := range [...]string{r.from.Token, r.from.Address, r.traceparent} {
		frame = appendField(frame, field)
	}
	frame = appendPairs(frame, r.input.Params)
	frame = appendPairs(frame, r.input.Header)
	return appendField(frame, r.input.Body)
}

func marshalCalls(deadline time.Time, frames [][]byte) []byte {
	size := framingBytes
	for _, frame := range frames {
		size += len(frame)
	}
	message := binary.AppendVarint(make([]byte, 0, size), deadline.UnixMilli())
	for _, frame := range frames {
		message = append(message, frame...)
	}
	return message
}

// unmarshalCalls returns no calls for a message that is malformed.
func unmarshalCalls(message []byte) (deadline time.Time, calls []request) {
	reader := frameReader{rest: message}
	deadline = time.UnixMilli(reader.number())
	for len(reader.rest) > 0 {
		calls = append(calls, request{
			from: From{Token: reader.text(), Address: reader.text()}, traceparent: reader.text(),
			input: api.Input{Params: reader.pairs(), Header: reader.pairs(), Body: reader.field()},
		})
	}
	if reader.broken {
		return deadline, nil
	}
	return deadline, calls
}

func appendReply(message []byte, index int, reply Reply) []byte {
	message = binary.AppendVarint(message, int64(index))
	message = binary.AppendVarint(message, int64(reply.Status))
	return appendField(message, reply.Body)
}

func unmarshalReplies(message []byte) iter.Seq2[int, Reply] {
	return func(yield func(int, Reply) bool) {
		reader := frameReader{rest: message}
		for len(reader.rest) > 0 {
			index := int(reader.number())
			reply := Reply{Status: int(reader.number()), Body: reader.field()}
			if reader.broken || !yield(index, reply) {
				return
			}
		}
	}
}

func appendField[T string | []byte](frame []byte, field T) []byte {
	return append(binary.AppendVarint(frame, int64(len(field))), field...)
}

// appendPairs writes names and values in turn, and then an empty name.
func appendPairs(frame []byte, pairs map[string][]string) []byte {
	for name, values := range pairs {
		for _, value := range values {
			if name != "" {
				frame = appendField(frame, name)
				frame = appendField(frame, value)
			}
		}
	}
	return appendField(frame, "")
}

// frameReader reads fields in order. After a malformed one, broken is set and every read returns nothing.
type frameReader struct {
	rest   []byte
	broken bool
}

func (f *frameReader) number() int64 {
	value, size := binary.Varint(f.rest)
	if size <= 0 {
		f.rest = nil
		f.broken = true
		return 0
	}
	f.rest = f.rest[size:]
	return value
}

// field returns a slice of the message with no spare capacity, so that appending to it cannot overwrite the next field.
func (f *frameReader) field() []byte {
	length := f.number()
	if length < 0 || length > int64(len(f.rest)) {
		f.rest = nil
		f.broken = true
		return nil
	}
	field := f.rest[:length:length]
	f.rest = f.rest[length:]
	return field
}

func (f *frameReader) text() string { return string(f.field()) }

func (f *frameReader) pairs() map[string][]string {
	var pairs map[string][]string
	for name := f.text(); name != ""; name = f.text() {
		if pairs == nil {
			pairs = map[string][]string{}
		}
		pairs[name] = append(pairs[name], f.text())
	}
	return pairs
}
