package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// yamlWords rewrites the decoder's messages, which speak of Go types.
var yamlWords = []struct {
	pattern *regexp.Regexp
	plain   string
}{
	{regexp.MustCompile(`^yaml: (unmarshal errors:\s*)?`), ""},
	{regexp.MustCompile(`field (\S+) not found in type \S+`), "$1 is not a field here"},
	{regexp.MustCompile(`cannot unmarshal !!map into string`), `expected text; put quotes around a value that starts with {{`},
	{regexp.MustCompile(`cannot unmarshal !!seq into api\.\S+`), "expected fields, not a list"},
	{regexp.MustCompile(`cannot unmarshal .* into \[\]\S+`), `expected a list, each item starting with "- "`},
	{regexp.MustCompile(`cannot unmarshal .* into api\.\S+`), "expected fields, written as name: value"},
	{regexp.MustCompile(`found unknown escape character`), `a backslash inside double quotes; put patterns in single quotes`},
	{regexp.MustCompile(`unknown anchor '(.*)' referenced`), `*$1 names no anchor; put quotes around a value that starts with *`},
	{regexp.MustCompile(`did not find expected (alphabetic or numeric character|tag URI|whitespace or line break|'!')|found undefined tag handle`),
		`put quotes around a value that starts with &, * or !`},
	{regexp.MustCompile(`mapping values are not allowed in this context`), `put quotes around a value that holds ": ", or mend the indentation`},
	{regexp.MustCompile(`found character that cannot start any token`), `a tab or a value that needs quotes; indent with spaces`},
}

func readYAML(text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	if err != nil {
		message := err.Error()
		for _, words := range yamlWords {
			message = words.pattern.ReplaceAllString(message, words.plain)
		}
		return errors.New(message)
	}
	for {
		var more any
		if err := decoder.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil || more != nil {
			return errors.New("the file holds more than one document; keep one in each file")
		}
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	return refuseLostText(&document, text, into)
}
