package batches

import (
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
	"github.com/ambitworks/ambit/internal/platform/route"
	"github.com/ambitworks/ambit/services/agentbus/internal/spreadsheet"
)

// A file is often written somewhere else than the organization is. Alone, 03/04/2027 and 1,125 have two
// readings, but a column that also holds 25/04/2027 or 1,5 shows which is meant.

// rivals are two locales that disagree on both the order of a date and the decimal mark.
var rivals = [2]notation.Locale{localeNamed("de-DE"), localeNamed("en-US")}

func localeNamed(name string) notation.Locale {
	locale, _ := notation.ParseLocale(name)
	return locale
}

// marks are the characters whose meaning the rivals disagree on.
const marks = ",./-"

// habits knows how each column of a table is written.
type habits struct {
	table      *spreadsheet.Table
	parameters []api.Param
	locale     notation.Locale
	// proofs holds, for each rival, the first row that only it can read, or 0. It is nil until a cell needs it.
	proofs map[columnMark][2]int
}

// columnMark keeps proofs apart, since 1.5 does not show what a comma means.
type columnMark struct {
	column int
	mark   rune
}

// readAs returns the plain form of a number or a date, or "" if the locale cannot read it.
func readAs(locale notation.Locale, kind api.ParamType, text string) string {
	var plain string
	switch kind {
	case api.ParamNumber:
		plain, _ = locale.ReadNumber(text)
	case api.ParamDate:
		plain, _ = locale.ReadDate(text)
	default:
	}
	return plain
}

// spelling returns a cell's text if the file stores only that, and not the number or date itself.
func spelling(cell spreadsheet.Cell) string {
	if cell.Number != "" || cell.Date != "" {
		return ""
	}
	return route.Plain(cell.Text)
}

// settle gives a cell with two readings the one that its column shows, or a problem if the organization's locale
// takes the other. Where the column shows neither or both, the cell is left to the locale.
func (h *habits) settle(column int, cell *spreadsheet.Cell) {
	kind := h.parameters[column].Type
	if kind != api.ParamNumber && kind != api.ParamDate {
		return
	}
	text := spelling(*cell)
	mark := strings.LastIndexAny(text, marks)
	if mark < 0 {
		return
	}
	readings := [2]string{readAs(rivals[0], kind, text), readAs(rivals[1], kind, text)}
	if readings[0] == "" || readings[1] == "" || readings[0] == readings[1] {
		return
	}
	if h.proofs == nil {
		h.findProofs()
	}
	proofs := h.proofs[columnMark{column, rune(text[mark])}]
	if (proofs[0] == 0) == (proofs[1] == 0) {
		return
	}
	shown := readings[0]
	if proofs[0] == 0 {
		shown = readings[1]
	}
	switch own := readAs(h.locale, kind, text); {
	case own != "" && own != shown:
		cell.Problem = fmt.Sprintf("%s is %s as your organization writes, but %s as row %d is written; save the file as XLSX, or write the whole column one way",
			text, own, shown, max(proofs[0], proofs[1]))
	case kind == api.ParamNumber:
		cell.Number = shown
	default:
		cell.Date = shown
	}
}

// findProofs reads the whole table once more.
func (h *habits) findProofs() {
	h.proofs = map[columnMark][2]int{}
	read := 0
	for row, err := range h.table.Rows() {
		read++
		if err != nil || read > api.MaxBatchRows {
			return // The caller meets the same when it gets there.
		}
		for column, cell := range row.Cells {
			if row.Problem == "" {
				h.noteProof(row.Number, column, spelling(cell))
			}
		}
	}
}

func (h *habits) noteProof(row, column int, text string) {
	kind := h.parameters[column].Type
	// 25/03/27 proves nothing, since it may start with its year.
	if !strings.ContainsAny(text, marks) || readAs(notation.Locale{}, kind, text) == "" {
		return
	}
	for side, rival := range rivals {
		if readAs(rival, kind, text) == "" || readAs(rivals[1-side], kind, text) != "" {
			continue
		}
		for _, mark := range marks {
			key := columnMark{column, mark}
			if proofs := h.proofs[key]; strings.ContainsRune(text, mark) && proofs[side] == 0 {
				proofs[side] = row
				h.proofs[key] = proofs
			}
		}
	}
}
