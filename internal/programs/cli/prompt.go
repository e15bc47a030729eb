package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"
)

func (a *app) onTerminal() bool { return term.IsTerminal(int(a.in.Fd())) }

// confirm asks a yes-or-no question, unless --yes has answered it. Without a terminal, --yes is required.
func (a *app) confirm(ctx context.Context, yes bool, question string) (bool, error) {
	if yes {
		return true, nil
	}
	if !a.onTerminal() {
		return false, usagef("there is no terminal to ask on: pass --yes")
	}
	answer, err := a.ask(ctx, question+" [y/N] ")
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

// ask reads a line. It reads byte by byte, so that the next question finds the next line.
func (a *app) ask(ctx context.Context, prompt string) (string, error) {
	if a.onTerminal() {
		fmt.Fprint(a.err, prompt)
	}
	return interruptible(ctx, func() (string, error) {
		var line []byte
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			switch _, err := io.ReadFull(a.in, next); {
			case errors.Is(err, io.EOF) || (err == nil && next[0] == '\n'):
				return strings.TrimPrefix(strings.TrimSuffix(string(line), "\r"), "\ufeff"), nil
			case err != nil:
				return "", err
			}
		}
	})
}

// askSecret reads a secret unseen from the terminal, or else as a line of
// standard input. No flag takes one, since other users can see a command's arguments.
func (a *app) askSecret(ctx context.Context, name string) (secret string, err error) {
	if fd := int(a.in.Fd()); a.onTerminal() {
		fmt.Fprintf(a.err, "%s: ", name)
		if state, err := term.GetState(fd); err == nil {
			defer func() { _ = term.Restore(fd, state) }()
		}
		secret, err = interruptible(ctx, func() (string, error) {
			typed, err := term.ReadPassword(fd)
			return string(typed), err
		})
		fmt.Fprintln(a.err)
	} else {
		secret, err = a.ask(ctx, "")
	}
	if err == nil && secret == "" {
		return "", usagef("%s is empty: type it, or pass it as a line of standard input", name)
	}
	return secret, err
}

// askNewPassword has a person at a terminal type it twice.
func (a *app) askNewPassword(ctx context.Context) (string, error) {
	password, err := a.askSecret(ctx, "New password")
	if err != nil || !a.onTerminal() {
		return password, err
	}
	again, err := a.askSecret(ctx, "The same again")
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
