package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// startUpload sends all of the largest delivery but its last byte. If it is answered, the body goes to answers.
func startUpload(t *testing.T, s *ambittest.Stack, hook string, answers chan<- []byte) net.Conn {
	conn, err := net.Dial("tcp", s.Config.HTTPAddr)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s%s HTTP/1.1\r\nHost: ambit\r\nContent-Length: %d\r\n\r\n", api.IngestPath, hook, api.MaxDeliveryBytes)
	must(t, err)
	go func() { _, _ = conn.Write(make([]byte, api.MaxDeliveryBytes-1)) }()
	go func() {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answers <- body
	}()
	return conn
}

func TestBodiesPastTheGatewaysLimitAreRefusedUntilOthersEnd(t *testing.T) {
	s := ambittest.Start(t)
	saveRoute(t, s)
	owner := equip(t, s, s.Employee("owner"))
	// One more than fits. Which of them is refused depends on the order in which the gateway reads.
	count := api.MaxBodyBytesInFlight/api.MaxDeliveryBytes + 1
	answers := make(chan []byte, count)
	var uploads []net.Conn
	for range count {
		uploads = append(uploads, startUpload(t, s, owner.hook, answers))
	}
	var refusal *api.Error
	select {
	case body := <-answers:
		refusal = api.DecodeError(body)
	case <-time.After(ambittest.Patience):
	}
	if refusal == nil || refusal.Code != api.Unavailable {
		t.Fatalf("got %v, want one upload to be refused as unavailable", refusal)
	}
	if refusal.RetryAfter == 0 {
		t.Error("the refusal does not say when to try again")
	}
	ambittest.Call(t, owner.Client, api.GetMe, api.Empty{})

	for _, upload := range uploads {
		must(t, upload.Close())
	}
	delivery := api.Delivery{Hook: owner.hook, Body: bytes.Repeat([]byte("x"), api.MaxDeliveryBytes)}
	ambittest.Eventually(t, "a whole delivery is taken", func() bool {
		_, err := client.Call(t.Context(), s.Client(""), api.Deliver, delivery)
		return err == nil
	})
	// The first is from equip. The unfinished uploads stored nothing.
	if todos := ambittest.Call(t, owner.Client, api.ListTodos, api.TodoQuery{}).Items; len(todos) != 2 {
		t.Errorf("%d todos, want 2", len(todos))
	}
}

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
