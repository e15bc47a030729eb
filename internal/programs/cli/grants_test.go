package cli_test

import (
	"context"
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// agentClicks ACTION_ID LABEL asks, with $AGENT_TOKEN, to click a button on the stock page, and prints the decision.
func agentClicks(ts *testscript.TestScript, _ bool, args []string) {
	agent := client.New(ts.Getenv("AMBIT_URL"), ts.Getenv("AGENT_TOKEN"))
	decision, err := client.Call(context.Background(), agent, api.AuthorizeAction, api.ActionRequest{SessionID: "tab", ActionID: args[0], ActionFacts: api.ActionFacts{
		Action:  api.BrowserAction{Kind: api.ActionClick},
		Page:    api.BrowserPage{URL: "https://erp.example.com/stock/7"},
		Element: &api.BrowserElement{Role: "button", Labels: args[1:]},
	}})
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), decision.Decision, decision.Note)
}

// agentOpens ADDRESS asks, with $AGENT_TOKEN, to open an address from a page that has the same one.
func agentOpens(ts *testscript.TestScript, _ bool, args []string) {
	agent := client.New(ts.Getenv("AMBIT_URL"), ts.Getenv("AGENT_TOKEN"))
	_, err := client.Call(context.Background(), agent, api.AuthorizeAction, api.ActionRequest{SessionID: "other", ActionID: "open", ActionFacts: api.ActionFacts{
		Action: api.BrowserAction{Kind: api.ActionNavigate, URL: args[0]},
		Page:   api.BrowserPage{URL: args[0]},
	}})
	ts.Check(err)
}
