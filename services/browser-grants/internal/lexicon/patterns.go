package lexicon

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A pattern is a vocabulary entry, ready to be matched against folded text.
type pattern struct {
	topic   Topics // zero for an exception, which hides the matches inside it
	atStart bool
	atEnd   bool
	partial bool // it may match part of a word
}

// trie holds the patterns by their bytes. Node 0 is the root.
type trie struct {
	edges map[uint32]uint32 // node<<8 | byte
	ends  [][]pattern
}

func newTrie() trie { return trie{edges: map[uint32]uint32{}, ends: make([][]pattern, 1)} }

func (t *trie) insert(key string, p pattern) {
	node := uint32(0)
	for i := range len(key) {
		edge := node<<8 | uint32(key[i])
		if t.edges[edge] == 0 {
			t.edges[edge] = uint32(len(t.ends)) //nolint:gosec // a few ten thousand nodes
			t.ends = append(t.ends, nil)
		}
		node = t.edges[edge]
	}
	t.ends[node] = append(t.ends[node], p)
}

// addPattern compiles an entry. Folded text has a space on both sides of every
// word, so a word boundary is a space in the key.
func (v *vocabulary) addPattern(entry string, topic Topics) {
	p := pattern{topic: topic, atStart: strings.HasPrefix(entry, "^"), atEnd: strings.HasSuffix(entry, "$")}
	entry = strings.Trim(entry, "^$")
	body := v.fold(entry)
	first, _ := utf8.DecodeRuneInString(body)
	last, _ := utf8.DecodeLastRuneInString(body)
	before := " "
	after := " "
	if strings.HasPrefix(entry, "*") || unspaced(first) && !p.atStart {
		before = ""
	}
	if strings.HasSuffix(entry, "*") || unspaced(last) && !p.atEnd {
		after = ""
	}
	p.partial = strings.Contains(entry, "*")
	v.patterns.insert(before+body+after, p)
	// Addresses and hurried labels run a phrase together: /signin, "Addtocart".
	if joined := strings.ReplaceAll(body, " ", ""); joined != body && topic != 0 && len(joined) > 4 {
		p.partial = true
		v.patterns.insert(before+joined+after, p)
	}
}

// match returns the topics found in folded text. Anchored patterns count only
// when the text is a command, where the place of a word shows it to be a verb.
func (v *vocabulary) match(folded []byte, command bool) Topics {
	var topics Topics
	hiddenTo := 0
	for start := range folded {
		if !utf8.RuneStart(folded[start]) {
			continue
		}
		var found Topics
		node := uint32(0)
		for end := start + 1; end <= len(folded); end++ {
			node = v.patterns.edges[node<<8|uint32(folded[end-1])]
			if node == 0 {
				break
			}
			longer := Topics(0)
			for _, p := range v.patterns.ends[node] {
				switch {
				case p.atStart && start > 0, p.atEnd && end < len(folded):
				case p.topic == 0:
					hiddenTo = max(hiddenTo, end)
					found = 0
				case (p.atStart || p.atEnd) && !command:
				case p.partial && v.insideListedWord(folded, start, end):
				default:
					longer |= p.topic
				}
			}
			if end > hiddenTo {
				found |= longer
			}
		}
		topics |= found
	}
	return topics
}

// insideListedWord keeps one language's stem from firing inside another's
// harmless word, as the Spanish "envi" would in "environment".
func (v *vocabulary) insideListedWord(folded []byte, start, end int) bool {
	// No listed word is long, so a run of thousands of letters is not searched to its ends for each match.
	const reach = longestWord * utf8.UTFMax
	first := max(0, start-reach)
	before := bytes.LastIndexByte(folded[first:start+1], ' ')
	after := bytes.IndexByte(folded[end-1:min(len(folded), end+reach)], ' ')
	if before < 0 || after < 0 {
		return false
	}
	from := first + before + 1
	to := end - 1 + after
	_, listed := v.words[string(folded[from:to])]
	if !listed && folded[to-1] == 's' {
		_, listed = v.words[string(folded[from:to-1])]
	}
	return listed
}
