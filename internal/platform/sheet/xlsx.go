package sheet

import (
	"errors"
	"io"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/ambitworks/ambit/api"
)

const (
	sheetName   = "Sheet1"
	columnWidth = 20
	// textFormat is the built-in number format "@". A cell that has it stays text when someone edits it.
	textFormat = 49
)

// workbook writes every cell as a string, so that 00123 keeps its zeros and 3-4 is no date.
type workbook struct {
	output io.Writer
	file   *excelize.File
	stream *excelize.StreamWriter
	style  int
	rows   int
	// err is the first failure. Nothing is written after it.
	err error
}

func newWorkbook(output io.Writer, header []string) *workbook {
	w := &workbook{output: output, file: excelize.NewFile()}
	w.err = w.start(header)
	return w
}

func (w *workbook) start(header []string) (err error) {
	if w.stream, err = w.file.NewStreamWriter(sheetName); err != nil {
		return err
	}
	if w.style, err = w.file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	return errors.Join(
		w.stream.SetColWidth(1, max(1, len(header)), columnWidth),
		w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		w.write(header, bold))
}

func (w *workbook) Row(cells ...string) error {
	if w.err == nil {
		w.err = w.write(cells, w.style)
	}
	return w.err
}

func (w *workbook) write(cells []string, style int) error {
	w.rows++
	row := make([]any, len(cells))
	for i, cell := range cells {
		// The library would cut it without a word.
		if len(cell) > excelize.TotalCellChars && len(utf16.Encode([]rune(cell))) > excelize.TotalCellChars {
			return api.TooLarge.Errorf("row %d has a cell of more than %d characters, which XLSX cannot hold; use CSV", w.rows, excelize.TotalCellChars)
		}
		row[i] = excelize.Cell{StyleID: style, Value: cell}
	}
	first, err := excelize.CoordinatesToCellName(1, w.rows)
	if err != nil {
		return err
	}
	return w.stream.SetRow(first, row)
}

func (w *workbook) Close() error {
	defer w.file.Close()
	if w.err != nil {
		return w.err
	}
	if err := w.stream.Flush(); err != nil {
		return err
	}
	return w.file.Write(w.output)
}
