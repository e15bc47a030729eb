package files

import (
	"strings"
	"testing"
)

func TestANameIsSafeToShowAndToSave(t *testing.T) {
	for given, want := range map[string]string{
		"Angebot März (2).pdf":            "Angebot März (2).pdf",
		`C:\fakepath\offer.pdf`:           "offer.pdf",
		"../../.bashrc":                   "bashrc",
		"invoice\u202efdp.exe":            "invoicefdp.exe",
		"a\r\nSet-Cookie: b.txt":          "aSet-Cookie: b.txt",
		"..":                              "file",
		strings.Repeat("报", 100) + ".csv": strings.Repeat("报", 83) + ".csv",
	} {
		if got := cleanName(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}
