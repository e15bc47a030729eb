package route

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

// Values are a request's parameters, checked and in their plain form: a number
// as -1250.5, a date as 2027-01-31, and a file as its id.
type Values struct {
	// Params holds all but the lists.
	Params map[string]string
	Lists  map[string][]api.Item
}

// Bind checks and normalises a request's values: those given outright, else those that the
// message supplies, else the defaults. The message may be the zero one. Numbers and dates that
// are given as text are read in the organization's locale. Its errors are *FieldError.
func (r *Route) Bind(m Message, given api.Params, locale notation.Locale) (Values, error) {
	all := api.Params{}
	if m != (Message{}) {
		all = r.captures(m)
	}
	maps.Copy(all, given)
	if name := r.params.firstUnknown(given); name != nil {
		return Values{}, fieldError("params."+*name, "route %s has no such parameter", r.Key)
	}
	var values Values
	var err error
	if values.Params, err = r.params.bind("params.", all, locale); err != nil {
		return Values{}, err
	}
	for _, p := range r.params {
		if p.Type != api.ParamList {
			continue
		}
		if values.Lists == nil {
			values.Lists = map[string][]api.Item{}
		}
		if values.Lists[p.Name], err = p.bindList(all, locale); err != nil {
			return Values{}, err
		}
	}
	return values, nil
}

func (all params) firstUnknown(given api.Params) *string {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if all.named(name) == nil {
			return &name
		}
	}
	return nil
}

const notSupplied = "is required, and the request does not supply it"

// bind reads the values that are not lists. prefix starts the field of an error.
func (all params) bind(prefix string, given api.Params, locale notation.Locale) (map[string]string, error) {
	values := map[string]string{}
	for _, p := range all {
		if p.Type == api.ParamList {
			continue
		}
		value, err := p.read(given, locale)
		if value == "" && err == nil && p.Default != nil && *p.Default != "" {
			value, err = p.convert(*p.Default, notation.Locale{})
		}
		_, named := given[p.Name]
		switch {
		case err != nil:
			return nil, fieldError(prefix+p.Name, "%v", err)
		case value != "" || p.Default != nil || p.optional && named:
			values[p.Name] = value
		case !p.optional:
			return nil, fieldError(prefix+p.Name, notSupplied)
		}
	}
	return values, nil
}

// read returns the value that was given for the parameter, or "".
func (p *param) read(given api.Params, locale notation.Locale) (string, error) {
	if _, isList := given.List(p.Name); isList {
		return "", errors.New("must be one value, not a list")
	}
	if number, isNumber := given.Number(p.Name); isNumber {
		if p.Type != api.ParamNumber {
			return p.accept(number, locale)
		}
		plain, err := notation.ReadExact(number)
		if err != nil {
			return "", err
		}
		return p.match(plain)
	}
	if text := Plain(given[p.Name]); text != "" {
		return p.accept(text, locale)
	}
	return "", nil
}

// accept returns the plain form of a text. Its error quotes the value, which is task content, only to give its two readings.
func (p *param) accept(text string, locale notation.Locale) (string, error) {
	switch {
	case utf8.RuneCountInString(text) > api.MaxTaskText:
		return "", fmt.Errorf("must be at most %d characters", api.MaxTaskText)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return "", errors.New("must not hold control characters")
	}
	value, err := p.convert(text, locale)
	if err != nil {
		return "", err
	}
	return p.match(value)
}

func (p *param) convert(text string, locale notation.Locale) (string, error) {
	switch p.Type {
	case api.ParamNumber:
		return locale.ReadNumber(strings.Map(narrow, text))
	case api.ParamDate:
		return locale.ReadDate(strings.Map(narrow, text))
	case api.ParamFile:
		id, err := uuid.Parse(text)
		if err != nil {
			return "", errors.New("must be the id of a file that has been uploaded")
		}
		return id.String(), nil
	default:
		return text, nil
	}
}

// match returns the spelling of the value that fits the parameter's pattern.
func (p *param) match(value string) (string, error) {
	if p.whole == nil {
		return value, nil
	}
	for _, spelling := range []string{value, strings.Map(narrow, value)} {
		if span := p.whole.FindStringIndex(spelling); span != nil && span[1]-span[0] == len(spelling) {
			return spelling, nil
		}
	}
	return "", errors.New("must match " + p.Pattern)
}

// Exact turns values back into a request's params, which Bind reads the same in every locale.
// Keep these, and not Values.Params, to make a task from later: in German, 1.125 is a thousand times more.
func (r *Route) Exact(values Values) api.Params {
	exact := r.params.exact(values.Params)
	for _, p := range r.params {
		if p.Type != api.ParamList {
			continue
		}
		var items []api.Params
		for _, item := range values.Lists[p.Name] {
			items = append(items, p.fields.exact(item))
		}
		exact.SetList(p.Name, items)
	}
	return exact
}

func (all params) exact(values map[string]string) api.Params {
	exact := api.Params{}
	for name, value := range values {
		exact[name] = value
		if p := all.named(name); p != nil && p.Type == api.ParamNumber && value != "" {
			exact.SetNumber(name, value)
		}
	}
	return exact
}

// Files lists the ids of the files that the values name, in lists too, each once.
func (r *Route) Files(values Values) []uuid.UUID {
	var ids []uuid.UUID
	collect := func(declared params, given map[string]string) {
		for _, p := range declared {
			if id, err := uuid.Parse(given[p.Name]); p.Type == api.ParamFile && err == nil && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	collect(r.params, values.Params)
	for _, p := range r.params {
		for _, item := range values.Lists[p.Name] {
			collect(p.fields, item)
		}
	}
	return ids
}
