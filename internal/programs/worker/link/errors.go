package link

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ambitworks/ambit/api"
)

// TakenAway reports a refusal with which Ambit has moved the task itself.
func TakenAway(err error) bool {
	return errors.Is(err, api.TaskNotRunning) || errors.Is(err, api.StaleWorker) || errors.Is(err, api.WorkerConflict) ||
		errors.Is(err, api.RouteDenied) || errors.Is(err, api.WorkPaused) || errors.Is(err, api.Unauthenticated)
}

// Sentence is an error's text for a person, without the code of any refusal in it.
func Sentence(err error) string {
	text := err.Error()
	if refusal, found := errors.AsType[*api.Error](err); found {
		text = strings.Replace(text, refusal.Error(), refusal.Detail, 1)
	} else if code, found := errors.AsType[api.Code](err); found {
		text = strings.Replace(text, code.Error(), strings.TrimSuffix(code.Info().Meaning, "."), 1)
	}
	text = strings.TrimSuffix(text, ".")
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("%c%s.", unicode.ToUpper(first), text[size:])
}
