// Command reference writes docs/reference from the code. Run it at the repository's root.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	check := flag.Bool("check", false, "change nothing, and fail if a page is out of date")
	flag.Parse()
	log.SetFlags(0)
	for name, write := range map[string]func(*page){
		"api.md": apiPage, "cli.md": cliPage, "settings.md": settingsPage, "events.md": eventsPage, "limits.md": limitsPage,
	} {
		var p page
		p.line("<!-- Written by `make generate`. Change the code, not this page. -->\n")
		write(&p)
		path := filepath.Join("docs", "reference", name)
		text := strings.TrimRight(p.String(), "\n") + "\n"
		if *check {
			if stored, _ := os.ReadFile(path); string(stored) != text { //nolint:gosec // A fixed path.
				log.Fatalf("%s is out of date: run `make generate`", path)
			}
		} else if err := os.WriteFile(path, []byte(text), 0o644); err != nil { //nolint:gosec // A page of the manual.
			log.Fatal(err)
		}
	}
}

// page is Markdown being written.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) table(titles ...string) {
	p.row(titles...)
	p.line("%s|", strings.Repeat("|---", len(titles)))
}

func (p *page) row(cells ...string) {
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", escape.Replace(strings.TrimSpace(cell)))
	}
	p.line("|")
}

func code[T ~string](text T) string {
	if text == "" {
		return ""
	}
	return "`" + string(text) + "`"
}
