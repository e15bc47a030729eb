// Package lexicon finds sensitive words in text from web pages, and tells
// whether the rest of the text is in a language that it knows.
//
// Its knowledge is in vocabulary/, one file for each language. docs/classifier.md
// describes the format.
package lexicon

import (
	"embed"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

// Topics is a set of subjects that a text touches.
type Topics uint16

// The topics, gravest first. Each has a section in the vocabulary files.
const (
	Secret Topics = 1 << iota
	Payment
	Deletion
	Purchase
	SignIn
	Permissions
	Account
	Legal
	FileTransfer
	Message
	Commit
	// Area words, such as "admin", are sensitive in an address only.
	Area
)

var topicSections = map[string]Topics{
	"secret": Secret, "payment": Payment, "deletion": Deletion, "purchase": Purchase,
	"sign-in": SignIn, "permissions": Permissions, "account": Account, "legal": Legal,
	"file-transfer": FileTransfer, "message": Message, "commit": Commit, "area": Area,
}

// Gravest returns the first topic of the set.
func (t Topics) Gravest() Topics { return t & -t }

// Intent is the harmless purpose that a word states.
type Intent uint8

// The intents. Searching is a kind of browsing, so they compare by order.
const (
	Browsing  Intent = iota + 1 // next, show, open
	Searching                   // search, filter, sort
)

var intentSections = map[string]Intent{"browse": Browsing, "search": Searching}

//go:embed vocabulary/*.txt
var files embed.FS

// languages has one bit for each vocabulary file.
type languages uint32

type vocabulary struct {
	patterns  trie
	words     map[string]Intent    // harmless words as listed
	excused   map[string]bool      // the words of the exceptions
	stems     map[string]languages // the same, also without their final vowels
	endings   map[string]languages
	compounds languages // those that write compounds as one word
	english   languages
	letters   map[rune]bool
	folds     map[rune]rune
	tags      map[string]bool
}

// loaded reads the vocabulary on first use, so that commands that judge nothing start sooner.
var loaded = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		patterns: newTrie(),
		words:    map[string]Intent{},
		stems:    map[string]languages{},
		endings:  map[string]languages{},
		letters:  map[rune]bool{},
		folds:    map[rune]rune{},
		tags:     map[string]bool{},
		excused:  map[string]bool{},
	}
	// Folds come first, because every other entry is stored folded.
	eachEntry(func(_ languages, section, entry string) {
		if pair := []rune(entry); section == "folds" {
			v.folds[pair[0]] = pair[1]
		}
	})
	eachEntry(v.add)
	return v
})

func eachEntry(visit func(language languages, section, entry string)) {
	names, _ := files.ReadDir("vocabulary") // embedded, so it cannot fail
	for i, name := range names {
		data, _ := files.ReadFile("vocabulary/" + name.Name())
		section := ""
		for line := range strings.Lines(string(data)) {
			line, _, _ = strings.Cut(line, "#")
			for entry := range strings.FieldsSeq(line) {
				if entry[0] == '[' {
					section = strings.Trim(entry, "[]")
				} else {
					visit(1<<i, section, entry)
				}
			}
		}
	}
}

func (v *vocabulary) add(language languages, section, entry string) {
	switch section {
	case "folds":
	case "tags":
		v.tags[entry] = true
		if entry == "en" {
			v.english = language
		}
	case "letters":
		for _, r := range entry {
			v.letters[r] = true
		}
	case "endings":
		v.endings[v.fold(entry)] |= language
	case "joints":
		v.compounds |= language
		v.endings[v.fold(entry)] |= language
	case "known", "browse", "search":
		word := v.fold(entry)
		v.words[word] = max(v.words[word], intentSections[section])
		v.stems[word] |= language
		if last, size := utf8.DecodeLastRuneInString(word); strings.ContainsRune("aeiouy", last) {
			v.stems[word[:len(word)-size]] |= language
		}
		v.stems[strings.TrimRight(word, "аяоеиыь")] |= language
	case "except":
		v.addPattern(entry, 0)
		// The words that an exception excuses must not then count as unknown.
		for word := range strings.SplitSeq(v.fold(entry), " ") {
			v.excused[word] = true
		}
	default:
		topic, ok := topicSections[section]
		if !ok {
			panic(fmt.Sprintf("lexicon: %q is in the unknown section %q", entry, section))
		}
		v.addPattern(entry, topic)
	}
}

// fold returns an entry as it would appear in scanned text.
func (v *vocabulary) fold(entry string) string {
	return strings.TrimSpace(string(v.split(entry, splitPlain).folded))
}

// KnowsLanguage reports whether a page that declares this BCP 47 tag may be
// readable. A page that declares none may be.
func KnowsLanguage(tag string) bool {
	primary := strings.ToLower(strings.TrimSpace(tag))
	if end := strings.IndexAny(primary, "-_"); end >= 0 {
		primary = primary[:end]
	}
	return primary == "" || primary == "und" || loaded().tags[primary]
}
