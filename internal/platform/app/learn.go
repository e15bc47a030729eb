package app

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// writingWord finds the words that name a write in a path or an operation.
var writingWord = regexp.MustCompile(`(?i)^(?:(?:auto)?save|create|add|insert|write|update|set|put|store|delete|remove|destroy|trash|purge|move|copy|mark|` +
	`send|submit|publish|upload|import|approve|confirm|cancel|pay|mutation|login|logout|signin|signout)s?$`)

// Draft is what some browsing has shown of a site's requests. The zero value has seen none.
type Draft struct {
	// Reads are the rules that would let the requests pass. Doubtful are those that look as if they wrote.
	Reads, Doubtful []api.RequestRule
	// Unreadable counts the requests whose bodies have no fields to tell them apart by.
	Unreadable int
}

// Learn takes in one request that a person caused while only looking around.
func (d *Draft) Learn(r Request) {
	if !(*App)(nil).IsWrite(r) {
		return
	}
	kinds := Kinds(r)
	if len(kinds) == 0 {
		d.Unreadable++
	}
	for _, kind := range kinds {
		list := &d.Reads
		if looksLikeWrite(kind) {
			list = &d.Doubtful
		}
		if !slices.Contains(*list, kind.Rule) {
			*list = append(*list, kind.Rule)
		}
		slices.SortFunc(*list, func(a, b api.RequestRule) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Pattern, b.Pattern))
		})
	}
	// A rule with no field would also pass the operations at its path that nobody has seen.
	for _, rule := range slices.Clone(d.Reads) {
		hasOperations := func(other api.RequestRule) bool { return other.Path == rule.Path && other.Field != "" }
		if rule.Field == "" && slices.ContainsFunc(slices.Concat(d.Reads, d.Doubtful), hasOperations) {
			d.Reads = slices.DeleteFunc(d.Reads, func(other api.RequestRule) bool { return other == rule })
			if !slices.Contains(d.Doubtful, rule) {
				d.Doubtful = append(d.Doubtful, rule)
			}
		}
	}
}

func looksLikeWrite(kind api.RequestKind) bool {
	pattern := strings.NewReplacer(`\s`, " ", `\b`, " ", `\d`, " ").Replace(kind.Rule.Pattern)
	words := wordPattern.FindAllString(kind.Rule.Path+" "+kind.Rule.Field+" "+pattern, -1)
	return kind.Method != http.MethodPost || slices.ContainsFunc(words, writingWord.MatchString)
}

// Merged returns the reads with the operations of each path and field in as few rules as fit.
func (d *Draft) Merged() (merged []api.RequestRule) {
	for _, rule := range d.Reads {
		last := len(merged) - 1
		joins := last >= 0 && merged[last].Path == rule.Path && merged[last].Field == rule.Field && merged[last].Pattern != ""
		if joins && len(merged[last].Pattern)+len(rule.Pattern) < api.MaxPatternLength {
			merged[last].Pattern += "|" + rule.Pattern
		} else {
			merged = append(merged, rule)
		}
	}
	return merged
}
