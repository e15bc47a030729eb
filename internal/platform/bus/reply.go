package bus

import (
	"fmt"
	"net/http"

	"github.com/ambitworks/ambit/api"
)

// Reply is an operation's answer: an HTTP status, and the output or a problem.
type Reply struct {
	Status int
	Body   []byte
}

// Refusal is the reply that carries a problem.
func Refusal(problem *api.Error) Reply {
	body, err := api.Marshal(problem)
	if err != nil {
		return Refusal(api.AsError(api.Internal))
	}
	return Reply{problem.Status, body}
}

// Failed reports whether the reply is a problem.
func (r Reply) Failed() bool { return r.Status >= http.StatusBadRequest }

// Err returns the reply's problem, or nil for a success.
func (r Reply) Err() error {
	if !r.Failed() {
		return nil
	}
	if problem := api.DecodeError(r.Body); problem != nil {
		return problem
	}
	return fmt.Errorf("unreadable answer with status %d", r.Status)
}
