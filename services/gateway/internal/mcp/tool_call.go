package mcp

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/apischema"
)

// handlerOf returns the handler of an operation's tool.
//
// An answer is the operation's JSON as text. It is not repeated as structured
// content, which clients read into floats, rounding a payload's long numbers.
func handlerOf(spec *api.Spec) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		input, err := inputOf(spec, request.Params.Arguments)
		if err != nil {
			return toolError(err)
		}
		reply := exchangeOf(ctx).send(spec, input)
		switch {
		case reply.Failed():
			return toolError(reply.Err())
		case strings.HasPrefix(spec.Media, "image/"):
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: spec.Media, Data: reply.Body}}}, nil
		case spec == api.SnapshotPage.Spec || spec == api.FindInPage.Spec:
			return snapshot(reply.Body)
		}
		return answer(reply.Body), nil
	}
}

func answer(body []byte) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(body)}}}
}

// snapshot answers with the JSON of all but the page's outline, and then the outline as plain text.
// Inside JSON, each of its quotes and line breaks would cost the model an escape.
func snapshot(body []byte) (*sdk.CallToolResult, error) {
	var page struct {
		Outline string         `json:"snapshot"`
		Rest    jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return nil, err
	}
	return answer(fmt.Appendf(page.Rest, "\n%s", page.Outline)), nil
}

// inputOf splits a tool's arguments into parameters and a body, for the service to check.
func inputOf(spec *api.Spec, raw []byte) (input api.Input, err error) {
	var arguments map[string]jsontext.Value
	if len(raw) > 0 && json.Unmarshal(raw, &arguments) != nil {
		return input, api.InvalidRequest.Errorf("the arguments must be a JSON object in UTF-8, with each key once")
	}
	// Models write null for an argument that they mean to leave out.
	maps.DeleteFunc(arguments, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	shortenWait(arguments)
	input.Params = url.Values{}
	for _, parameter := range spec.Parameters() {
		if namesOwnEndpoint(parameter) {
			input.Params.Set(parameter.Name, api.SelfRef)
			continue
		}
		name := argumentName(parameter)
		text, ok := scalar(arguments[name])
		switch {
		case !ok:
			return input, api.Invalid(name, "expected %s", apischema.Parameter(spec, parameter).Type)
		case text == "" && parameter.Required:
			return input, api.Invalid(name, "is required")
		}
		input.Params.Set(parameter.Name, text)
		delete(arguments, name)
	}
	input.Body, err = api.Marshal(arguments)
	return input, err
}

// shortenWait makes a long poll end before the client gives up, which would lose what the poll had claimed.
// A wait that no operation takes is left for the service to refuse.
func shortenWait(arguments map[string]jsontext.Value) {
	const name = "wait_seconds"
	text, _ := scalar(arguments[name])
	seconds, _ := strconv.ParseFloat(text, 64)
	if seconds > api.MaxMCPWait.Seconds() && seconds <= api.MaxWait.Seconds() {
		arguments[name] = fmt.Append(nil, api.MaxMCPWait.Seconds())
	}
}

// scalar returns a string, number or boolean as it is written in a query, and "" for no value.
func scalar(value jsontext.Value) (text string, ok bool) {
	if value.Kind() == '"' {
		err := json.Unmarshal(value, &text)
		return text, err == nil
	}
	return string(value), value.Kind() != '{' && value.Kind() != '['
}

// toolError reports a refusal as a tool error rather than a protocol error, so that the model reads it.
func toolError(err error) (*sdk.CallToolResult, error) {
	problem := api.AsError(err)
	if problem == nil {
		problem = api.AsError(api.Internal)
	}
	shown := struct {
		Code       api.Code       `json:"code"`
		Detail     string         `json:"detail"`
		Meaning    string         `json:"meaning,omitzero"`
		Field      string         `json:"field,omitzero"`
		RetryAfter int            `json:"retry_after,omitzero"`
		Details    map[string]any `json:"details,omitzero"`
	}{Code: problem.Code, Detail: problem.Detail, Field: problem.Field, RetryAfter: problem.RetryAfter, Details: problem.Details}
	if meaning := problem.Code.Info().Meaning; meaning != problem.Detail && problem.Field == "" {
		shown.Meaning = meaning
	}
	body, err := api.Marshal(shown)
	result := answer(body)
	result.IsError = true
	return result, err
}
