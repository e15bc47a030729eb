package document

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// touchingComment is a # with no space after it, as in an order number or a selector.
	touchingComment = regexp.MustCompile(`^#[^\s#]`)
	// lineBreak is what the parser counts lines by.
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// typeTags say how to read a value, so whoever wrote one meant it as a tag.
	typeTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!binary", "!!timestamp"}
)

// refuseLostText catches text that YAML would take for its own syntax and drop
// without an error. A worker would type what is left, and report success.
func refuseLostText(document *yaml.Node, source []byte, into any) error {
	var values []*yaml.Node
	usedAnchors := map[*yaml.Node]bool{}
	walkValues(document, func(node *yaml.Node) {
		switch node.Kind {
		case yaml.AliasNode:
			usedAnchors[node.Alias] = true
		case yaml.ScalarNode:
			values = append(values, node)
		default:
		}
	})
	bareTags := findBareTags(source)
	for _, value := range values {
		var problem string
		switch {
		case value.Anchor != "" && !usedAnchors[value]:
			problem = "&" + value.Anchor + " would be dropped as an anchor; put quotes around the whole value"
		case value.Style&yaml.TaggedStyle != 0 && !slices.Contains(typeTags, value.Tag):
			problem = value.Tag + " would be dropped as a tag; put quotes around the whole value"
		case bareTags[position{value.Line, value.Column}]:
			problem = "! would be dropped as a tag; put quotes around the whole value"
		case value.Tag == "!!null":
			problem = "a value is missing; put quotes around one that starts with # or is empty"
		default:
			continue
		}
		return fmt.Errorf("line %d: %s", value.Line, problem)
	}
	return refuseCutText(document, values, into)
}

// refuseCutText catches `text: 12 #34`, and lets `timeout_seconds: 12 #slow` pass. To
// tell them apart it joins each comment to its value and decodes again: only text still fits.
func refuseCutText(document *yaml.Node, values []*yaml.Node, into any) error {
	cut := slices.DeleteFunc(values, func(value *yaml.Node) bool {
		return value.Style != 0 || !touchingComment.MatchString(value.LineComment)
	})
	if len(cut) == 0 {
		return nil
	}
	for _, value := range cut {
		value.SetString(value.Value + " " + value.LineComment)
	}
	notText := map[string]bool{}
	scratch := reflect.New(reflect.TypeOf(into).Elem()).Interface()
	if misfits, ok := errors.AsType[*yaml.TypeError](document.Decode(scratch)); ok {
		for _, message := range misfits.Errors {
			line, _, _ := strings.Cut(message, ":")
			notText[line] = true
		}
	}
	for _, value := range cut {
		if line := fmt.Sprint("line ", value.Line); !notText[line] {
			return fmt.Errorf("%s: %s would be dropped as a comment; put quotes around the whole value, or a space after the #", line, value.LineComment)
		}
	}
	return nil
}

// walkValues visits a node and all under it, apart from the keys of mappings.
func walkValues(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if !isKey {
			walkValues(child, visit)
		}
	}
}

// position counts lines and characters from 1, as the parser does.
type position struct{ line, column int }

// findBareTags returns where the source has a ! and a space. The parser keeps no
// trace of that tag, apart from the position at which its value starts.
func findBareTags(source []byte) map[position]bool {
	found := map[position]bool{}
	for i, line := range lineBreak.Split(string(source), -1) {
		column := 0
		for offset := range line {
			column++
			if strings.HasPrefix(line[offset:], "! ") || line[offset:] == "!" {
				found[position{i + 1, column}] = true
			}
		}
	}
	return found
}
