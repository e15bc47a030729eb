package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func readSettings(t *testing.T, content, request string) (string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	awk := exec.CommandContext(t.Context(), "awk", "-v", request, "-f", "settings.awk", file)
	awk.Env = []string{"LC_ALL=C"}
	output, err := awk.CombinedOutput()
	return strings.TrimSuffix(string(output), "\n"), err
}

func TestSettingsAreReadAsComposeReadsThem(t *testing.T) {
	for content, want := range map[string]string{
		"KEY=a+b/c=":                    "a+b/c=",
		"\ufeffKEY=a\r\nOTHER=b\r\n":    "a",
		"  export KEY = a  \n":          "a",
		"KEY=a # ours\n":                "a",
		"KEY=a#b\n":                     "a#b",
		`KEY="a # b" # c`:               "a # b",
		`KEY='a "b"'`:                   `a "b"`,
		`KEY="a\"b\\"`:                  `a"b\`,
		"KEY=\"a,\nb\"\n":               "a,\nb",
		"KEY=a\nKEY=b\n":                "b",
		"# KEY=a\nMY_KEY=b\nKEYS=c\n":   "",
		"OTHER='x\nKEY=inside'\nBARE\n": "",
	} {
		if got, err := readSettings(t, content, "get=KEY"); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestALineThatComposeWouldSkipIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"A=1\nKEY a\n":         "line 2: this is not NAME=value",
		"KEY\u00a0=a\n":        "line 1: this is not NAME=value",
		"\xff\xfeK\x00=\x00":   "save the file as UTF-8",
		"A=1\nKEY='a\nB=2\n":   "line 2: the quote is never closed",
		"KEY='a' b\n":          "line 1: there is more",
		"KEY=\u201ca\u201d\n":  "line 1: the value has a curly quote",
		"# ours\rKEY=a\rB=2\r": "line 1",
	} {
		if got, err := readSettings(t, content, "get=KEY"); err == nil || !strings.Contains(got, want) {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

// Storing one setting rewrites the file, which must never change the encryption key.
func FuzzRemovingASettingKeepsTheOthers(f *testing.F) {
	f.Add("\ufeffexport KEY = 'a\nGONE=b'\r\nGONE=\"c\nKEY=d\"\n")
	f.Add("GONE=1\nKEY=a # b")
	f.Fuzz(func(t *testing.T, content string) {
		before, err := readSettings(t, content, "get=KEY")
		if err != nil || strings.Contains(content, "\r\r") {
			return
		}
		rest, err := readSettings(t, content, "without=GONE")
		after, _ := readSettings(t, rest, "get=KEY")
		gone, _ := readSettings(t, rest, "get=GONE")
		if err != nil || after != before || gone != "" {
			t.Errorf("KEY was %q and is %q, and GONE is %q: %v", before, after, gone, err)
		}
	})
}
