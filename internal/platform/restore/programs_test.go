package restore

import (
	"encoding/hex"
	"io"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/privatepg"
)

func TestThePasswordStaysOffTheCommandLine(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://ambit:p%40ss@db/ambit?sslmode=verify-full":             "postgres://ambit@db/ambit?sslmode=verify-full",
		"postgres://db/ambit?user=ambit&password=p%40ss&sslrootcert=a%20b": "postgres://db/ambit?sslrootcert=a%20b&user=ambit",
	} {
		if rest, password, err := splitPassword(address); rest != want || password != "p@ss" || err != nil {
			t.Errorf("%s became %s and %q: %v", address, rest, password, err)
		}
	}
}

func TestTheDumperIsOfTheServersVersion(t *testing.T) {
	installed := []privatepg.Installation{{Version: 15}, {Version: 17}, {Version: 18}}
	for server, want := range map[int]int{15: 15, 16: 17, 17: 17, 19: 0} {
		if got, err := dumperFor(installed, server); got.Version != want || (err == nil) != (want != 0) {
			t.Errorf("for a server of version %d: %d, %v", server, got.Version, err)
		}
	}
}

func FuzzOnlyThePreambleOfABackupIsChanged(f *testing.F) {
	f.Add([]byte("COPY authz.data_keys FROM stdin;\ndefault\t0\t\\\\x00ff\t2027-01-31\n"))
	f.Add([]byte("\nSET transaction_timeout = 0;\n\t\\\\x0\t"))
	f.Fuzz(func(t *testing.T, rows []byte) {
		const setting = "\nSET transaction_timeout = 0;"
		got, err := io.ReadAll(withoutNewSettings(strings.NewReader("--" + setting + string(rows))))
		if err != nil || string(got) != "--"+string(rows) {
			t.Errorf("got %q, %v", got, err)
		}
		for _, key := range wrappedKeys(rows) {
			if !strings.Contains(string(rows), hex.EncodeToString(key)) {
				t.Errorf("found the key %x", key)
			}
		}
	})
}
