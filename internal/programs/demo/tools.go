package demo

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// MCPClient connects to an MCP server through sender, which adds the token, for as long as ctx lasts.
type MCPClient func(ctx context.Context, url string, sender *http.Client) (Tools, error)

// Tools calls a tool and returns its text, and whether that tells of a refusal.
type Tools func(ctx context.Context, name string, given map[string]any) (text string, refused bool, err error)

type arguments = map[string]any

func officialClient(ctx context.Context, url string, sender *http.Client) (Tools, error) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "ambit-demo"}, nil).
		Connect(ctx, &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: sender}, nil)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = session.Close() })
	return func(ctx context.Context, name string, given map[string]any) (text string, refused bool, err error) {
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: given})
		if err != nil {
			return "", false, err
		}
		for _, content := range result.Content {
			if piece, ok := content.(*sdk.TextContent); ok {
				text += piece.Text
			}
		}
		return text, result.IsError, nil
	}, nil
}

func (d *demo) connect(ctx context.Context, token string) (Tools, error) {
	bearer := &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), Base: d.gateway.HTTP.Transport}
	return d.ConnectMCP(ctx, d.URL+"/mcp", &http.Client{Transport: bearer})
}

// text calls a tool that should not refuse.
func (tools Tools) text(ctx context.Context, name string, given arguments) (string, error) {
	text, refused, err := tools(ctx, name, given)
	if refused {
		return "", fmt.Errorf("%s was refused: %s", name, text)
	}
	return text, err
}

// callTool calls a tool that answers with JSON.
func callTool[Out any](ctx context.Context, tools Tools, name string, given arguments) (*Out, error) {
	text, err := tools.text(ctx, name, given)
	if err != nil {
		return nil, err
	}
	out := new(Out)
	return out, json.Unmarshal([]byte(text), out)
}
