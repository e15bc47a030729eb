package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"
)

// OnTerminal reports whether a person can be asked.
func (a *App) OnTerminal() bool { return term.IsTerminal(int(a.In.Fd())) }

// Confirm asks a yes-or-no question, unless --yes has answered it. Without a terminal, --yes is required.
func (a *App) Confirm(ctx context.Context, yes bool, question string) (bool, error) {
	if yes {
		return true, nil
	}
	if !a.OnTerminal() {
		return false, Usagef("there is no terminal to ask on: pass --yes")
	}
	answer, err := a.Ask(ctx, question+" [y/N] ")
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

// Ask reads a line. It reads byte by byte, because a buffer would swallow the answer to the next prompt.
func (a *App) Ask(ctx context.Context, prompt string) (string, error) {
	if a.OnTerminal() {
		fmt.Fprint(a.Err, prompt)
	}
	return interruptible(ctx, func() (string, error) {
		var line []byte
		next := make([]byte, 1)
		for {
			_, err := io.ReadFull(a.In, next)
			switch {
			case errors.Is(err, io.EOF) || (err == nil && next[0] == '\n'):
				return strings.TrimPrefix(strings.TrimSuffix(string(line), "\r"), "\ufeff"), nil
			case err != nil:
				return "", err
			}
			line = append(line, next[0])
		}
	})
}

// AskSecret reads a secret from the terminal without echo, or else as a line of
// standard input. No flag takes one, since other users can see a command's arguments.
func (a *App) AskSecret(ctx context.Context, name string) (secret string, err error) {
	if fd := int(a.In.Fd()); a.OnTerminal() {
		fmt.Fprintf(a.Err, "%s: ", name)
		if state, err := term.GetState(fd); err == nil {
			defer func() { _ = term.Restore(fd, state) }()
		}
		secret, err = interruptible(ctx, func() (string, error) {
			typed, err := term.ReadPassword(fd)
			return string(typed), err
		})
		fmt.Fprintln(a.Err)
	} else {
		secret, err = a.Ask(ctx, "")
	}
	if err == nil && secret == "" {
		return "", Usagef("%s is empty: type it, or pass it as a line of standard input", name)
	}
	return secret, err
}

// AskNewPassword asks twice on a terminal, where a typing mistake cannot be seen.
func (a *App) AskNewPassword(ctx context.Context) (string, error) {
	password, err := a.AskSecret(ctx, "New password")
	if err != nil || !a.OnTerminal() {
		return password, err
	}
	again, err := a.AskSecret(ctx, "The same again")
	if err == nil && again != password {
		return "", errors.New("the two passwords differ")
	}
	return password, err
}

// interruptible lets Ctrl-C end a command that waits for input.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", errInterrupted
	}
}
