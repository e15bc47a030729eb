package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// call calls an operation as the signed-in user.
func call[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (*Out, error) {
	c, err := a.Client()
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
	return a.Show(out, func() { human(out) })
}

// says returns a printer for perform that ignores the output and prints one fixed line.
func says[Out any](a *app, format string, args ...any) func(*Out) {
	return func(*Out) { a.Say(format, args...) }
}

// download copies an operation's file or stream to w.
func download[In any](ctx context.Context, a *app, op api.Op[In, api.File], in In, w io.Writer) error {
	c, err := a.Client()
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
	c, err := a.Client()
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

// advise adds to an error what the person can do about it.
func advise(ctx context.Context, c *client.Client, spec *api.Spec, err error) error {
	switch {
	case api.KindOf(c.Token) != api.Session:
		// The advice below is about a person's sign-in, and would mislead the holder of a token.
	case errors.Is(err, api.Unauthenticated):
		return fmt.Errorf("%w: run `ambit login`", err)
	case errors.Is(err, api.Forbidden) && len(spec.Permissions()) == 1:
		if me, _ := client.Call(ctx, c, api.GetMe, api.Empty{}); me != nil && !slices.Contains(me.Permissions, spec.Permission) {
			return fmt.Errorf("%w: you are signed in as %s, and the role %s does not have it", err, me.Username, me.Role)
		}
	}
	return command.ExplainUnreachable(c, err)
}
