package wording

import (
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// Bound says which values a standing consent's bound allows.
func (l Language) Bound(bound api.Bound) string {
	var parts []string
	if bound.Pattern != "" {
		parts = append(parts, l.Say("matches {1}", bound.Pattern))
	}
	if bound.Min != nil {
		parts = append(parts, l.Say("at least {1}", limitText(bound.Min)))
	}
	if bound.Max != nil {
		parts = append(parts, l.Say("at most {1}", limitText(bound.Max)))
	}
	return strings.Join(parts, ", ")
}

// limitText keeps a large number from being written with an exponent.
func limitText(limit any) any {
	if number, isNumber := limit.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return limit
}
