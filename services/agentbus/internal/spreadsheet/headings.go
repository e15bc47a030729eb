package spreadsheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/names"
)

// absent is the place of a column that has no heading.
const absent = -1

// headings is a line, read as the headings of the columns.
type headings struct {
	number int
	texts  []string
	// places holds the position of each column in the line.
	places []int
	// found is how many columns have a place.
	found int
	// twice is a column that two headings mean.
	twice string
	// usualWidth is the fewest cells that the first rows have. Some programs end each row, but not the headings, with a separator.
	usualWidth int
}

// headingKey makes "Due date *" the same as due_date.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, names.Fold(heading))
}

func readHeadings(l line, columns []Column) headings {
	h := headings{number: l.number}
	byKey := map[string][]int{}
	for place, cell := range l.cells {
		h.texts = append(h.texts, strings.TrimSpace(cell.Text))
		if key := headingKey(cell.Text); key != "" {
			byKey[key] = append(byKey[key], place)
		}
	}
	for _, column := range columns {
		places := byKey[headingKey(column.Name)]
		for _, alias := range column.Aliases {
			if len(places) == 0 {
				places = byKey[headingKey(alias)]
			}
		}
		if len(places) == 0 {
			h.places = append(h.places, absent)
			continue
		}
		if len(places) > 1 || slices.Contains(h.places, places[0]) {
			h.twice = column.Name
		}
		h.places = append(h.places, places[0])
		h.found++
	}
	return h
}

// repeatedBy reports whether a line is the headings again, as where two exports were joined.
func (h headings) repeatedBy(l line) bool {
	return len(h.texts) > 1 && slices.EqualFunc(h.texts, l.cells, func(text string, cell Cell) bool {
		return text == strings.TrimSpace(cell.Text)
	})
}

// findHeadings returns the first of the top lines that names the most columns.
func findHeadings(g grid, columns []Column) (best headings, _ error) {
	read := 0
	for l, err := range g.lines {
		if err != nil {
			return best, err
		}
		h := readHeadings(l, columns)
		// Among titles such as "Subject: orders" and the headings, the headings are the wider line.
		if read == 0 || h.found > best.found || h.found == 0 && best.found == 0 && len(h.texts) > len(best.texts) {
			best = h
		} else if best.usualWidth == 0 || len(l.cells) < best.usualWidth {
			best.usualWidth = len(l.cells)
		}
		read++
		if read > api.MaxLinesAboveHeadings {
			break
		}
	}
	return best, nil
}

// findTable picks the grid whose headings name the most columns.
func findTable(grids []grid, columns []Column) (*Table, error) {
	var best Table
	var bestErr error
	var rivals []string
	for i, g := range grids {
		h, err := findHeadings(g, columns)
		switch order := cmp.Compare(h.found, best.headings.found); {
		case i == 0 || order > 0 || order == 0 && g.sheet == "" && len(h.texts) > len(best.headings.texts):
			best = Table{grid: g, headings: h}
			bestErr = err
			rivals = []string{g.sheet}
		case order == 0 && g.sheet != "":
			rivals = append(rivals, g.sheet)
		}
	}
	switch {
	case bestErr != nil:
		return nil, bestErr
	case len(best.headings.texts) == 0:
		return nil, errors.New("the file is empty")
	case len(rivals) > 1 && best.headings.found > 0:
		return nil, fmt.Errorf("the sheets %s have the same headings; name the `sheet` to read", quoted(rivals))
	case best.headings.twice != "":
		return nil, fmt.Errorf("row %d has more than one heading that means %s; rename or remove one", best.headings.number, best.headings.twice)
	}
	return &best, best.account(columns)
}

// account notes what the headings have too much or too little, and refuses a table that cannot be used.
func (t *Table) account(columns []Column) error {
	var missing, all []string
	for i, column := range columns {
		all = append(all, column.Name)
		switch {
		case t.headings.places[i] != absent:
		case column.Required:
			missing = append(missing, column.Name)
		default:
			t.Absent = append(t.Absent, column.Name)
		}
	}
	var present []string
	for place, text := range t.headings.texts {
		if text == "" {
			continue
		}
		present = append(present, text)
		if !slices.Contains(t.headings.places, place) && len(t.Ignored) < mostNamed {
			t.Ignored = append(t.Ignored, shorten(text))
		}
	}
	switch {
	case t.headings.found == 0:
		return fmt.Errorf("no row has the headings %s; row %d has %s", quoted(all), t.headings.number, quoted(present))
	case len(missing) > 0:
		return fmt.Errorf("no column is headed %s; row %d has %s", quoted(missing), t.headings.number, quoted(present))
	}
	return nil
}

// mostNamed bounds a list of headings in a message, since a sheet may have thousands.
const mostNamed = 64

func quoted(texts []string) string {
	var shown []string
	for _, text := range texts[:min(len(texts), mostNamed)] {
		shown = append(shown, fmt.Sprintf("%q", shorten(text)))
	}
	return strings.Join(shown, ", ")
}

func shorten(text string) string { return fmt.Sprintf("%.60s", text) }
