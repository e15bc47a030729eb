package wording

import (
	"fmt"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// valuesAtAGlance is how many unchanged values a card shows before the rest are folded away.
const valuesAtAGlance = 8

// Values are a card's values, in the order in which a person should read them.
type Values struct {
	// First are those that the agent changed, and then some that the page shows. Rest are the others.
	First, Rest []api.CardValue
}

// SortValues puts first what tells a person most.
func SortValues(values []api.CardValue) (sorted Values) {
	var plain []api.CardValue
	for _, value := range values {
		switch {
		case value.Changed:
			sorted.First = append(sorted.First, value)
		case value.Value != "" && !value.Hidden && len(plain) < valuesAtAGlance:
			plain = append(plain, value)
		default:
			sorted.Rest = append(sorted.Rest, value)
		}
	}
	sorted.First = append(sorted.First, plain...)
	return sorted
}

// Rule writes a rule of an app's reads or writes as it stands in an app file.
func Rule(rule api.RequestRule) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(Reveal(text), "'", "''") + "'" }
	switch {
	case rule.Field == "":
		return fmt.Sprintf("{path: %s}", quote(rule.Path))
	case rule.Pattern == "":
		return fmt.Sprintf("{path: %s, field: %s}", quote(rule.Path), quote(rule.Field))
	}
	return fmt.Sprintf("{path: %s, field: %s, pattern: %s}", quote(rule.Path), quote(rule.Field), quote(rule.Pattern))
}

// Kind writes a kind of request for a person, such as "POST /api method=item.read".
func Kind(kind api.RequestKind) string {
	text := kind.Method + " " + strings.TrimSuffix(kind.Rule.Path, "$") + " " + kind.Rule.Field
	if kind.Rule.Pattern != "" {
		text += "=" + strings.NewReplacer(`\d+`, "*", `\s*`, "", `\b`, "", `\`, "", "^", "", "$", "").Replace(kind.Rule.Pattern)
	}
	return Reveal(strings.TrimSpace(text))
}
