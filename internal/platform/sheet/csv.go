package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
)

type csvWriter struct{ csv *csv.Writer }

func newCSV(output io.Writer, header []string) *csvWriter {
	buffered := bufio.NewWriterSize(output, 32<<10)
	// The byte-order mark makes Excel read the file as UTF-8.
	_, _ = buffered.WriteString("\ufeff")
	w := &csvWriter{csv.NewWriter(buffered)}
	w.csv.UseCRLF = true
	_ = w.Row(header...) // A failure is kept for Close.
	return w
}

// Row marks as text each cell that a spreadsheet would run as a formula.
func (w *csvWriter) Row(cells ...string) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = asText(cell)
	}
	return w.csv.Write(row)
}

func (w *csvWriter) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

var plainNumber = regexp.MustCompile(`^[-+]?\d+([.,]\d+)*$`)

func asText(cell string) string {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(visible, "=+-@＝＋－＠") == 0 && !plainNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
