package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// BenchmarkGrowth outlines a page of many rows, and finds the last row's button or field.
func BenchmarkGrowth(b *testing.B) {
	const components = `<script>customElements.define("x-box", class extends HTMLElement {
		constructor() { super(); this.attachShadow({mode: "open"}).innerHTML = "<div><slot></slot></div>" } })</script>`
	for _, c := range []struct{ name, before, row, role string }{
		{"table", "<table>", `<tr><td>P-%d<td><a href=/stock>Steel bolt</a><td>Leeds<td><button>Row %[1]d</button>`, "button"},
		{"form", "<form>", `<p><label for=f%d>Row %[1]d</label><input id=f%[1]d>`, "textbox"},
		{"components", components + "<x-box>", `<x-box><button>Row %d</button></x-box>`, "button"},
	} {
		for _, rows := range []int{500, 5000} {
			var html strings.Builder
			for i := range rows {
				fmt.Fprintf(&html, c.row, i+1)
			}
			for _, job := range []struct {
				name string
				do   func(visit) error
			}{
				{"snapshot", func(v visit) error { _, err := v.Snapshot(v.ctx, api.MaxSnapshotBytes); return err }},
				{"find", func(v visit) error {
					_, err := v.Look(v.ctx, browser.Query{Role: c.role, Name: fmt.Sprint("Row ", rows)}, "")
					return err
				}},
			} {
				b.Run(fmt.Sprint(c.name, "/", job.name, "/", rows), func(b *testing.B) {
					v := open(b, c.before+html.String())
					for b.Loop() {
						must(b, job.do(v))
					}
				})
			}
		}
	}
}
