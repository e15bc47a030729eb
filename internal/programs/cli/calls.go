package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
)

// call performs an operation as the signed-in user.
func call[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (*Out, error) {
	c, err := a.client()
	if err != nil {
		return nil, err
	}
	out, err := client.Call(ctx, c, op, in)
	return out, advise(ctx, c, op.Spec, err)
}

// perform calls an operation and prints its output: as JSON, or with human.
func perform[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In, human func(*Out)) error {
	out, err := call(ctx, a, op, in)
	if err != nil {
		return err
	}
	return a.show(out, func() { human(out) })
}

// says prints one fixed line for an output that holds nothing to show.
func says[Out any](a *app, format string, args ...any) func(*Out) {
	return func(*Out) { a.say(format, args...) }
}

// download copies an operation's file or stream to w.
func download[In any](ctx context.Context, a *app, op api.Op[In, api.File], in In, w io.Writer) error {
	c, err := a.client()
	if err != nil {
		return err
	}
	body, err := client.Open(ctx, c, op, in)
	if err != nil {
		return advise(ctx, c, op.Spec, err)
	}
	defer body.Close()
	_, err = io.Copy(w, body)
	return err
}

// everyItem reads a list to its end.
func everyItem[In, Item any, Paged interface {
	*In
	Paging() *api.Page
}](ctx context.Context, a *app, op api.Op[In, api.List[Item]], in In,
) (items []Item, _ error) {
	c, err := a.client()
	if err != nil {
		return nil, err
	}
	for item, err := range client.All[In, Item, Paged](ctx, c, op, in) {
		if err != nil {
			return nil, advise(ctx, c, op.Spec, err)
		}
		items = append(items, item)
	}
	return items, nil
}

// idByName takes an id as it is, and looks a name up in a list, where it must occur once.
func idByName[Item any](ctx context.Context, a *app, list api.Op[api.Page, api.List[Item]], noun, idOrName string,
	identify func(Item) (uuid.UUID, string),
) (uuid.UUID, error) {
	if id, err := parseID(idOrName); err == nil {
		return id, nil
	}
	items, err := everyItem(ctx, a, list, api.Page{Limit: api.MaxPageSize})
	if err != nil {
		return uuid.Nil, err
	}
	var found []uuid.UUID
	for _, item := range items {
		if id, name := identify(item); name == idOrName {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return uuid.Nil, api.NotFound.Errorf("no %s is named %q", noun, idOrName)
	case 1:
		return found[0], nil
	}
	return uuid.Nil, usagef("%d %ss are named %q: give the id", len(found), noun, idOrName)
}

// advise adds to a failure what the person can do about it.
func advise(ctx context.Context, c *client.Client, spec *api.Spec, err error) error {
	switch {
	case api.KindOf(c.Token) != api.Session:
	case errors.Is(err, api.Unauthenticated):
		return fmt.Errorf("%w: run `ambit login`", err)
	case errors.Is(err, api.Forbidden) && spec.Permission != "":
		if me, _ := client.Call(ctx, c, api.GetMe, api.Empty{}); me != nil && !slices.Contains(me.Permissions, spec.Permission) {
			return fmt.Errorf("%w: you are signed in as %s, and the role %s does not have it", err, me.Username, me.Role)
		}
	}
	return explainUnreachable(c, err)
}

func explainUnreachable(c *client.Client, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("cannot reach Ambit at %s (%w): start it with `ambit serve`, or set AMBIT_URL", c.URL, failure.Err)
	}
	return err
}
