// Package wording holds all that Ambit says in more than one language, and words
// steps, agents' actions and addresses for every place that shows them.
//
// The catalog has phrases and terms. A phrase is looked up by its English wording,
// with its values in braces. A term names one of the API's values, as in
// "status.queued", and has an entry in every language, English included.
package wording

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/language"
)

// Language is a language tag, as the settings spell it.
type Language string

// The languages that Ambit speaks.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

//go:embed catalog
var files embed.FS

// catalogs is read on first use, since most commands never need it.
var catalogs = sync.OnceValue(func() map[Language]map[string]string {
	return map[Language]map[string]string{English: load(English), Chinese: load(Chinese)}
})

func load(l Language) map[string]string {
	catalog := map[string]string{}
	names, _ := fs.Glob(files, "catalog/"+string(l)+"/*.json")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		if err := json.Unmarshal(text, &catalog); err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
	}
	return catalog
}

var matcher = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})

// Choose returns the language of the first preference that names one. Each is a tag or an Accept-Language header.
func Choose(preferences ...string) Language {
	if _, index := language.MatchStrings(matcher, preferences...); index == 1 {
		return Chinese
	}
	return English
}

// Say translates a phrase and fills in its values, which it calls {1}, {2} and so on.
func (l Language) Say(phrase string, values ...any) string {
	if len(values) == 0 {
		return l.lookup(phrase, phrase)
	}
	return placeholder.ReplaceAllStringFunc(l.lookup(phrase, phrase), func(found string) string {
		return Reveal(fmt.Sprint(values[found[1]-'1']))
	})
}

// Term names a value of the API. One that the catalog lacks is shown as it is.
func (l Language) Term(kind string, value any) string {
	name := fmt.Sprint(value)
	return l.lookup(kind+"."+name, name)
}

// Knows reports whether the catalog has a term for the value.
func (l Language) Knows(kind string, value any) bool {
	return l.lookup(kind+"."+fmt.Sprint(value), "") != ""
}

// lookup takes any language but Chinese for English, as the settings do when none is chosen.
func (l Language) lookup(key, fallback string) string {
	if l != Chinese {
		l = English
	}
	if text, ok := catalogs()[l][key]; ok {
		return text
	}
	return fallback
}
