package tour

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/bench/internal/deployment"
	"github.com/ambitworks/ambit/bench/internal/process"
	"github.com/ambitworks/ambit/client"
)

// call performs an operation that must succeed, over this lap's interface. command holds the arguments that do the same with `ambit`.
func call[In, Out any](t *Tour, who *client.Client, op api.Op[In, Out], in In, command ...any) *Out {
	var answer []byte
	raw, err := op.Encode(in)
	if t.err == nil {
		t.err = err
	}
	switch {
	case t.way == CLI && len(command) > 0:
		t.timed(CLI, op.Name, func() error { answer, err = t.runCommand(who, command); return err })
	case t.way == MCP && op.Tool != "" && api.KindOf(who.Token)&api.People == 0:
		t.timed(MCP, op.Name, func() error { answer, err = t.callTool(who, op.Spec, raw); return err })
	default:
		t.timed(HTTP, op.Name, func() error {
			request, err := who.NewRequest(t.ctx, op.Spec, raw)
			if err == nil {
				answer, err = send(who, request)
			}
			return err
		})
	}
	out, err := op.DecodeOutput(answer)
	if t.err != nil || err != nil {
		t.err = errors.Join(t.err, err)
		return new(Out)
	}
	return out
}

// ask sends one of the worker's verbs.
func ask[In, Out any](t *Tour, op api.Op[In, Out], in In) (out *Out) {
	t.timed(NATS, op.Name, func() (err error) { out, err = deployment.Ask(t.ctx, t.worker, op, in); return err })
	if out == nil {
		return new(Out)
	}
	return out
}

// pages opens console pages, on a lap by console. of stands for {id}.
func (t *Tour) pages(who *client.Client, of any, paths ...string) {
	for _, path := range paths {
		if t.way != Console {
			return
		}
		t.timed(Console, path, func() error {
			request, err := http.NewRequestWithContext(t.ctx, http.MethodGet, who.URL+strings.Replace(path, "{id}", fmt.Sprint(of), 1), nil)
			if err != nil {
				return err
			}
			request.Header.Set("Cookie", "ambit_session="+who.Token)
			_, err = send(who, request)
			return err
		})
	}
}

func send(who *client.Client, request *http.Request) ([]byte, error) {
	response, err := who.HTTP.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("answered %s: %.400s", response.Status, answer)
	}
	return answer, err
}

// runCommand runs the real binary, so the time includes starting it. A command that asks for passwords is given the usual one.
func (t *Tour) runCommand(who *client.Client, words []any) ([]byte, error) {
	arguments := []string{"--json"}
	for _, word := range words {
		arguments = append(arguments, fmt.Sprint(word))
	}
	command := process.Command(t.ctx, []string{"AMBIT_URL=" + who.URL, "AMBIT_TOKEN=" + who.Token, "HOME=" + t.d.Dir}, t.d.Binary, arguments...)
	command.Stdin = strings.NewReader(strings.Repeat(deployment.Password+"\n", 2))
	return process.Run(command)
}

func (t *Tour) callTool(who *client.Client, spec *api.Spec, raw api.Input) ([]byte, error) {
	arguments := map[string]any{}
	if len(raw.Body) > 0 {
		if err := json.Unmarshal(raw.Body, &arguments); err != nil {
			return nil, err
		}
	}
	for name := range raw.Params {
		// A tool has no argument for the caller's own endpoint.
		if name != "ref" {
			arguments[strings.ToLower(strings.ReplaceAll(name, "-", "_"))] = raw.Params.Get(name)
		}
	}
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": spec.Tool, "arguments": arguments}})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(t.ctx, http.MethodPost, who.URL+"/mcp", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + who.Token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-06-18"},
	}
	if body, err = send(who, request); err != nil {
		return nil, err
	}
	var answer struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			IsError bool `json:"isError"`
		} `json:"result"`
	}
	if json.Unmarshal(body, &answer) != nil || answer.Result.IsError || len(answer.Result.Content) == 0 {
		return nil, fmt.Errorf("answered %.400s", body)
	}
	// A snapshot follows its JSON as plain text.
	text, _, _ := strings.Cut(answer.Result.Content[0].Text, "\n")
	return []byte(text), nil
}
