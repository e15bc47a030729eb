package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	maxComplaint = 300
	lastStatus   = 599
)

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
	message := strings.Join(wordsIn([]any{fields["message"], fields["msg"], fields["errmsg"]}), ": ")
	if saysFailed(fields) {
		return cmp.Or(message, "not successful")
	}
	// Some sites put the status into the body. Without a message beside it, it may be a record's own code.
	for _, name := range []string{"code", "status"} {
		if status, _ := fields[name].(float64); status >= http.StatusBadRequest && status <= lastStatus {
			return message
		}
	}
	return ""
}

func saysFailed(fields map[string]any) bool {
	for _, name := range []string{"error", "errcode"} {
		if code, _ := fields[name].(float64); code != 0 {
			return true
		}
	}
	return fields["success"] == false || fields["ok"] == false || fields["error"] == true || fields["status"] == "error"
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
