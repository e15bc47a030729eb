package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// noSeparator reads each line as one cell. It is tried first, so that in
// a file of one column a comma stays part of its value.
const noSeparator = '\x1f'

// csvGrids offers the file cut at each separator. The one that yields the headings is the file's own.
func csvGrids(content []byte, encodingName string) ([]grid, error) {
	text, err := decode(content, encodingName)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var grids []grid
	for _, separator := range []rune{noSeparator, ',', ';', '\t', '|'} {
		grids = append(grids, grid{lines: csvLines(text, separator)})
	}
	return grids, nil
}

func decode(content []byte, encodingName string) ([]byte, error) {
	named := encoding.Nop
	if encodingName != "" {
		var err error
		if named, err = htmlindex.Get(encodingName); err != nil {
			return nil, fmt.Errorf("%q is no known encoding, such as windows-1252 or gbk", encodingName)
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), content)
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New(`the file is not UTF-8 text; save it as "CSV UTF-8" or XLSX, or name its ` + "`encoding`, such as windows-1252 or gbk")
	}
	return text, nil
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	reader.ReuseRecord = true
	return reader
}

// mostCells is as many columns as Excel has.
const mostCells = 16384

func csvLines(text []byte, separator rune) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		if err := checkWidth(text, separator); err != nil {
			yield(line{}, err)
			return
		}
		reader := newReader(text, separator)
		var l line
		for {
			start := reader.InputOffset()
			record, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			source := text[start:reader.InputOffset()]
			// The reader skips empty lines, but a spreadsheet program gives each a number.
			emptyLines := source[:len(source)-len(bytes.TrimLeft(source, "\r\n"))]
			l.number += 1 + bytes.Count(emptyLines, []byte("\n"))
			if err != nil {
				if record, err = readLeniently(source, separator, err); err != nil {
					yield(line{}, fmt.Errorf("row %d has a double quote that is not closed, or text after the closing one", l.number))
					return
				}
			}
			l.cells = l.cells[:0]
			for _, field := range record {
				l.cells = append(l.cells, csvCell(field))
			}
			if !allBlank(l.cells) && !yield(l, nil) {
				return
			}
		}
	}
}

// roundedNumber is how Excel saves a number of twelve digits or more, such as a bar code: 4.00638E+12.
var roundedNumber = regexp.MustCompile(`^\d(?:[.,]\d{1,5})?E\+(?:1[1-9]|[2-9]\d)$`)

func csvCell(field string) Cell {
	if strings.Contains(field, "E+") && roundedNumber.MatchString(field) {
		return Cell{Text: field, Problem: "is a long number that a spreadsheet has rounded; send the XLSX file, or format the column as text"}
	}
	return Cell{Text: field, Date: dayOfSerial(field, false)}
}

// checkWidth keeps a line of nothing but separators from taking a hundred times its size in memory.
func checkWidth(text []byte, separator rune) error {
	for one := range bytes.Lines(text) {
		if len(one) > mostCells && bytes.Count(one, []byte(string(separator))) > mostCells {
			return fmt.Errorf("a line has more than %d cells", mostCells)
		}
	}
	return nil
}

// readLeniently reads one record that was typed by hand: with a quote inside a value, as in 5" pipe, or
// a space at its end. The whole file is not read so, because a quote left open would then swallow the rows below.
func readLeniently(source []byte, separator rune, refusal error) ([]string, error) {
	reader := newReader(bytes.TrimRight(source, " \r\n"), separator)
	reader.LazyQuotes = errors.Is(refusal, csv.ErrBareQuote)
	record, err := reader.Read()
	if err == nil && reader.LazyQuotes && opensQuote(source, record) {
		return nil, refusal
	}
	return record, err
}

// opensQuote reports whether the last value begins with a quote that its line does not close.
func opensQuote(source []byte, record []string) bool {
	last := record[len(record)-1]
	return last != "" && strings.HasSuffix(strings.TrimRight(string(source), " \r\n"), `"`+last)
}
