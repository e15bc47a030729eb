package restore

import "testing"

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
