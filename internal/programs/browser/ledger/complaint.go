package ledger

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const maxComplaint = 300

// allClear are the words with which sites fill an error field when there is no error.
var allClear = []string{"", "0", "ok", "none", "null", "false", "success"}

// ComplaintIn returns the error that an answer's body reports, or "".
// JSON-RPC, GraphQL and their like report one under status 200.
func ComplaintIn(status int, body []byte) string {
	var answer any
	var complaint string
	switch isJSON := json.Unmarshal(body, &answer) == nil; {
	case isJSON && status >= http.StatusBadRequest:
		complaint = strings.Join(wordsIn(answer), ": ")
	case isJSON:
		complaint = errorIn(answer)
	case status >= http.StatusBadRequest:
		complaint = string(body)
	}
	return fmt.Sprintf("%.*s", maxComplaint, strings.Join(strings.Fields(complaint), " "))
}

func errorIn(answer any) string {
	if batch, isBatch := answer.([]any); isBatch {
		for _, one := range batch {
			// A list of records, which may have a column called "error", is no batch of answers.
			if fields, _ := one.(map[string]any); fields["jsonrpc"] != nil && errorIn(one) != "" {
				return errorIn(one)
			}
		}
		return ""
	}
	fields, _ := answer.(map[string]any)
	if words := wordsIn([]any{fields["error"], fields["errors"]}); len(words) > 0 {
		return strings.Join(words, ": ")
	}
	code, _ := fields["error"].(float64)
	if fields["success"] == false || fields["ok"] == false || fields["error"] == true || code != 0 || fields["status"] == "error" {
		if words := wordsIn([]any{fields["message"], fields["msg"]}); len(words) > 0 {
			return strings.Join(words, ": ")
		}
		return "not successful"
	}
	return ""
}

// wordsIn returns the texts in a JSON value, messages first, since stack traces are long.
func wordsIn(value any) (words []string) {
	switch value := value.(type) {
	case string:
		if !slices.Contains(allClear, strings.ToLower(strings.TrimSpace(value))) {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			words = append(words, wordsIn(item)...)
		}
	case map[string]any:
		words = wordsIn(value["message"])
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if name != "message" {
				words = append(words, wordsIn(value[name])...)
			}
		}
	}
	return words
}
