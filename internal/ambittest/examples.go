package ambittest

import (
	"context"
	"fmt"
	"testing"
)

// MainWithExamples is Main for a package whose examples call a deployment. Examples have
// no testing.T to start one with, so prepare gets the shared one before any of them runs.
func MainWithExamples(m *testing.M, prepare func(testing.TB, *Stack)) int {
	return Main(runner(func() int {
		t := noTest{}
		prepare(t, Shared(t))
		return m.Run()
	}))
}

type runner func() int

func (run runner) Run() int { return run() }

// noTest has the methods of testing.TB that a Stack uses. A failure panics, so that Main still cleans up.
type noTest struct{ testing.TB }

func (noTest) Helper()                           {}
func (noTest) Context() context.Context          { return context.Background() }
func (noTest) Cleanup(func())                    {}
func (noTest) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (noTest) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
