package ambittest

import (
	"context"
	"os"
	"sync"
	"testing"
)

var shared struct {
	mu    sync.Mutex
	stack *Stack
}

// Shared returns the deployment that a package's tests share. It starts on first use.
//
// The test keeps to accounts from NewEmployee and route keys from UniqueName. A test that
// changes settings, stops a service, or counts every row or event needs Start instead.
// An error that the server logs fails every test that is using it at the time.
func Shared(t testing.TB) *Stack {
	t.Helper()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.stack == nil {
		shared.stack = startShared(t)
	}
	s := *shared.stack
	s.t = t
	s.failOnLoggedErrors()
	return &s
}

func startShared(t testing.TB) *Stack {
	t.Helper()
	database := takeDatabase(t)
	dataDir, err := os.MkdirTemp("", "ambit-test-") // t.TempDir would end with this test.
	if err != nil {
		t.Fatal(err)
	}
	afterAllTests(func() { _ = os.RemoveAll(dataDir) })
	s := newStack(t, database, dataDir)
	s.Server = s.startServer(context.Background(), s.settings)
	afterAllTests(s.Stop)
	s.Admin = s.SignIn(s.settings.AdminUsername, s.settings.AdminPassword)
	return s
}
