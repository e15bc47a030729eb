package command

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-runewidth"

	"github.com/ambitworks/ambit/api"
)

// Show prints value as JSON under --json, and otherwise runs human.
func (a *App) Show(value any, human func()) error {
	if a.JSON {
		return writeJSON(a.Out, value)
	}
	human()
	return nil
}

func writeJSON(w io.Writer, value any) error {
	text, err := api.Marshal(value)
	if err != nil {
		return err
	}
	indented := jsontext.Value(text)
	if err := indented.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", indented)
	return err
}

// Say prints a line of a command's result. Line breaks and terminal controls are replaced: see printable.
func (a *App) Say(format string, args ...any) {
	fmt.Fprintln(a.Out, printable(fmt.Sprintf(format, args...)))
}

// Note prints a line to standard error, so that a script which reads the result does not see it.
func (a *App) Note(format string, args ...any) {
	fmt.Fprintln(a.Err, printable(fmt.Sprintf(format, args...)))
}

// Fields prints labels and values in turn, one pair to a line. Empty values are left out.
func (a *App) Fields(pairs ...string) {
	var rows [][]string
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []string{pairs[i], pairs[i+1]})
		}
	}
	a.Align(rows)
}

// Table says how to print a list.
type Table[Item any] struct {
	// Header is the columns' titles, separated by commas.
	Header string
	Row    func(Item) []string
	// Empty is printed in place of an empty table. It should say what to do next.
	Empty string
}

// Print prints the items under the header.
func (t Table[Item]) Print(a *App, items []Item) {
	if len(items) == 0 {
		a.Note("%s", t.Empty)
		return
	}
	rows := [][]string{strings.Split(t.Header, ",")}
	for _, item := range items {
		rows = append(rows, t.Row(item))
	}
	a.Align(rows)
}

// Align prints rows in columns. It pads by display width, since a Chinese character is two columns wide.
func (a *App) Align(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		for i := range row[:len(row)-1] {
			row[i] = runewidth.FillRight(row[i], widths[i])
		}
		fmt.Fprintln(a.Out, strings.TrimRight(strings.Join(row, "  "), " "))
	}
}

// printable replaces control characters, so that other people's text cannot control the terminal or forge a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	return strings.Join(lines, "\n")
}

// Commas joins items for a cell or a message.
func Commas[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

// Labelled turns a map into pairs for Fields, in the order of its keys.
func Labelled(prefix string, values map[string]string) (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, prefix+name, values[name])
	}
	return pairs
}

// Logger writes to standard error: as JSON under --json, and otherwise as text.
func (a *App) Logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if a.JSON {
		return slog.New(slog.NewJSONHandler(a.Err, options))
	}
	return slog.New(slog.NewTextHandler(a.Err, options))
}
