// Package client calls an Ambit gateway. Each operation of package api is one call:
//
//	me, err := client.Call(ctx, client.New(url, token), api.GetMe, api.Empty{})
//
// A refusal is an *api.Error, so errors.Is(err, api.NotFound) works.
package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// Client holds a gateway's address and one credential. It is safe for concurrent use.
type Client struct {
	// URL is the gateway's, such as https://ambit.example.com.
	URL string
	// Token is any of Ambit's tokens, or empty for calls that need none.
	Token string
	// HTTP sends the requests. The default is http.DefaultClient.
	HTTP *http.Client
}

// New returns a client for the gateway at baseURL.
func New(baseURL, token string) *Client {
	return &Client{URL: strings.TrimRight(baseURL, "/"), Token: token}
}

// WithToken returns a client for the same gateway with another credential.
func (c *Client) WithToken(token string) *Client {
	return &Client{URL: c.URL, Token: token, HTTP: c.HTTP}
}

// Call performs an operation. It does not retry. After a network error or api.Unavailable
// the operation may still have been carried out, so repeat it with the same idempotency key, if it takes one.
func Call[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (*Out, error) {
	stream, err := Open(ctx, c, op, in)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	body, err := io.ReadAll(stream)
	if err != nil {
		return nil, err
	}
	return op.DecodeOutput(body)
}

// Open performs an operation and returns the body of its answer unread, for exports and event streams.
// The caller must close it.
func Open[In, Out any](ctx context.Context, c *Client, op api.Op[In, Out], in In) (io.ReadCloser, error) {
	raw, err := op.Encode(in)
	if err != nil {
		return nil, err
	}
	request, err := c.NewRequest(ctx, op.Spec, raw)
	if err != nil {
		return nil, err
	}
	sender := c.HTTP
	if sender == nil {
		sender = http.DefaultClient
	}
	response, err := sender.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, api.MaxBodyBytes))
	if problem := api.DecodeError(body); err == nil && problem != nil {
		return nil, problem
	}
	return nil, fmt.Errorf("%s answered %s, and not as an Ambit gateway does", c.URL, response.Status)
}

// NewRequest builds the HTTP request for an operation's raw input.
func (c *Client) NewRequest(ctx context.Context, spec *api.Spec, raw api.Input) (*http.Request, error) {
	path := spec.Path
	query := url.Values{}
	header := http.Header{}
	maps.Copy(header, raw.Header)
	for _, parameter := range spec.Parameters() {
		value := raw.Params.Get(parameter.Name)
		switch {
		case parameter.Place == api.InPath && value == "":
			return nil, api.Invalid(parameter.Name, "is required")
		case parameter.Place == api.InPath:
			path = strings.Replace(path, "{"+parameter.Name+"}", url.PathEscape(value), 1)
		case value == "":
		case parameter.Place == api.InQuery:
			query.Set(parameter.Name, value)
		default:
			header.Set(parameter.Name, value)
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, spec.Method, c.URL+path, bytes.NewReader(raw.Body))
	if err != nil {
		return nil, err
	}
	if len(raw.Body) > 0 && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	request.Header = header
	return request, nil
}

// All yields every item of a list, fetching page after page. It stops after the first error.
func All[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](ctx context.Context, c *Client, op api.Op[In, api.List[Item]], in In,
) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		next := in
		for {
			page, err := Call(ctx, c, op, next)
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor.IsZero() {
				return
			}
			Paged(&next).Paging().Cursor = page.NextCursor
		}
	}
}
