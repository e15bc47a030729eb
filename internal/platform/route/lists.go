package route

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

// bindList reads a list's items, which may have been given outright or as text.
func (p *param) bindList(given api.Params, locale notation.Locale) ([]api.Item, error) {
	path := "params." + p.Name
	items, isList := given.List(p.Name)
	if !isList {
		var err error
		if items, err = p.itemsIn(given[p.Name]); err != nil {
			return nil, fieldError(path, "%v", err)
		}
	}
	switch {
	case len(items) > api.MaxListItems:
		return nil, fieldError(path, "must have at most %d items", api.MaxListItems)
	case len(items) == 0 && p.Default == nil:
		return nil, fieldError(path, notSupplied)
	}
	bound := make([]api.Item, len(items))
	for i, item := range items {
		prefix := fmt.Sprintf("%s[%d].", path, i)
		if name := p.fields.firstUnknown(item); name != nil {
			return nil, fieldError(prefix+*name, "the list has no such field")
		}
		var err error
		if bound[i], err = p.fields.bind(prefix, item, locale); err != nil {
			return nil, err
		}
		// Every item has every field, so that a worker can tell a blank one from a name that is read later.
		for _, field := range p.fields {
			if _, has := bound[i][field.Name]; !has {
				bound[i][field.Name] = ""
			}
		}
	}
	return bound, nil
}

// joiners is what may stand between two items: punctuation, and a word for "and".
var joiners = regexp.MustCompile(`(?i)^(?:[^\pL\pN]|\b(?:and|also|plus|then|und|sowie|et|y|e|en|og|och|i)\b|и|以及|还有|和|与|及|と)*$`)

var (
	numberBefore = regexp.MustCompile(`(?:[-−+.]|(?:^|\s),)\p{Sc}?$`)
	numberAfter  = regexp.MustCompile(`^[-−%]`)
)

// cutsNumber reports whether a match starts or ends with only part of a number, as 20 is of -20 and 5 of .5.
func cutsNumber(text string, start, end int) bool {
	const lookBack = 8
	isDigit := func(at int) bool { return start < end && text[at] >= '0' && text[at] <= '9' }
	return isDigit(start) && numberBefore.MatchString(text[max(0, start-lookBack):start]) || isDigit(end-1) && numberAfter.MatchString(text[end:])
}

// itemsIn finds the items in a text: a JSON array, as a command line or a cell can hold one, or else the matches of each, or else rows.
func (p *param) itemsIn(text string) ([]api.Params, error) {
	var items []api.Params
	if json.Unmarshal([]byte(text), &items) == nil {
		return items, nil
	}
	m := NewMessage(text)
	switch {
	case m.plain == "":
		return nil, nil
	case p.each == nil:
		return p.itemsInRows(text)
	}
	// Patterns are written with ASCII punctuation, so that is the spelling in which a full-width comma ends an item.
	spelling := m.narrow
	if !p.each.MatchString(spelling) {
		spelling = m.plain
	}
	var between []string
	from := 0
	for _, spans := range p.each.FindAllStringSubmatchIndex(spelling, api.MaxListItems+1) {
		items = append(items, m.groups(p.each, spelling, spans))
		between = append(between, spelling[from:spans[0]])
		if cutsNumber(spelling, spans[0], spans[1]) {
			return nil, fmt.Errorf("item %d has a sign or a point that its pattern would drop; each must match %s", len(items), p.Each)
		}
		from = spans[1]
	}
	if len(items) > api.MaxListItems {
		return items, nil
	}
	// A line that the pattern passed over would be missing from the record without a word.
	for _, rest := range append(between, spelling[from:]) {
		if !joiners.MatchString(rest) {
			return nil, fmt.Errorf("%.80q is not an item; each must match %s", strings.Trim(rest, " ,;\n"), p.Each)
		}
	}
	return items, nil
}

// itemsInRows reads an item from each line. Its fields are in their order, between tabs as a spreadsheet copies them, or between semicolons.
func (p *param) itemsInRows(text string) ([]api.Params, error) {
	if strings.HasPrefix(strings.Join(strings.Fields(text), ""), "[{") {
		return nil, fmt.Errorf(`is not valid JSON for a list, such as [{"%s": "…"}]`, p.fields[0].Name)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.Comma = ';'
	if strings.Contains(text, "\t") {
		reader.Comma = '\t'
	}
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var items []api.Params
	for _, cells := range rows {
		if isBlank(strings.Join(cells, "")) {
			continue
		}
		if len(cells) > len(p.fields) && !isBlank(strings.Join(cells[len(p.fields):], "")) {
			return nil, fmt.Errorf("item %d has %d values, and the list has %d fields", len(items)+1, len(cells), len(p.fields))
		}
		item := api.Params{}
		for i, cell := range cells[:min(len(cells), len(p.fields))] {
			// A quote that is never closed would take the lines after it into its own item.
			if strings.Contains(cell, "\n") {
				return nil, fmt.Errorf("item %d has a quoted value that runs over several lines; give such a list as JSON", len(items)+1)
			}
			item[p.fields[i].Name] = cell
		}
		items = append(items, item)
	}
	return items, nil
}
