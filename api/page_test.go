package api

import (
	"testing"

	"github.com/google/uuid"
)

func FuzzCursor(f *testing.F) {
	f.Add(Cursor(uuid.Max).String())
	f.Add("AAAA")
	f.Fuzz(func(t *testing.T, text string) {
		var read, again Cursor
		if read.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(read.String())); err != nil || again != read {
			t.Errorf("%q read as %v, and then as %v (%v)", text, read, again, err)
		}
	})
}
