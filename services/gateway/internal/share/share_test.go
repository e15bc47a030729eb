package share

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

func newLedger() *Ledger { return NewLedger(5*time.Second, slog.New(slog.DiscardHandler)) }

func tokenOf(owner uuid.UUID) Caller {
	return Caller{Kind: api.CredentialPersonalToken, Credential: uuid.New(), Owner: owner}
}

// call makes a call that the service takes this long to answer.
func call(l *Ledger, caller Caller, spec *api.Spec, takes time.Duration) error {
	ctx, leave := l.OnBehalfOf(context.Background(), caller)
	defer leave()
	done, err := l.Admit(ctx, spec, "", api.Input{Body: []byte(waitParameter)})
	if err == nil {
		time.Sleep(takes)
		done()
	}
	return err
}

func expectEmpty(t *testing.T, l *Ledger) {
	t.Helper()
	if len(l.members)+len(l.groups) > 0 || l.credentials != (pool{}) || l.addresses != (pool{}) {
		t.Errorf("with nothing open, the ledger holds %d callers, %v and %v", len(l.members), l.credentials, l.addresses)
	}
}

func TestAnOwnersTokensTogetherLeaveRoomForOthersAndForTheOwner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger()
		owner := uuid.New()
		var flood sync.WaitGroup
		var token Caller
		for range 8 {
			rogue := tokenOf(owner)
			token = rogue
			for range api.MaxCallerRequests {
				flood.Go(func() { _ = call(l, rogue, api.GetMe.Spec, time.Second) })
			}
		}
		synctest.Wait()
		if err := call(l, tokenOf(owner), api.GetMe.Spec, 0); !errors.Is(err, api.RateLimited) {
			t.Errorf("one more token of the owner: %v", err)
		}
		began := time.Now()
		signedIn := Caller{Kind: api.CredentialSession, Credential: uuid.New(), Owner: owner}
		err := errors.Join(
			call(l, tokenOf(uuid.New()), api.GetMe.Spec, 0),
			call(l, signedIn, api.GetMe.Spec, 0),
			call(l, token, api.RevokeEndpoint.Spec, 0),
			call(l, Caller{Address: "192.0.2.1"}, api.SignIn.Spec, 0))
		if err != nil || time.Since(began) > 0 {
			t.Errorf("the others waited %s, and got %v", time.Since(began), err)
		}
		flood.Wait()
		expectEmpty(t, l)
	})
}

func TestAllThatIsTakenIsGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		l := newLedger()
		owner := uuid.New()
		callers := []Caller{tokenOf(owner), tokenOf(owner), tokenOf(uuid.New()), {Address: "192.0.2.1"}, {Address: "192.0.2.1", Target: "a"}}
		specs := []*api.Spec{api.GetMe.Spec, api.GetTodo.Spec, api.ClaimTodos.Spec, api.SignIn.Spec, api.RevokeToken.Spec}
		var all sync.WaitGroup
		for range 10_000 {
			caller := callers[random.IntN(len(callers))]
			spec := specs[random.IntN(len(specs))]
			starts := time.Duration(random.IntN(2000)) * time.Millisecond
			takes := time.Duration(random.IntN(3000)) * time.Millisecond
			all.Go(func() {
				time.Sleep(starts)
				if err := call(l, caller, spec, takes); err != nil && !errors.Is(err, api.RateLimited) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		expectEmpty(t, l)
	})
}

func FuzzABodyAndItsAnswerPassUnchanged(f *testing.F) {
	f.Add([]byte("{}"), uint16(1), true, false)
	f.Add([]byte("12345678"), uint16(smallBody/8), false, true)
	f.Add([]byte("abcdefg"), uint16(50_000), false, false)
	f.Add([]byte{}, uint16(0), false, true)
	f.Fuzz(func(t *testing.T, part []byte, times uint16, announced, halves bool) {
		sent := bytes.Repeat(part[:min(len(part), 16)], int(times))
		var body io.Reader = bytes.NewReader(sent)
		if halves {
			body = iotest.HalfReader(body)
		}
		request := httptest.NewRequest(http.MethodPost, "/", body)
		request.ContentLength = -1
		if announced {
			request.ContentLength = int64(len(sent))
		}
		answer := httptest.NewRecorder()
		l := newLedger()
		l.Serve(Caller{Address: "192.0.2.1"}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			got, err := io.ReadAll(r.Body)
			if err != nil {
				t.Fatal(err)
			}
			w.WriteHeader(http.StatusOK)
			_, _ = w.Write(got)
		}), answer, request)
		if !bytes.Equal(answer.Body.Bytes(), sent) || answer.Header().Get("Connection") != "" {
			t.Errorf("sent %d bytes, and got %d with %v", len(sent), answer.Body.Len(), answer.Header())
		}
		expectEmpty(t, l)
	})
}
