package e2e

import (
	"errors"
	"io"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

func TestAnAccountsStreamsAreLimitedAndNoOthers(t *testing.T) {
	s := ambittest.Shared(t)
	busy := s.NewEmployee()
	watch := func(person *ambittest.Person) (io.Closer, error) {
		stream, err := client.Open(t.Context(), person.Client, api.WatchChanges, api.Empty{})
		if err == nil {
			t.Cleanup(func() { _ = stream.Close() })
		}
		return stream, err
	}
	var last io.Closer
	for range api.MaxStreamsPerAccount {
		var err error
		last, err = watch(busy)
		must(t, err)
	}
	if _, err := watch(busy); !errors.Is(err, api.RateLimited) {
		t.Fatalf("one stream too many: %v", err)
	}
	_, err := watch(s.NewEmployee())
	must(t, err)

	must(t, last.Close())
	ambittest.Eventually(t, "the closed stream's place is free", func() bool {
		_, err := watch(busy)
		return err == nil
	})
}
