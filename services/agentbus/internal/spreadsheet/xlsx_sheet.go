package spreadsheet

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ambitworks/ambit/api"
)

// sheetReader turns the tokens of a sheet into lines.
type sheetReader struct {
	*workbook
	line line
	text cellText
	// merges holds the merged cells that span rows, by column and first row.
	merges map[[2]int]int
	// spans holds, by column, the merged cell that reaches down into this line.
	spans map[int]span

	// These describe the cell that is being read. column counts from 1.
	column     int
	cellType   string
	style      int
	hasFormula bool
}

type span struct {
	cell    Cell
	lastRow int
}

func (b *workbook) lines(part string) iter.Seq2[line, error] {
	var merges map[[2]int]int
	return func(yield func(line, error) bool) {
		var err error
		if merges == nil {
			if merges, err = b.readMerges(part); err != nil {
				yield(line{}, err)
				return
			}
		}
		r := &sheetReader{workbook: b, merges: merges, spans: map[int]span{}}
		var damage error
		err = b.walk(part, api.MaxBatchSheetBytes, func(token xml.Token) bool {
			r.text.add(token)
			switch token := token.(type) {
			case xml.StartElement:
				damage = r.start(token)
			case xml.EndElement:
				if token.Name.Local == "c" {
					r.endCell()
				} else if token.Name.Local == "row" && !allBlank(r.line.cells) {
					r.fillSpans()
					return yield(r.line, nil)
				}
			}
			return damage == nil
		})
		if err := cmp.Or(damage, err); err != nil {
			yield(line{}, err)
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// start notes an element's attributes. A row or a cell that does not say where it is follows the one before.
func (r *sheetReader) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		r.line.number++
		if number := attribute(element, "r"); number != "" {
			r.line.number, err = strconv.Atoi(number)
		}
		r.line.hidden, _ = strconv.ParseBool(attribute(element, "hidden"))
		r.line.cells = r.line.cells[:0]
		r.column = 0
	case "c":
		r.column++
		if name := attribute(element, "r"); name != "" {
			r.column, _, err = excelize.CellNameToCoordinates(name)
		}
		r.cellType = attribute(element, "t")
		r.style, _ = strconv.Atoi(attribute(element, "s"))
		r.hasFormula = false
	case "f":
		r.hasFormula = true
	}
	if err != nil || r.column > mostCells || r.line.number < 0 || r.line.number > excelize.TotalRows {
		return errNotXLSX
	}
	return nil
}

func (r *sheetReader) endCell() {
	cell := r.cell(r.text.take())
	if cell.blank() || r.column < 1 {
		return
	}
	r.put(r.column, cell)
	if lastRow, merged := r.merges[[2]int{r.column, r.line.number}]; merged {
		r.spans[r.column] = span{cell, lastRow}
	}
}

func (r *sheetReader) put(column int, cell Cell) {
	for len(r.line.cells) < column {
		r.line.cells = append(r.line.cells, Cell{})
	}
	r.line.cells[column-1] = cell
}

// fillSpans gives each row of a merged cell its value, which the file stores only in the first.
func (r *sheetReader) fillSpans() {
	for column, merged := range r.spans {
		if merged.lastRow < r.line.number {
			delete(r.spans, column)
			continue
		}
		r.put(column, merged.cell)
	}
}

func (r *sheetReader) cell(value string) Cell {
	if value == "" {
		if r.hasFormula && r.cellType != "str" {
			return Cell{Problem: "is a formula that was never calculated; open the file in a spreadsheet program and save it"}
		}
		return Cell{}
	}
	switch r.cellType {
	case "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(r.texts) {
			return Cell{Problem: "is damaged"}
		}
		return Cell{Text: r.texts[index]}
	case "b":
		return Cell{Text: strings.ToUpper(strconv.FormatBool(value != "0"))}
	case "e":
		return Cell{Text: value, Problem: "holds the spreadsheet error " + shorten(value)}
	case "d":
		return isoCell(value)
	case "", "n":
		var format numberFormat
		if r.style >= 0 && r.style < len(r.formats) {
			format = r.formats[r.style]
		}
		return format.cell(value, r.from1904)
	}
	return Cell{Text: value}
}

var mergedRange = regexp.MustCompile(`mergeCell\s+ref="(\w+):(\w+)"`)

// readMerges looks ahead, because a sheet lists its merged cells after its rows.
// It only searches the bytes, which takes a tenth of the time that parsing them would.
func (b *workbook) readMerges(part string) (map[[2]int]int, error) {
	file, err := b.open(part, api.MaxBatchSheetBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	merges := map[[2]int]int{}
	tags := bufio.NewReader(file)
	for len(merges) < 10*api.MaxBatchRows {
		tag, err := tags.ReadSlice('>')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break // Damage is reported when the rows are read.
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if corners := mergedRange.FindSubmatch(tag); corners != nil {
			column, firstRow, _ := excelize.CellNameToCoordinates(string(corners[1]))
			_, lastRow, _ := excelize.CellNameToCoordinates(string(corners[2]))
			if lastRow > firstRow {
				merges[[2]int{column, firstRow}] = lastRow
			}
		}
	}
	return merges, nil
}
