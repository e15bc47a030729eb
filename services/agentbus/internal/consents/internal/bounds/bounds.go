// Package bounds decides whether a request's values lie within what a standing consent allows.
package bounds

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Bounds are checked bounds, in the order of their names.
type Bounds []bound

type bound struct {
	// name is a parameter's, or list.field.
	name    string
	kind    api.ParamType
	pattern *regexp.Regexp
	// least and most are nil where there is no limit. Fractions are exact, so that 100.0000000000000001 is above 100.
	least, most *big.Rat
}

// Compile checks bounds against a route's parameters. Its errors are *route.FieldError.
func Compile(given map[string]api.Bound, parameters []api.Param) (Bounds, error) {
	kinds := map[string]api.ParamType{}
	for _, p := range parameters {
		kinds[p.Name] = p.Type
		for _, field := range p.Fields {
			kinds[p.Name+"."+field.Name] = field.Type
		}
	}
	var all Bounds
	for _, name := range slices.Sorted(maps.Keys(given)) {
		kind, known := kinds[name]
		b := bound{name: name, kind: kind}
		problem := "the route has no such parameter"
		if known {
			problem = b.compile(given[name])
		}
		if problem != "" {
			return nil, &route.FieldError{Field: fmt.Sprintf("bounds.%.130s", name), Message: problem}
		}
		all = append(all, b)
	}
	return all, nil
}

// compile returns what is wrong with a bound, or "".
func (b *bound) compile(given api.Bound) (problem string) {
	switch {
	case b.kind == api.ParamFile:
		return "a file cannot be bounded"
	case given.Pattern == "" && given.Min == nil && given.Max == nil:
		return "needs a pattern, a min or a max"
	case given.Pattern != "" && b.kind == api.ParamList:
		return "a list takes no pattern; bound one of its fields, as " + b.name + ".FIELD"
	case given.Pattern != "":
		var err error
		if b.pattern, err = regexp.Compile(given.Pattern); err != nil {
			return "pattern is not RE2: " + err.Error()
		}
		b.pattern.Longest()
	}
	b.least = b.measure(limitText(given.Min))
	b.most = b.measure(limitText(given.Max))
	unreadable := given.Min != nil && b.least == nil || given.Max != nil && b.most == nil
	switch {
	case unreadable && b.kind == api.ParamDate:
		return "min and max must be dates, such as 2027-01-31"
	case unreadable:
		return "min and max must be numbers, such as 1250.5"
	case b.least != nil && b.most != nil && b.least.Cmp(b.most) > 0:
		return "min is above max"
	}
	return ""
}

func limitText(limit any) string {
	if number, isNumber := limit.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _ := limit.(string)
	return text
}

var (
	plainNumber = regexp.MustCompile(`^-?\d{1,400}(\.\d{1,400})?$`)
	// A site that writes a decimal comma would read the text 1.000 as a thousand.
	maybeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// measure places a plain number or date on one scale. It returns nil for any other text.
func (b *bound) measure(text string) *big.Rat {
	if b.kind == api.ParamDate {
		day, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return nil
		}
		return big.NewRat(day.Unix(), 1)
	}
	if !plainNumber.MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// Outside returns the name of a bound that the values break, or "" if they break none.
func (all Bounds) Outside(values route.Values) string {
	for _, b := range all {
		if slices.ContainsFunc(b.valuesIn(values), b.excludes) {
			return b.name
		}
	}
	return ""
}

func (b *bound) valuesIn(values route.Values) []string {
	if b.kind == api.ParamList {
		return []string{strconv.Itoa(len(values.Lists[b.name]))}
	}
	list, field, inList := strings.Cut(b.name, ".")
	if !inList {
		return []string{values.Params[b.name]}
	}
	var all []string
	for _, item := range values.Lists[list] {
		all = append(all, item[field])
	}
	return all
}

// excludes is true in doubt, as for a blank value: what the site then does is not known.
func (b *bound) excludes(value string) bool {
	if b.pattern != nil {
		if span := b.pattern.FindStringIndex(value); span == nil || span[1]-span[0] != len(value) {
			return true
		}
	}
	if b.least == nil && b.most == nil {
		return false
	}
	measured := b.measure(value)
	if measured == nil || b.kind != api.ParamNumber && maybeThousands.MatchString(value) {
		return true
	}
	return b.least != nil && measured.Cmp(b.least) < 0 || b.most != nil && measured.Cmp(b.most) > 0
}
