package console

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/ambitworks/ambit/api"
)

func showQueues(v *visit) error {
	var calls errgroup.Group
	queues := start(&calls, v, api.ListQueues, api.QueueQuery{})
	todos := start(&calls, v, api.ListTodos, api.TodoQuery{Page: v.page(), Queue: v.field("queue"), State: v.field("state")})
	if err := calls.Wait(); err != nil {
		return err
	}
	return v.show("queues", v.t("Queues"), view{
		"Queues": queues.Items, "Todos": todos.Items, "Pager": v.pager(todos.NextCursor),
		"States": []string{api.TodoPending, api.TodoLeased, api.TodoDone, api.TodoDead, api.TodoDiscarded},
	})
}

// countTodos marks a count that stopped at its limit.
func countTodos(todos int) string {
	if todos == api.DefaultQueueCount {
		return count(todos) + "+"
	}
	return count(todos)
}

// shownPayload is a payload as a person can read it.
type shownPayload struct {
	Text string
	Cut  bool
}

func showPayload(payload api.TodoPayload) shownPayload {
	value := payload.Payload.Clone()
	text := string(value)
	if payload.PayloadFormat != "json" {
		_ = json.Unmarshal(value, &text)
	} else if len(value) <= api.MaxShownPayloadBytes && value.Indent(jsontext.WithIndent("  ")) == nil {
		text = string(value)
	}
	return shownPayload{strings.ToValidUTF8(text[:min(len(text), api.MaxShownPayloadBytes)], "�"), len(text) > api.MaxShownPayloadBytes}
}

func showTodo(v *visit) error {
	todo, err := call(v, api.GetTodo, api.TodoID{ID: v.id()})
	if err != nil {
		return err
	}
	return v.show("todo", v.t("Todo on {1}", todo.Queue), view{"Todo": todo, "Payload": showPayload(todo.TodoPayload)})
}

func requeueTodo(v *visit) error {
	_, err := call(v, api.RequeueTodo, api.TodoID{ID: v.id()})
	return v.done(err, v.t("It is back on its queue."))
}

func discardTodo(v *visit) error {
	_, err := call(v, api.DiscardTodo, api.TodoID{ID: v.id()})
	return v.done(err, v.t("Discarded."))
}

func showQuarantine(v *visit) error {
	held, err := call(v, api.ListQuarantine, api.QuarantineQuery{Page: v.page()})
	if err != nil {
		return err
	}
	return v.show("quarantine", v.t("Queues"), view{"Held": held.Items, "Pager": v.pager(held.NextCursor)})
}

func showHeldDelivery(v *visit) error {
	held, err := call(v, api.GetHeldDelivery, api.ByID{ID: v.id()})
	if err != nil {
		return err
	}
	return v.show("held-delivery", v.t("Held delivery"), view{"Held": held, "Payload": showPayload(held.TodoPayload)})
}

func releaseDelivery(v *visit) error {
	_, err := call(v, api.ReleaseDelivery, api.QuarantineRelease{ID: v.id(), Queue: v.field("queue")})
	return v.doneAt(err, "/quarantine", v.t("Released."))
}

func discardDelivery(v *visit) error {
	_, err := call(v, api.DiscardDelivery, api.ByID{ID: v.id()})
	return v.doneAt(err, "/quarantine", v.t("Discarded."))
}
