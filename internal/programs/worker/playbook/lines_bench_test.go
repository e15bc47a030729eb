package playbook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
)

// BenchmarkLines fills a grid that keeps all its fields, and books a list with one write for each item.
func BenchmarkLines(b *testing.B) {
	for _, c := range []struct{ name, page, steps string }{{"grid", grid(``), fillGrid}, {"writes", booking, bookEach}} {
		for _, count := range []int{50, api.MaxListItems} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				s := newSite(b, c.page)
				s.Start()
				steps := written(b, strings.Repeat("Bolt;12\n", count), c.steps)
				for b.Loop() {
					s.play(b, steps...).wantFailure(b, "")
				}
			})
		}
	}
}
