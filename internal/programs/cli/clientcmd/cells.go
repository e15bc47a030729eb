package clientcmd

import (
	"cmp"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// clip shortens text for a table's cell.
func clip(text string, width int) string { return runewidth.Truncate(text, width, "…") }

// when formats a time in the user's zone, and nothing for the zero time.
func when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.DateTime)
}

// whenIf is when for a time that may be nil.
func whenIf(at *time.Time) string {
	if at == nil {
		return ""
	}
	return when(*at)
}

func yesNo(truth bool) string {
	if truth {
		return "yes"
	}
	return "no"
}

func orNone(names []string) string { return cmp.Or(command.Commas(names), "(none)") }
