// Package spreadsheet finds a table in a CSV or XLSX file as people save it, and reads it a row at a time.
// It needs no database or network. Every error is a sentence for the person who sent the file.
package spreadsheet

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Column is a column that the caller looks for.
type Column struct {
	Name string
	// Aliases are other headings that mean this column, if no heading is its Name.
	Aliases  []string
	Required bool
}

// Options settle what a file leaves open.
type Options struct {
	// Sheet names the sheet of an XLSX file. It is needed only if several have the headings.
	Sheet string
	// Encoding names that of a CSV file which is not Unicode, such as windows-1252.
	Encoding string
}

// Cell is one value.
type Cell struct {
	// Text is what a person would type for it. A date is written as 2027-03-01.
	Text string
	// Number is set if the file stores a number and not its spelling. It is written as -1234.5.
	Number string
	// Date is set if the cell is a date, or a whole number that spreadsheets use for a day of this century.
	Date string
	// Problem says why the cell has no value that can be used.
	Problem string
}

func (c Cell) blank() bool { return c.Problem == "" && strings.TrimSpace(c.Text) == "" }

// Row is one row under the headings.
type Row struct {
	// Number is the one that a spreadsheet program shows beside the row.
	Number int
	// Cells has one cell for each Column, in their order. That of a column which the file lacks is empty.
	Cells []Cell
	// Problem says why the row cannot be trusted as a whole.
	Problem string
}

// Table is the part of a file that stands under the headings.
type Table struct {
	// Ignored are the headings that mean no column, and Absent the optional columns that have no heading.
	Ignored, Absent []string

	grid     grid
	headings headings
}

// line is a row of a file that is not blank, before any heading is known.
type line struct {
	number int
	cells  []Cell
	hidden bool
}

// grid is one place where the table may be: a sheet, or a CSV file cut at one separator.
type grid struct {
	// sheet is empty for a CSV file.
	sheet string
	// lines can be read again and again. A line's cells are valid only until the next line.
	lines iter.Seq2[line, error]
}

var (
	zipMark = []byte("PK\x03\x04")
	// compoundMark begins both an .xls file and an XLSX file that has a password.
	compoundMark = []byte("\xd0\xcf\x11\xe0")
)

// Open finds the table that has these columns.
func Open(content []byte, columns []Column, options Options) (*Table, error) {
	var grids []grid
	var err error
	switch {
	case bytes.HasPrefix(content, zipMark):
		grids, err = xlsxGrids(content, options.Sheet)
	case bytes.HasPrefix(content, compoundMark):
		err = errors.New("this is an old .xls file, or it has a password; save it as XLSX or CSV, without a password")
	default:
		grids, err = csvGrids(content, options.Encoding)
	}
	if err != nil {
		return nil, err
	}
	return findTable(grids, columns)
}

// Rows yields the rows in order, without the blank ones. It stops after an error.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for l, err := range t.grid.lines {
			if err != nil {
				yield(Row{}, err)
				return
			}
			if l.number <= t.headings.number || t.headings.repeatedBy(l) {
				continue
			}
			if !yield(t.row(l), nil) {
				return
			}
		}
	}
}

func (t *Table) row(l line) Row {
	row := Row{Number: l.number, Cells: make([]Cell, len(t.headings.places))}
	for i, place := range t.headings.places {
		if place != absent && place < len(l.cells) {
			row.Cells[i] = l.cells[place]
		}
		if text := strings.TrimSpace(row.Cells[i].Text); row.Cells[i].Problem == "" && errorValue.MatchString(text) {
			row.Cells[i].Problem = "holds the error " + text
		}
	}
	isCSV := t.grid.sheet == ""
	width := len(t.headings.texts)
	switch {
	case isCSV && len(l.cells) > width && (len(l.cells) > t.headings.usualWidth || !allBlank(l.cells[width:])):
		// Its values may have slipped into the wrong columns.
		row.Problem = fmt.Sprintf("has %d cells under %d headings; put a value that holds the separator in double quotes", len(l.cells), width)
	case isCSV && len(l.cells) == 1 && width > 1:
		row.Problem = fmt.Sprintf("has no separator, under %d headings, so it may be a note and not a row", width)
	case l.hidden:
		row.Problem = "is hidden or filtered out in the sheet; show it to have it run"
	case allBlank(row.Cells):
		row.Problem = "has no value in any column that is read"
	case isTotal(l, width):
		row.Problem = "looks like a row of totals"
	}
	return row
}

var (
	// totalLabel matches a heading key. Subtotals often name their group as well.
	totalLabel = regexp.MustCompile(`^(?:totals?|totale|sum|summe|gesamt|somme|suma|totaal|итого|合计|总计|合計|總計)$|` +
		`^(?:subtotal|grandtotal|zwischensumme|gesamtsumme|soustotal|小计|小計)`)
	// errorValue is what a spreadsheet saves to CSV for a formula that failed.
	errorValue = regexp.MustCompile(`^#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL)!)$`)
)

// isTotal asks for a gap in the row too, or for nothing but figures, since Total is also the name of a company.
func isTotal(l line, width int) bool {
	first := slices.IndexFunc(l.cells, func(c Cell) bool { return !c.blank() })
	hasGap := len(l.cells) < width || slices.ContainsFunc(l.cells[:width], Cell.blank)
	hasWords := slices.ContainsFunc(l.cells[first+1:], func(c Cell) bool { return strings.ContainsFunc(c.Text, unicode.IsLetter) })
	return (hasGap || !hasWords) && totalLabel.MatchString(headingKey(l.cells[first].Text))
}

func allBlank(cells []Cell) bool {
	return !slices.ContainsFunc(cells, func(c Cell) bool { return !c.blank() })
}
