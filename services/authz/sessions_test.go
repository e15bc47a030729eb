package authz_test

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/audit"
)

func TestPasswordsHaveNoLengthRule(t *testing.T) {
	s := ambittest.Start(t)
	long := strings.Repeat("a", 5000)
	for username, password := range map[string]string{"short": "x", "long": long + "1"} {
		ambittest.Call(t, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: username, Password: password, Role: api.RoleUser})
		s.SignIn(username, password)
	}
	wrong := ambittest.Refused(t, api.Unauthenticated, s.Client(""), api.SignIn, api.Login{Username: "long", Password: long + "2"})
	unknown := ambittest.Refused(t, api.Unauthenticated, s.Client(""), api.SignIn, api.Login{Username: "nobody", Password: "x"})
	if wrong.Detail != unknown.Detail {
		t.Errorf("a wrong password gets %q, an unknown username %q", wrong.Detail, unknown.Detail)
	}
	ambittest.Refused(t, api.InvalidRequest, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: "empty", Role: api.RoleUser})
}

func TestGuessingIsSlowedAndLocksNobodyOut(t *testing.T) {
	s := ambittest.Start(t)
	s.Employee("mei")
	ambittest.Refused(t, api.Unauthenticated, s.Client(""), api.SignIn, api.Login{Username: "mei", Password: "a slip"})
	s.SignIn("mei", ambittest.Password)

	stranger := s.Client("")
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2)}}
	stranger.HTTP = &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}}
	const guesses = 40
	var checked, refused atomic.Int32
	var all sync.WaitGroup
	for range guesses {
		all.Go(func() {
			_, err := client.Call(t.Context(), stranger, api.SignIn, api.Login{Username: "MEI", Password: "a guess"})
			if errors.Is(err, api.Unauthenticated) {
				checked.Add(1)
			} else if errors.Is(err, api.RateLimited) && api.AsError(err).RetryAfter > 0 {
				refused.Add(1)
			}
		})
	}
	all.Wait()
	if checked.Load() < api.FreeSignInFailures || refused.Load() < guesses/2 || checked.Load()+refused.Load() != guesses {
		t.Errorf("%d guesses were checked and %d refused", checked.Load(), refused.Load())
	}
	s.SignIn("mei", ambittest.Password)
}

func TestSignInsExpireAndEnd(t *testing.T) {
	s := ambittest.Start(t)
	first := s.Employee("mei")
	second := s.SignIn("mei", ambittest.Password)
	third := s.SignIn("mei", ambittest.Password)
	token := s.PersonalToken(first, api.TaskRead)

	ambittest.Call(t, third.Client, api.SignOut, api.Empty{})
	ambittest.Refused(t, api.Unauthenticated, third.Client, api.GetMe, api.Empty{})

	ambittest.Refused(t, api.Forbidden, first.Client, api.ChangePassword, api.PasswordChange{CurrentPassword: "wrong", NewPassword: "new"})
	ambittest.Call(t, first.Client, api.ChangePassword, api.PasswordChange{CurrentPassword: ambittest.Password, NewPassword: "new"})
	ambittest.Refused(t, api.Unauthenticated, second.Client, api.GetMe, api.Empty{})
	ambittest.Call(t, token, api.GetMe, api.Empty{})
	if listed := ambittest.Call(t, s.Admin.Client, api.ListSessions, api.AccountPage{ID: first.ID}); len(listed.Items) != 1 {
		t.Errorf("sign-ins: %v", listed.Items)
	}

	ambittest.Call(t, s.Admin.Client, api.RevokeSessions, api.ByID{ID: first.ID})
	ambittest.Refused(t, api.Unauthenticated, first.Client, api.GetMe, api.Empty{})
	ambittest.Refused(t, api.Unauthenticated, token, api.GetMe, api.Empty{})

	last := s.SignIn("mei", "new")
	s.Exec(`update authz.credentials set expires_at = now() where account_id = $1`, last.ID)
	ambittest.Refused(t, api.Unauthenticated, last.Client, api.GetMe, api.Empty{})
}

func TestAResetClosesStreamsAndIsShownToTheEmployee(t *testing.T) {
	s := ambittest.Start(t)
	mei := s.Employee("mei")
	token := s.PersonalToken(mei, api.TaskRead)
	stream, err := client.Open(t.Context(), mei.Client, api.WatchChanges, api.Empty{})
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(ambittest.Patience, func() { _ = stream.Close() }).Stop()
	lines := bufio.NewReader(stream)
	ambittest.Call(t, s.Admin.Client, api.UpdateAccount, api.AccountChange{ID: mei.ID, DisplayName: new("Mei")})
	for line := ""; line != "event: changed\n"; {
		if line, err = lines.ReadString('\n'); err != nil {
			t.Fatalf("no notice of the change: %v", err)
		}
	}

	ambittest.Call(t, s.Admin.Client, api.ResetPassword, api.NewPassword{ID: mei.ID, Password: "reset"})
	if _, err := io.Copy(io.Discard, lines); err != nil {
		t.Errorf("the stream did not end: %v", err)
	}
	ambittest.Refused(t, api.Unauthenticated, token, api.GetMe, api.Empty{})
	mei = s.SignIn("mei", "reset")
	if events := s.Events(audit.PasswordReset); mei.PasswordResetAt == nil || len(events) != 1 || events[0].Actor != s.Admin.ID.String() {
		t.Errorf("notice %v, events %v", mei.PasswordResetAt, events)
	}
	ambittest.Call(t, mei.Client, api.ChangePassword, api.PasswordChange{CurrentPassword: "reset", NewPassword: "mine"})
	if me := ambittest.Call(t, mei.Client, api.GetMe, api.Empty{}); me.PasswordResetAt != nil {
		t.Error("the notice outlived the change")
	}
}
