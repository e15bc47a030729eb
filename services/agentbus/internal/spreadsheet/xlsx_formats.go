package spreadsheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// numberFormat is what a cell's format says of the number in it. The zero value is a plain number.
// Thousands marks and currency signs are left out: they are decoration, and differ by country.
type numberFormat struct {
	date, timeOfDay, percent bool
	// digits and decimals are the fewest that are shown, as for the postal code 01067 or the price 12.50.
	digits, decimals int
}

// builtInFormat returns a format that a file names only by its number (ECMA-376, part 1, 18.8.30).
// The numbers from 27 are the East Asian ones.
func builtInFormat(id int) string {
	switch {
	case id == 2 || id == 4:
		return "0.00"
	case id == 9:
		return "0%"
	case id == 10:
		return "0.00%"
	case id >= 14 && id <= 17, id == 22, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 54, id == 57 || id == 58:
		return "y-m-d"
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47, id == 55 || id == 56:
		return "h:mm"
	}
	return ""
}

var (
	// formatDecoration is a format's quoted text, escaped characters, padding, colours and languages.
	formatDecoration = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	formatZeros      = regexp.MustCompile(`(0+)(?:\.(0+))?`)
)

func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(strings.ToLower(formatDecoration.ReplaceAllString(code, "")), ";")
	format := numberFormat{percent: strings.Contains(code, "%"), timeOfDay: strings.ContainsAny(code, "hs")}
	format.date = strings.ContainsAny(code, "yd") || strings.Contains(code, "m") && !format.timeOfDay
	if zeros := formatZeros.FindStringSubmatch(code); zeros != nil {
		format.digits = len(zeros[1])
		format.decimals = len(zeros[2])
	}
	return format
}

func (b *workbook) readFormats(part string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := b.unmarshal(part, &styles); err != nil {
		return err
	}
	byID := map[int]numberFormat{}
	for _, format := range styles.Formats {
		byID[format.ID] = parseFormat(format.Code)
	}
	for _, style := range styles.Cells {
		if _, known := byID[style.Format]; !known {
			byID[style.Format] = parseFormat(builtInFormat(style.Format))
		}
		b.formats = append(b.formats, byID[style.Format])
	}
	return nil
}

// cell reads a number as the file stores it.
func (f numberFormat) cell(stored string, from1904 bool) Cell {
	number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	switch {
	case err != nil || math.IsNaN(number):
		return Cell{Text: stored, Problem: "is damaged"}
	case math.Abs(number) >= 1e15:
		return Cell{Text: stored, Problem: "has more than 15 digits, which a spreadsheet rounds; format the column as text and enter it again"}
	case f.date:
		moment, err := excelize.ExcelDateToTime(number, from1904)
		if err != nil || number < 1 {
			return Cell{Text: stored, Problem: "is formatted as a date, but is none"}
		}
		return dateCell(moment)
	case f.timeOfDay:
		seconds := int(math.Round(number * 24 * 60 * 60))
		return Cell{Text: strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ":00")}
	case f.percent:
		// Nothing says whether a site wants 15 or 0.15, so it stays text, which a number parameter refuses.
		return Cell{Text: f.pad(decimal(number*100)) + "%"}
	}
	plain := decimal(number)
	return Cell{Text: f.pad(plain), Number: plain, Date: dayOfSerial(plain, from1904)}
}

// decimal keeps the 15 digits that spreadsheets show, so that 0.1+0.2 is 0.3.
func decimal(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// pad adds the zeros that the format shows. It never rounds a digit away.
func (f numberFormat) pad(plain string) string {
	unsigned := strings.TrimPrefix(plain, "-")
	sign := strings.TrimSuffix(plain, unsigned)
	whole, fraction, _ := strings.Cut(unsigned, ".")
	whole = strings.Repeat("0", max(0, f.digits-len(whole))) + whole
	fraction += strings.Repeat("0", max(0, f.decimals-len(fraction)))
	return sign + strings.TrimSuffix(whole+"."+fraction, ".")
}

func dateCell(moment time.Time) Cell {
	moment = moment.Round(time.Second)
	text := strings.TrimSuffix(strings.TrimSuffix(moment.Format(time.DateTime), ":00"), " 00:00")
	return Cell{Text: text, Date: moment.Format(time.DateOnly)}
}

// isoCell reads a date in the strict form of XLSX, which stores it as text.
func isoCell(stored string) Cell {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339} {
		if moment, err := time.Parse(layout, stored); err == nil {
			return dateCell(moment)
		}
	}
	return Cell{Text: stored}
}

// dayOfSerial returns the day that a count of days stands for, or "" unless it lies in this century.
// A date turns into such a number when its cell loses its format.
func dayOfSerial(text string, from1904 bool) string {
	const serialDigits = 5
	text = strings.TrimSpace(text)
	if len(text) != serialDigits {
		return ""
	}
	serial, err := strconv.Atoi(text)
	if err != nil {
		return ""
	}
	day, err := excelize.ExcelDateToTime(float64(serial), from1904)
	if err != nil || day.Year() < 2000 || day.Year() > 2099 {
		return ""
	}
	return day.Format(time.DateOnly)
}
