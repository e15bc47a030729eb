package classify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/services/browser-grants/internal/classify"
)

// BenchmarkGrowth judges texts that repeat a piece, most of them chosen to be hard.
func BenchmarkGrowth(b *testing.B) {
	label := func(text string) api.ActionFacts { return button(text) }
	address := func(start, end string) func(string) api.ActionFacts {
		return func(text string) api.ActionFacts { return navigate(page, start+text+end) }
	}
	for _, c := range []struct {
		name, piece string
		limit       int
		facts       func(string) api.ActionFacts
	}{
		{"words", "Show the next page ", api.MaxLabelLength, label},
		{"one word", "lösch", api.MaxLabelLength, label},
		{"disguises", "d e l Dе1eteIt%41 ", api.MaxLabelLength, label},
		{"chinese", "查看删除订单详情", api.MaxLabelLength, label},
		{"typed", "12 hex ", api.MaxActionTypedCharacters, func(text string) api.ActionFacts { return typeInto(field(api.FieldSearch, "Search"), text) }},
		{"path", "/%2525b/../" + strings.Repeat("c", 90), 8000, address(page, "")},
		{"query", "a=é&", 8000, address(page+"?", "")},
		{"host", "aéб字", 8000, address("https://", ".example.com/stock")},
	} {
		for _, length := range []int{c.limit / 10, c.limit} {
			f := c.facts(fmt.Sprintf("%.*s", length, strings.Repeat(c.piece, length)))
			b.Run(fmt.Sprint(c.name, "/", length), func(b *testing.B) {
				b.ReportAllocs()
				classify.Judge(f)
				for b.Loop() {
					classify.Judge(f)
				}
			})
		}
	}
}
