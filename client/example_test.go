package client_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// A script asks for a task. The task waits until its employee confirms it, which no token can do.
func Example() {
	ctx := context.Background()
	ambit := client.New(gatewayURL, personalToken)

	task, err := client.Call(ctx, ambit, api.CreateTask, api.NewTask{
		TaskRequest: api.TaskRequest{Text: "restock M8 bolts"},
		// With a key, the call is safe to repeat after a network error.
		IdempotencyKey: "ticket-1042",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Params["item"], "is", task.Status)
	// Output: M8 bolts is awaiting_confirmation
}

// An employee vends an endpoint with a webhook. A sender delivers to it, and an agent does the work.
func Example_queue() {
	ctx := context.Background()
	owner := client.New(gatewayURL, personalToken)
	endpoint, err := client.Call(ctx, owner, api.VendEndpoint, api.NewEndpoint{
		Slug:               "triage",
		ScopeQueues:        []string{"inbox"},
		WebhookQueues:      []string{"inbox"},
		WebhookSourceTypes: []string{"generic"},
		WebhookMax:         1,
	})
	if err != nil {
		log.Fatal(err)
	}
	webhook, err := client.Call(ctx, owner, api.CreateWebhook, api.NewWebhook{Ref: "triage", SourceType: "generic", Queue: "inbox"})
	if err != nil {
		log.Fatal(err)
	}

	response, err := http.Post(webhook.IngestURL, "application/json", strings.NewReader(`{"ticket":1042}`))
	if err != nil {
		log.Fatal(err)
	}
	_ = response.Body.Close()

	agent := owner.WithToken(endpoint.Token)
	claimed, err := client.Call(ctx, agent, api.ClaimTodos, api.TodoClaim{Queue: "inbox", WaitSeconds: 30})
	if err != nil {
		log.Fatal(err)
	}
	for _, todo := range claimed.Items {
		fmt.Printf("working on %s\n", todo.Payload)
		lease := api.TodoLease{ID: todo.ID, LeaseToken: todo.LeaseToken}
		if _, err := client.Call(ctx, agent, api.CompleteTodo, api.TodoCompletion{TodoLease: lease, Result: "answered"}); err != nil {
			log.Fatal(err)
		}
	}
	// Output: working on {"ticket":1042}
}

// A refusal has a code for programs to test, and a detail for people to read.
func ExampleCall_refusal() {
	ambit := client.New(gatewayURL, personalToken)

	_, err := client.Call(context.Background(), ambit, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "water the plants"}})
	if errors.Is(err, api.RouteUnknown) {
		fmt.Println("no route matches:", api.AsError(err).Code)
	}
	// Output: no route matches: route_unknown
}

// Signing in needs no credential, and gives one.
func ExampleClient_WithToken() {
	ctx := context.Background()
	anonymous := client.New(gatewayURL, "")
	session, err := client.Call(ctx, anonymous, api.SignIn, api.Login{Username: "mei", Password: password})
	if err != nil {
		log.Fatal(err)
	}

	me, err := client.Call(ctx, anonymous.WithToken(session.Token), api.GetMe, api.Empty{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(me.Username, me.Role)
	// Output: mei user
}

func ExampleAll() {
	ambit := client.New(gatewayURL, personalToken)

	for route, err := range client.All(context.Background(), ambit, api.ListRoutes, api.Page{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", route.Key, route.Title)
	}
	// Output: restock: Restock an item
}

// The stream of changes says when to read your tasks and cards again.
func ExampleOpen() {
	ctx := context.Background()
	ambit := client.New(gatewayURL, personalToken)
	stream, err := client.Open(ctx, ambit, api.WatchChanges, api.Empty{})
	if err != nil {
		log.Fatal(err)
	}
	defer stream.Close()

	if _, err := client.Call(ctx, ambit, api.CreateTask, api.NewTask{TaskRequest: api.TaskRequest{Text: "restock washers"}}); err != nil {
		fmt.Println(err)
		return
	}
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		if lines.Text() == "event: changed" {
			fmt.Println("something changed")
			break
		}
	}
	// Output: something changed
}
