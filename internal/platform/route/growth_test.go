package route

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkGrowth reads, checks and fills a route file that repeats one of its parts.
func BenchmarkGrowth(b *testing.B) {
	const start = "title: A\nkind: playbook\norigins: [https://a.example]\nparams: [{name: a, default: b}]\nkey: a\nsteps:\n"
	for _, c := range []struct {
		name, before, each, after string
		usual                     int
	}{
		{"steps", "", "- {do: type, role: textbox, name: Count, text: '{{a}}'}\n", "", 20},
		{"parameters in a text", "- {do: type, name: Note, text: '", "{{a}}", "'}", 80},
		{"parameters in a selector", `- {do: click, selector: '[id="`, "{{a}}", `"]'}`, 80},
		{"parameters in an address", "- {do: navigate, url: 'https://a.example/", "-{{a}}", "'}", 60},
	} {
		for _, count := range []int{c.usual, 10 * c.usual} {
			file := start + c.before + strings.Repeat(c.each, count) + c.after
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					definition, err := Read(strings.NewReader(file))
					if err == nil {
						_, err = mustCompile(b, definition).Fill(Values{Params: map[string]string{"a": "b"}}, nil)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
