package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/programs/cli"
)

func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../docs/*.md")
	references, _ := filepath.Glob("../docs/reference/*.md")
	pages := map[string]string{}
	for _, path := range slices.Concat(top, references, []string{"../README.md"}) {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return pages
}

func TestEveryCommandInTheManualExists(t *testing.T) {
	code := regexp.MustCompile("(?s)```(?:sh|console)\n.*?```|`ambit [^`\n]+`")
	invocation := regexp.MustCompile("(?m)(?:^|[`(]|[$|] |^\\w+=\\S+ )ambit ([a-z][^`#|<>)\n]*)")
	checked := 0
	for path, text := range manual(t) {
		for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(code.FindAllString(text, -1), "\n"), "\\\n", " "), -1) {
			root := cli.Commands()
			root.InitDefaultCompletionCmd()
			command, rest, err := root.Find(strings.Fields(match[1]))
			command.InitDefaultHelpFlag()
			if err != nil || (command.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-")) {
				t.Errorf("%s: no such command: ambit %s", path, match[1])
			}
			for _, word := range rest {
				if flag, ok := strings.CutPrefix(word, "--"); ok && command.Flag(strings.Split(flag, "=")[0]) == nil {
					t.Errorf("%s: %s has no flag %s", path, command.CommandPath(), word)
				}
			}
			checked++
		}
	}
	if checked < 100 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^\pL\d -]`)
	codeBlock := regexp.MustCompile("(?s)```.*?```")
	pages := manual(t)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			named := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if _, err := os.Stat(target); err != nil || (match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), named)) {
				t.Errorf("%s links to %s", path, match[0])
			}
		}
	}
}
