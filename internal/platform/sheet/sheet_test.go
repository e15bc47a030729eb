package sheet

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/ambitworks/ambit/api"
)

func TestInCSVTextStaysTextAndNumbersStayNumbers(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+SUM(A1)": "'+SUM(A1)", "-2+3": "'-2+3", "@cmd": "'@cmd", "\t=1": "'\t=1", "＝1": "'＝1", "\u200b=1": "'\u200b=1",
		"-5": "-5", "-5.25": "-5.25", "-1,234.50": `"-1,234.50"`, "订单 7": "订单 7", "a=b": "a=b", `a,"b"`: `"a,""b"""`,
	} {
		var out strings.Builder
		rows := New(&out, CSV, "title")
		if err := errors.Join(rows.Row(cell), rows.Close()); err != nil || out.String() != "\ufefftitle\r\n"+want+"\r\n" {
			t.Errorf("%q was written as %q (%v)", cell, out.String(), err)
		}
	}
}

func TestInXLSXEveryCellIsTheTextThatWasGiven(t *testing.T) {
	cells := []string{"=1+1", "00123", "3-4", "1E5", "4111111111111111111", " padded ", "two\nlines", "<b>&amp;", "_x0041_", "订单 🧾"}
	var out bytes.Buffer
	rows := New(&out, XLSX, "=title")
	if err := errors.Join(rows.Row(cells...), rows.Close()); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for i, want := range cells {
		name, _ := excelize.CoordinatesToCellName(i+1, 2)
		got, _ := file.GetCellValue(sheetName, name)
		kind, _ := file.GetCellType(sheetName, name)
		if got != want || kind != excelize.CellTypeInlineString {
			t.Errorf("%q was written as %q, of type %d", want, got, kind)
		}
	}
}

func TestACellThatXLSXCannotHoldIsRefused(t *testing.T) {
	var out bytes.Buffer
	rows := New(&out, XLSX, "title")
	_ = rows.Row(strings.Repeat("x", excelize.TotalCellChars+1))
	if err := rows.Close(); !errors.Is(err, api.TooLarge) || out.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, out.Len())
	}
}
