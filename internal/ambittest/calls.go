package ambittest

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// Patience is how long a test waits for something that should happen at once.
const Patience = 30 * time.Second

var (
	transport  = &http.Transport{MaxIdleConnsPerHost: 128, ExpectContinueTimeout: Patience}
	httpClient = &http.Client{Transport: transport}
)

// Person is an account that is signed in.
type Person struct {
	api.Account
	Client *client.Client
}

// SignIn signs someone in.
func (s *Stack) SignIn(username, password string) *Person {
	s.t.Helper()
	session := Call(s.t, s.Client(""), api.SignIn, api.Login{Username: username, Password: password})
	return &Person{Account: session.Account, Client: s.Client(session.Token)}
}

// Add creates an account, whose ERP account is its username, and signs it in.
func (s *Stack) Add(role api.Role, username string) *Person {
	s.t.Helper()
	Call(s.t, s.Admin.Client, api.CreateAccount, api.NewAccount{Username: username, Password: Password, Role: role, ERPAccount: username})
	return s.SignIn(username, Password)
}

// Employee adds an ordinary user.
func (s *Stack) Employee(username string) *Person {
	s.t.Helper()
	return s.Add(api.RoleUser, username)
}

// NewEmployee adds an ordinary user whose name no other test has. Use it on a shared stack.
func (s *Stack) NewEmployee() *Person {
	s.t.Helper()
	return s.Employee(UniqueName("employee"))
}

var namesGiven atomic.Int64

// UniqueName adds a number to the prefix. Use it for a username or a route key on a shared stack.
func UniqueName(prefix string) string { return fmt.Sprintf("%s-%d", prefix, namesGiven.Add(1)) }

// PersonalToken mints a token for someone and returns a client that uses it.
func (s *Stack) PersonalToken(owner *Person, permissions ...api.Permission) *client.Client {
	s.t.Helper()
	return s.Client(Call(s.t, owner.Client, api.CreateToken, api.NewToken{Name: "a program", Permissions: permissions}).Token)
}

// Call performs an operation that must succeed.
func Call[In, Out any](t testing.TB, c *client.Client, op api.Op[In, Out], in In) *Out {
	t.Helper()
	out, err := client.Call(t.Context(), c, op, in)
	if err != nil {
		t.Fatalf("%s: %v", op.Name, err)
	}
	return out
}

// Refused performs an operation that must be refused with this code.
func Refused[In, Out any](t testing.TB, want api.Code, c *client.Client, op api.Op[In, Out], in In) *api.Error {
	t.Helper()
	_, err := client.Call(t.Context(), c, op, in)
	if !errors.Is(err, want) {
		t.Fatalf("%s: got %v, want %s", op.Name, err, want)
	}
	return api.AsError(err)
}

// Eventually waits until a condition holds, for what happens in the background.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
