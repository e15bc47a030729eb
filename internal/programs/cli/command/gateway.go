package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/platform/secretfile"
	"github.com/ambitworks/ambit/internal/platform/transit"
)

// DefaultURL is where `ambit serve` listens unless it is told otherwise.
const DefaultURL = "http://127.0.0.1:8080"

// SavedLogin is what `ambit login` keeps.
type SavedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func loginFile() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "ambit", "login.json"), nil
}

// ReadLogin returns the saved sign-in. It is empty if there is no file, or no home folder to hold one.
func ReadLogin() (saved SavedLogin, err error) {
	path, _ := loginFile()
	text, err := os.ReadFile(path) //nolint:gosec // The user's own file.
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err != nil || json.Unmarshal(text, &saved) != nil {
		return saved, fmt.Errorf("%s cannot be read: remove it and run `ambit login`", path)
	}
	return saved, nil
}

// SaveLogin keeps a sign-in in a file that only the user can read.
func SaveLogin(saved SavedLogin) error {
	path, err := loginFile()
	if err != nil {
		return err
	}
	text, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return secretfile.Write(path, string(text))
}

// Gateway returns a client for the first of these that is set: address, AMBIT_URL, the saved
// sign-in's URL and DefaultURL. Its token is empty if the user has none for that gateway.
func Gateway(address string) (*client.Client, error) {
	saved, err := ReadLogin()
	if err != nil {
		return nil, err
	}
	address = cmp.Or(address, os.Getenv("AMBIT_URL"), saved.URL, DefaultURL)
	c := client.New(strings.TrimSpace(address), strings.TrimSpace(os.Getenv("AMBIT_TOKEN")))
	if parsed, err := url.Parse(c.URL); err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return nil, Usagef("the gateway's address must look like https://ambit.example.com, not %q", c.URL)
	}
	policy, err := transit.FromEnv()
	if err != nil {
		return nil, err
	}
	if err := policy.Check(c.URL); err != nil {
		return nil, err
	}
	c.HTTP = policy.HTTP()
	// A saved token goes only to the gateway that issued it.
	if c.Token == "" && c.URL == saved.URL {
		c.Token = saved.Token
	}
	return c, nil
}

// Client returns a client for the signed-in user, or says how to sign in.
func (a *App) Client() (*client.Client, error) {
	c, err := Gateway("")
	if err == nil && c.Token == "" {
		return nil, fmt.Errorf("you are not signed in to %s: run `ambit login`, or set AMBIT_TOKEN", c.URL)
	}
	return c, err
}

// ExplainUnreachable adds advice to an error that means the gateway did not answer.
func ExplainUnreachable(c *client.Client, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("cannot reach Ambit at %s (%w): start it with `ambit serve`, or set AMBIT_URL", c.URL, failure.Err)
	}
	return err
}
