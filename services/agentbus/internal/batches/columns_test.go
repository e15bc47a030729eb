package batches

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/agentbus/internal/spreadsheet"
)

// readColumn returns the plain form of each cell, or ? where it is refused.
func readColumn(t *testing.T, locale string, kind api.ParamType, cells []string) (plain []string) {
	table, err := spreadsheet.Open([]byte("value\n"+strings.Join(cells, "\n")), []spreadsheet.Column{{Name: "value"}}, spreadsheet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	h := &habits{table: table, parameters: []api.Param{{Type: kind}}, locale: localeNamed(locale)}
	for row, err := range table.Rows() {
		if err != nil {
			t.Fatal(err)
		}
		cell := &row.Cells[0]
		h.settle(0, cell)
		value := cmp.Or(cell.Number, cell.Date, readAs(h.locale, kind, cell.Text))
		if cell.Problem != "" || value == "" {
			value = "?"
		}
		plain = append(plain, value)
	}
	return plain
}

func TestAColumnShowsHowItIsWritten(t *testing.T) {
	for _, c := range []struct {
		locale      string
		kind        api.ParamType
		cells, want string
	}{
		{"", api.ParamDate, "03/04/2027 25/04/2027", "2027-04-03 2027-04-25"},
		{"", api.ParamDate, "03/04/2027 04/25/2027", "2027-03-04 2027-04-25"},
		{"", api.ParamDate, "03/04/2027 2027-04-25 25.04.2027", "? 2027-04-25 2027-04-25"},
		{"", api.ParamDate, "03/04/2027 25/04/2027 04/25/2027", "? 2027-04-25 2027-04-25"},
		{"", api.ParamDate, "03/04/27 25/04/27", "? ?"},
		{"en-US", api.ParamDate, "03/04/2027 25/04/2027", "? ?"},
		{"en-US", api.ParamDate, "03/04/2027 25/04/2027 04/25/2027", "2027-03-04 ? 2027-04-25"},
		{"", api.ParamNumber, "-1,125 1,5", "-1.125 1.5"},
		{"", api.ParamNumber, "12,000 1,234.5", "12000 1234.5"},
		{"", api.ParamNumber, "1,125 1.5", "? 1.5"},
		{"de-DE", api.ParamNumber, "1.125 1.5 7", "? ? 7"},
		{"de-DE", api.ParamNumber, "1.125 1,5", "1125 1.5"},
	} {
		if got := strings.Join(readColumn(t, c.locale, c.kind, strings.Fields(c.cells)), " "); got != c.want {
			t.Errorf("%s in the locale %q: got %s, want %s", c.cells, c.locale, got, c.want)
		}
	}
}

func TestAColumnThatShowsItsOrderIsNeverMisread(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 5))
	for range 300 {
		layout := []string{"02/01/2006", "1/2/2006", "02-01-2006", "2.1.2006"}[random.IntN(4)]
		locale := []string{"", "en-US", "en-GB", "de-DE", "zh-CN"}[random.IntN(5)]
		var days []time.Time
		for range 5 {
			days = append(days, time.Date(2027, time.Month(1+random.IntN(12)), 1+random.IntN(12), 0, 0, 0, 0, time.UTC))
		}
		days[random.IntN(len(days))] = time.Date(2027, 5, 13+random.IntN(18), 0, 0, 0, 0, time.UTC)
		var cells []string
		for _, day := range days {
			cells = append(cells, day.Format(layout))
		}
		for i, got := range readColumn(t, locale, api.ParamDate, cells) {
			if got != days[i].Format(time.DateOnly) && (got != "?" || locale == "") {
				t.Fatalf("%v in the locale %q: %s is read as %s", cells, locale, cells[i], got)
			}
		}
	}
}
