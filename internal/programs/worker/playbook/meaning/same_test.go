package meaning_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

func TestFormattingKeepsTheMeaning(t *testing.T) {
	for _, c := range [][2]string{
		{"1250", "1,250.00"}, {"1250", "1.250,00 €"}, {"1250.5", "1 250,50"}, {"2,5", "2.5"}, {"-40", "-$40.00"}, {"120000", "1,20,000"},
		{"-75", "(75.00)"}, {"-75", "75,00-"}, {"ab-9", "AB-9"}, {"１２", "12"}, {" Two  words ", "Two words"}, {"", "__/__"}, {"", "0.00"},
		{"4155550117", "(415) 555-0117"}, {"DE02120300000000202051", "DE02 1203 0000 0000 2020 51"},
		{"2031-03-04", "04.03.2031"}, {"2031-03-24", "03/24/2031"}, {"2031-03-04", "Mar 4, 2031"}, {"3/4/2031", "03/04/2031"}, {"9:05", "09:05:00"},
		{"14:30", "02:30 PM"}, {"2.5", "2:30"},
	} {
		if !meaning.Same(c[0], c[1]) {
			t.Errorf("%q is taken for another value than %q", c[1], c[0])
		}
	}
}

func TestAnotherValueIsNeverTheSame(t *testing.T) {
	for _, c := range [][2]string{
		{"2,5", "25"}, {"75", "120075"}, {"250", "2.50"}, {"-5", "5"}, {"75", "(75)"}, {"75", "75-"}, {"1.005", "1.01"}, {"1,250", "1.25"}, {"0042", "42"}, {"5", "5k"},
		{"5 kg", "5 lb"}, {"1/2", "12"}, {"½", "12"}, {"Vega", "Vega Marine"}, {"Vega", "Veg"}, {"Vega", ""}, {"", "7"}, {"10.0.0.12", "10.0.01.2"},
		{"2031-03-04", "2031-04-03"}, {"2031-03-04", "03.04.2031"}, {"3/4/2031", "4/3/2031"}, {"2031-02-30", "2031-03-02"}, {"9:05", "21:05"},
		{"2:30", "02:30 PM"}, {"2.5", "2:50"},
	} {
		if meaning.Same(c[0], c[1]) {
			t.Errorf("%q is taken for %q", c[1], c[0])
		}
	}
}

// spell writes an amount of cents as some country does.
func spell(cents int, thousands, decimal string) string {
	whole := fmt.Sprint(cents / 100)
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + thousands + whole[at:]
	}
	return fmt.Sprintf("%s%s%02d", whole, decimal, cents%100)
}

func TestAmountsAreTheSameExactlyWhenTheirValuesAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	styles := [][2]string{{"", "."}, {"", ","}, {",", "."}, {".", ","}, {" ", ","}, {"'", "."}}
	anyhow := func(cents int) string {
		style := styles[random.IntN(len(styles))]
		return spell(cents, style[0], style[1])
	}
	for range 3000 {
		cents := 1 + random.IntN(1<<(4+random.IntN(30)))
		confirmed := anyhow(cents)
		if shown := anyhow(cents); !meaning.Same(confirmed, shown) {
			t.Fatalf("%q is taken for another value than %q", shown, confirmed)
		}
		for _, other := range []int{cents + 1, cents * 10, cents * 100, cents * 1000, cents / 10} {
			if shown := anyhow(other); meaning.Same(confirmed, shown) {
				t.Fatalf("%q is taken for %q", shown, confirmed)
			}
		}
	}
}

func TestADateIsNeverTakenForTheDayAfter(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		day := time.Date(2020, 1, 1+random.IntN(9000), 0, 0, 0, 0, time.UTC)
		confirmed := day.Format(time.DateOnly)
		for _, layout := range []string{"02.01.2006", "1/2/2006", "02/01/2006", "2006/01/02", "2006年1月2日", "2 January 2006"} {
			if !meaning.Same(confirmed, day.Format(layout)) || meaning.Same(confirmed, day.AddDate(0, 0, 1).Format(layout)) {
				t.Fatalf("%s is misjudged in the layout %s", confirmed, layout)
			}
		}
	}
}

func TestLookUpsAndEditors(t *testing.T) {
	for shown, want := range map[string]bool{"Vega 12 Ltd": true, "[V] vega 12": true, "Vega 120": false, "Alvega 12": false} {
		if meaning.Completes("Vega 12", shown) != want {
			t.Errorf("Completes gives %v for %q", !want, shown)
		}
	}
	for shown, want := range map[string]bool{"4010 - Travel": true, "[4010] Travel": true, "Travel (4010)": true, "40100 - Rent": false, "4010 - 4020": false} {
		if meaning.Names("4010", shown) != want {
			t.Errorf("Names gives %v for %q", !want, shown)
		}
	}
	const code = "if a {\n\tb()\n}"
	for drawn, want := range map[string]bool{"1\nif a {\n2\n  b()\n3\n}": true, "old\n" + code: false, code + "\n}": false, "}": false, "": false} {
		if meaning.InEditor(code, drawn) != want {
			t.Errorf("InEditor gives %v for %q", !want, drawn)
		}
	}
	if meaning.InEditor("75", "1\n120075") || !meaning.InEditor("75", "1\n75") {
		t.Error("a number is taken for a line's")
	}
	if long := strings.Repeat("line\n", 50); !meaning.InEditor(long, strings.Repeat("line\n", 20)) {
		t.Error("the lines in view do not stand for a long text")
	}
}
