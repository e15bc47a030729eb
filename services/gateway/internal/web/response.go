package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/bus"
)

// These header values are shared, to save every response their allocation.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
	noSniff     = []string{"nosniff"}
)

// autoLengthBytes is a size up to which net/http buffers a body and sets Content-Length itself, more cheaply than we can.
const autoLengthBytes = 1024

// Refusal is the reply for an error. One that is not a refusal is hidden behind api.Internal.
func Refusal(err error) bus.Reply {
	problem := api.AsError(err)
	if problem == nil {
		problem = api.AsError(api.Internal)
	}
	return bus.Refusal(problem)
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, err error) { WriteReply(w, "", Refusal(err)) }

// WriteReply answers with an operation's reply. media is its type on success, or "" for JSON.
func WriteReply(w http.ResponseWriter, media string, reply bus.Reply) {
	header := w.Header()
	header["Cache-Control"] = noStore
	header["X-Content-Type-Options"] = noSniff
	switch {
	case reply.Status == http.StatusNoContent:
		w.WriteHeader(reply.Status)
		return
	case reply.Failed():
		header["Content-Type"] = problemType
		if reply.Status == http.StatusUnauthorized {
			header.Set("WWW-Authenticate", "Bearer")
		}
		if problem := api.DecodeError(reply.Body); problem != nil && problem.RetryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(problem.RetryAfter))
		}
	case media != "":
		header.Set("Content-Type", media)
	case len(reply.Body) > 0:
		header["Content-Type"] = jsonType
	}
	if len(reply.Body) > autoLengthBytes {
		header["Content-Length"] = []string{strconv.Itoa(len(reply.Body))}
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body)
}

// Stream is a response that is written piece by piece. Until the first piece, it can still be refused.
type Stream struct {
	// FileName makes a browser save the response.
	FileName string
	// Status is 200 unless it is set.
	Status int

	w     http.ResponseWriter
	media string
	begun bool
}

// NewStream returns a stream of this media type.
func NewStream(w http.ResponseWriter, media string) *Stream { return &Stream{w: w, media: media} }

// Begun reports whether anything has been written.
func (s *Stream) Begun() bool { return s.begun }

// attachment names a file as RFC 6266 says. Programs that know only the plain form get an ASCII name.
func attachment(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`"\%`, r) {
			return '_'
		}
		return r
	}, name)
	value := `attachment; filename="` + plain + `"`
	if plain != name {
		value += "; filename*=UTF-8''" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	}
	return value
}

// Write sends a piece at once. It gives up on a reader that has stopped reading.
func (s *Stream) Write(piece []byte) (int, error) {
	if !s.begun {
		s.begun = true
		header := s.w.Header()
		header["Cache-Control"] = noStore
		header["X-Content-Type-Options"] = noSniff
		header.Set("Content-Type", s.media)
		if strings.HasPrefix(s.media, "text/csv") {
			header.Set("Content-Type", "text/csv; charset=utf-8")
		}
		header.Set("X-Accel-Buffering", "no")
		if s.FileName != "" {
			header.Set("Content-Disposition", attachment(s.FileName))
			// Should a browser show the file all the same, it runs nothing, and is no page of Ambit's.
			header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
		}
		if s.Status != 0 {
			s.w.WriteHeader(s.Status)
		}
	}
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
	count, err := s.w.Write(piece)
	if err != nil {
		return count, err
	}
	return count, control.Flush()
}
