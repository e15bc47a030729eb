// Package document reads the JSON and YAML that people write: routes and routing rules.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ambitworks/ambit/api"
)

// ReadFile is Read, with the file's name in its errors.
func ReadFile[T any](path string) (value T, err error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return value, err
	}
	defer func() { _ = file.Close() }()
	if value, err = Read[T](file); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Read reads one value. An empty document is an error, and so are unknown and repeated fields.
func Read[T any](source io.Reader) (value T, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), api.MaxFileBytes+1))
	switch {
	case err != nil:
		return value, err
	case len(text) > api.MaxFileBytes:
		return value, fmt.Errorf("the file is larger than %d bytes", api.MaxFileBytes)
	case !utf8.Valid(text) || bytes.ContainsRune(text, 0):
		return value, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	read := readYAML
	if startsAsJSON.Match(text) {
		read = readJSON
	}
	if err = read(text, &value); err != nil {
		for _, suspect := range pastedIn {
			if at := suspect.pattern.FindIndex(text); at != nil {
				return value, fmt.Errorf("line %d has %s (the parser says: %w)", lineAt(text, int64(at[0])), suspect.name, err)
			}
		}
	}
	return value, err
}

var startsAsJSON = regexp.MustCompile(`^\s*(\{|\[\s*\{\s*")`)

// pastedIn lists what is often copied along from a chat or a web page. The parsers' own messages do not name it.
var pastedIn = []struct {
	pattern *regexp.Regexp
	name    string
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^[ \t]*/[/*]`), "a // comment, which neither JSON nor YAML allows"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "a no-break space; retype it as a plain one"},
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
}

var trailingComma = regexp.MustCompile(`^,\s*[}\]]`)

func readJSON(text []byte, into any) error {
	err := json.Unmarshal(text, into, json.RejectUnknownMembers(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if trailingComma.Match(text[min(syntax.ByteOffset, int64(len(text))):]) {
			return fmt.Errorf("line %d: not valid JSON: remove the comma before the closing bracket", lineAt(text, syntax.ByteOffset))
		}
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(text, syntax.ByteOffset), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		problem := "has the wrong type: expected " + semantic.GoType.Kind().String()
		if errors.Is(err, json.ErrUnknownName) {
			problem = "is not a field here"
		}
		return fmt.Errorf("line %d: %s %s", lineAt(text, semantic.ByteOffset), strings.TrimPrefix(string(semantic.JSONPointer), "/"), problem)
	}
	return err
}
