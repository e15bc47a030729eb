// Package sheet writes CSV and XLSX files in which text stays text: no cell is ever a formula.
package sheet

import "io"

// Format is a kind of spreadsheet file. Its value is the file name's extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// Media is the format's content type.
func (f Format) Media() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv"
}

// Writer writes rows. The file is whole only once Close has returned nil.
type Writer interface {
	Row(cells ...string) error
	Close() error
}

// New starts a sheet with its header row. Any format but XLSX is CSV.
// Nothing reaches the output before Close, or for CSV before the first 32 KiB.
func New(output io.Writer, format Format, header ...string) Writer {
	if format == XLSX {
		return newWorkbook(output, header)
	}
	return newCSV(output, header)
}
