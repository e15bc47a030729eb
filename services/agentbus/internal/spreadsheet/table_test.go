package spreadsheet_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/agentbus/internal/spreadsheet"
)

var columns = []spreadsheet.Column{{Name: "item", Required: true}, {Name: "unit_price", Aliases: []string{"", "Preis"}}, {Name: "note"}}

func rowsOf(content []byte, wanted []spreadsheet.Column, options spreadsheet.Options) ([]spreadsheet.Row, error) {
	table, err := spreadsheet.Open(content, wanted, options)
	if err != nil {
		return nil, err
	}
	var rows []spreadsheet.Row
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// read describes a file in one line: each row's number, and its texts or its problem.
func read(content []byte, options spreadsheet.Options) string {
	rows, err := rowsOf(content, columns, options)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, row := range rows {
		var texts []string
		for _, cell := range row.Cells {
			texts = append(texts, strings.TrimSpace(cell.Text+" "+cell.Problem))
		}
		if row.Problem != "" {
			texts = []string{row.Problem}
		}
		lines = append(lines, fmt.Sprintf("%d:%s", row.Number, strings.Join(texts, "|")))
	}
	return strings.Join(lines, " ")
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeffITEM;Unit price *\r\nNut;1,5\r\n":                       "2:Nut|1,5|",
		"sep=;\nStock list\n\nitem;Preis;Shelf\n;;\nNut;2;A\n":         "6:Nut|2|",
		"item,note\r\"a\rb\",x\rc,y":                                   "2:a\nb||x 3:c||y",
		"item\nSmith, John\n":                                          "2:Smith, John||",
		"item,note\nNut,x,\nBolt,y,\n":                                 "2:Nut||x 3:Bolt||y",
		"item,note\n5\" pipe,x\nBolt, \"y, z\" \n":                     "2:5\" pipe||x 3:Bolt||y, z",
		"item,note\nNut,x\nitem,note\nBolt,y\n":                        "2:Nut||x 4:Bolt||y",
		"item,note\nNut,x\nAcme, Inc,\n":                               "2:Nut||x 3:has 3 cells under 2 headings",
		"item,note\nNut,x\nExported on Monday\n":                       "2:Nut||x 3:has no separator",
		"item,unit_price,note\nSumme,3,7\nSubtotal East,3,7\n":         "2:looks like a row of totals 3:looks like a row of totals",
		"item,unit_price,note\nTotal,1,x\nTotal,1,\n":                  "2:Total|1|x 3:looks like a row of totals",
		"item,note\n\"Nut,x\nBolt,y\n":                                 "row 2 has a double quote that is not closed",
		"item,note\n5\" pipe,\"x\ny\"\n":                               "row 2 has a double quote that is not closed",
		"item\n4.00638E+12\n":                                          "2:4.00638E+12 is a long number that a spreadsheet has rounded",
		"item,Item\nNut,Bolt\n":                                        "row 1 has more than one heading that means item",
		"Stock\nthing,note\nNut,x\n":                                   `no column is headed "item"; row 2 has "thing", "note"`,
		"Nut;2\n":                                                      `no row has the headings "item", "unit_price", "note"; row 1 has "Nut", "2"`,
		"item\nM\xfctter\n":                                            "the file is not UTF-8 text",
		" \n":                                                          "the file is empty",
		"\xd0\xcf\x11\xe0\xa1\xb1":                                     "this is an old .xls file",
		"PK\x03\x04 cut short":                                         "the file is damaged",
		"item,note\nNut,x\n" + strings.Repeat(",", 20000) + "\nBolt,y": "no row has the headings",
	} {
		if got := read([]byte(content), spreadsheet.Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%.60q:\n got %q\nwant %q", content, got, want)
		}
	}
	if got := read([]byte("item\nM\xfctter\n"), spreadsheet.Options{Encoding: "windows-1252"}); got != "2:Mütter||" {
		t.Errorf("with its encoding named: got %q", got)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func workbook(t *testing.T, fill func(*excelize.File)) []byte {
	book := excelize.NewFile()
	fill(book)
	saved, err := book.WriteToBuffer()
	must(t, err)
	return saved.Bytes()
}

func TestCellsAsExcelStoresThem(t *testing.T) {
	day := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	type cell = spreadsheet.Cell
	cases := []struct {
		value  any
		format string
		want   cell
	}{
		{day, "mm-dd-yy", cell{Text: "2027-03-01", Date: "2027-03-01"}},
		{day, `[$-804]yyyy"年"m"月"d"日";@`, cell{Text: "2027-03-01", Date: "2027-03-01"}},
		{day.Add(570 * time.Minute), "d/m/yy h:mm", cell{Text: "2027-03-01 09:30", Date: "2027-03-01"}},
		{0.375, "h:mm AM/PM", cell{Text: "09:00"}},
		{1.234, "General", cell{Text: "1.234", Number: "1.234"}},
		{"1.234", "@", cell{Text: "1.234"}},
		{0.30000000000000004, "General", cell{Text: "0.3", Number: "0.3"}},
		{-1234.5, `#,##0.00 "days";[Red]-#,##0.00`, cell{Text: "-1234.50", Number: "-1234.5"}},
		{1.005, "0.00", cell{Text: "1.005", Number: "1.005"}},
		{1067, "00000", cell{Text: "01067", Number: "1067"}},
		{4006381333931, "General", cell{Text: "4006381333931", Number: "4006381333931"}},
		{0.07, "0%", cell{Text: "7%"}},
		{true, "General", cell{Text: "TRUE"}},
	}
	for _, from1904 := range []bool{false, true} {
		content := workbook(t, func(book *excelize.File) {
			must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
			must(t, book.SetCellValue("Sheet1", "B1", "item"))
			for i, c := range cases {
				name := fmt.Sprint("B", i+2)
				style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
				must(t, err)
				must(t, book.SetCellValue("Sheet1", name, c.value))
				must(t, book.SetCellStyle("Sheet1", name, name, style))
			}
		})
		rows, err := rowsOf(content, columns, spreadsheet.Options{})
		must(t, err)
		for i, c := range cases {
			if got := rows[i].Cells[0]; got != c.want {
				t.Errorf("%v as %s: got %+v, want %+v", c.value, c.format, got, c.want)
			}
		}
	}
}

func TestSheetsAsPeopleKeepThem(t *testing.T) {
	twoMonths := workbook(t, func(book *excelize.File) {
		must(t, book.SetCellValue("Sheet1", "A1", "Read me first"))
		for _, month := range []string{"May", "June"} {
			_, err := book.NewSheet(month)
			must(t, err)
			must(t, book.SetSheetRow(month, "A2", &[]any{"Item", "Note"}))
			must(t, book.SetSheetCol(month, "A3", &[]any{"Nut", "Bolt", "Washer", "Screw", int64(4111111111111111)}))
			must(t, book.SetCellValue(month, "B3", month))
			must(t, book.MergeCell(month, "B3", "B4"))
			must(t, book.SetRowVisible(month, 5, false))
		}
	})
	for sheet, want := range map[string]string{
		"":     `the sheets "May", "June" have the same headings`,
		"July": "name one of the file's sheets",
		"june": "3:Nut||June 4:Bolt||June 5:is hidden or filtered out in the sheet; show it to have it run 6:Screw|| 7:4111111111111111 has more than 15 digits",
	} {
		if got := read(twoMonths, spreadsheet.Options{Sheet: sheet}); !strings.HasPrefix(got, want) {
			t.Errorf("sheet %q:\n got %q\nwant %q", sheet, got, want)
		}
	}
}

func TestASheetThatUnpacksTooLargeIsRefusedUnread(t *testing.T) {
	small := workbook(t, func(*excelize.File) {})
	source, err := zip.NewReader(bytes.NewReader(small), int64(len(small)))
	must(t, err)
	var inflated bytes.Buffer
	archive := zip.NewWriter(&inflated)
	for _, part := range source.File {
		if strings.Contains(part.Name, "worksheets/") {
			part.UncompressedSize64 = api.MaxBatchSheetBytes + 1
		}
		must(t, archive.Copy(part))
	}
	must(t, archive.Close())
	if got := read(inflated.Bytes(), spreadsheet.Options{}); !strings.Contains(got, "MiB when unpacked") {
		t.Errorf("got %q", got)
	}
}

func TestAnyWayOfSavingATableGivesItsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 2))
	pieces := []string{"Nut", "螺母", "é", ",", ";", "\t", "|", `"`, "\n", " ", "=1+1", "007", "_x0041_", "<b>&"}
	for round := range 300 {
		order := random.Perm(4)
		arrange := func(cells ...string) (arranged []string) {
			for _, i := range order {
				arranged = append(arranged, cells[i])
			}
			return arranged
		}
		var lines, want [][]string
		for range random.IntN(3) {
			lines = append(lines, []string{"Stock, as of May"}, []string{""})
		}
		lines = append(lines, arrange("ITEM ", "Unit Price", "note", "Shelf"))
		var numbers []int
		for range 1 + random.IntN(6) {
			values := make([]string, 4)
			for i := range values {
				values[i] = "a" + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] + "z"
				if round%10 == 0 {
					values[i] = strings.ReplaceAll(values[i], "_x0041_", "") // excelize writes it without its escape.
				}
			}
			if random.IntN(4) == 0 {
				lines = append(lines, make([]string, 1+3*random.IntN(2)))
			}
			lines = append(lines, arrange(values...))
			want = append(want, values[:3])
			numbers = append(numbers, len(lines))
		}

		var text bytes.Buffer
		writer := csv.NewWriter(&text)
		writer.Comma = rune(",;\t|"[random.IntN(4)])
		writer.UseCRLF = random.IntN(2) == 0
		must(t, writer.WriteAll(lines))
		content := text.Bytes()
		switch {
		case round%10 == 0:
			content = workbook(t, func(book *excelize.File) {
				for i := range lines {
					must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &lines[i]))
				}
			})
		case round%3 == 0:
			content, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(content)
		}
		rows, err := rowsOf(content, columns, spreadsheet.Options{})
		same := slices.EqualFunc(rows, want, func(row spreadsheet.Row, values []string) bool {
			sameText := func(cell spreadsheet.Cell, value string) bool { return cell.Text == value }
			return row.Problem == "" && slices.Contains(numbers, row.Number) && slices.EqualFunc(row.Cells, values, sameText)
		})
		if err != nil || !same {
			t.Fatalf("round %d, %q: got %+v, %v", round, text.String(), rows, err)
		}

		// Damage may give other values or an error, but never a crash.
		content[random.IntN(len(content))] = byte(random.IntN(256))
		_ = read(content[:len(content)-random.IntN(3)], spreadsheet.Options{})
	}
}
