package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-runewidth"

	"github.com/ambitworks/ambit/api"
)

// show prints value as JSON under --json, and otherwise runs human.
func (a *app) show(value any, human func()) error {
	if a.json {
		return writeJSON(a.out, value)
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

// say prints a line of a command's result. Line breaks and terminal controls in args are shown, not obeyed.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.out, printable(fmt.Sprintf(format, args...)))
}

// note prints a line for the person, outside the result that a script reads.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.err, printable(fmt.Sprintf(format, args...)))
}

// fields prints labels and values in turn, one pair to a line. Empty values are left out.
func (a *app) fields(pairs ...string) {
	var rows [][]string
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []string{pairs[i], pairs[i+1]})
		}
	}
	a.align(rows)
}

// table says how to print a list.
type table[Item any] struct {
	// header is the columns' titles, set apart by commas.
	header string
	row    func(Item) []string
	// empty is said when there is nothing, and tells what to do next.
	empty string
}

func (t table[Item]) print(a *app, items []Item) {
	if len(items) == 0 {
		a.note("%s", t.empty)
		return
	}
	rows := [][]string{strings.Split(t.header, ",")}
	for _, item := range items {
		rows = append(rows, t.row(item))
	}
	a.align(rows)
}

// align pads by display width, since Chinese takes two columns a character.
func (a *app) align(rows [][]string) {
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
		fmt.Fprintln(a.out, strings.TrimRight(strings.Join(row, "  "), " "))
	}
}

// clip shortens text for a table's cell.
func clip(text string, width int) string { return runewidth.Truncate(text, width, "…") }

// printable keeps other people's text from steering the terminal or forging a line.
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

// when prints a time in the user's zone, and nothing for the zero time.
func when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format(time.DateTime)
}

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

func commas[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

func orNone(names []string) string { return cmp.Or(commas(names), "(none)") }
