package cli_test

import (
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
)

// workerSends VERB FILE sends the file, with $TASK filled in, as the worker of $WORKER_TOKEN, and prints the answer.
func workerSends(ts *testscript.TestScript, _ bool, args []string) {
	token := ts.Getenv("WORKER_TOKEN")
	id, _ := api.WorkerID(token)
	conn, err := nats.Connect(ts.Getenv("NATS_URL"), nats.Token(token), nats.CustomInboxPrefix(api.InboxPrefix(id.String())), nats.Timeout(ambittest.Patience))
	ts.Check(err)
	defer conn.Close()
	body := strings.ReplaceAll(ts.ReadFile(args[1]), "$TASK", ts.Getenv("TASK"))
	reply, err := conn.Request(api.WorkerSubject(id.String(), args[0]), []byte(body), ambittest.Patience)
	ts.Check(err)
	_, err = ts.Stdout().Write(reply.Data)
	ts.Check(err)
}
