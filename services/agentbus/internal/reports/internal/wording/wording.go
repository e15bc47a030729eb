// Package wording says what a task is, and how it went, in a team lead's words.
package wording

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/ambitworks/ambit/api"
)

// Phrase is a text in each of the console's languages.
type Phrase struct{ english, chinese string }

// In returns the phrase in a language, which is English unless it is zh-CN.
func (p Phrase) In(language string) string {
	if language == "zh-CN" {
		return p.chinese
	}
	return p.english
}

// What stands in for a request that is not shown.
var (
	SentBySystem = Phrase{"Sent automatically by another system.", "由其他系统自动发送。"}
	Erased       = Phrase{"The employee deleted this request.", "员工已删除此请求。"}
)

var byStatus = map[api.TaskStatus]Phrase{
	api.TaskAwaitingConfirmation: {"Waiting for the employee to confirm.", "等待员工确认。"},
	api.TaskQueued:               {"Confirmed, and waiting its turn in the employee's browser.", "已确认，正在等待员工的浏览器处理。"},
	api.TaskRunning:              {"Being carried out now.", "正在处理。"},
	api.TaskBlocked:              {"On hold: the employee's permission for this type of task was withdrawn.", "已暂停：员工的此类任务权限已被收回。"},
	api.TaskOutcomeUnknown:       {"Interrupted. The employee needs to check whether it went through.", "处理中断，需要员工核实是否已完成。"},
	api.TaskSucceeded:            {"Completed.", "已完成。"},
	api.TaskFailed:               {"Could not be completed.", "未能完成。"},
	api.TaskCancelled:            {"Cancelled by the employee.", "员工已取消。"},
}

var byCause = map[api.TaskCause]Phrase{
	api.CauseReconciledSucceeded: {"Completed, as the employee checked after an interruption.", "中断后经员工核实，已完成。"},
	api.CauseReconciledFailed:    {"Did not go through, as the employee checked after an interruption.", "中断后经员工核实，未完成。"},
	api.CauseDeadline:            {"Stopped because it took too long.", "因耗时过长而停止。"},
	api.CauseWorkerLost:          {"Stopped because the employee's browser kept dropping out.", "因员工的浏览器多次中断而停止。"},
	api.CauseExpired:             {"Cancelled after waiting for a day.", "等待满一天，已自动取消。"},
	api.CauseDeactivated:         {"Cancelled because the employee's access ended.", "因员工的使用权限已终止而取消。"},
}

var unchecked = Phrase{
	"The employee's access ended before anyone checked whether it went through.", "员工的使用权限已终止，尚未核实此任务是否完成。",
}

// Explain says where a task stands and why.
func Explain(status api.TaskStatus, cause api.TaskCause, unresolved bool) Phrase {
	if unresolved {
		return unchecked
	}
	if phrase, known := byCause[cause]; known && status.Finished() {
		return phrase
	}
	return byStatus[status]
}

// Status merges every unfinished status into one.
func Status(status api.TaskStatus) api.DashboardStatus {
	if status.Finished() {
		return api.DashboardStatus(status)
	}
	return api.DashboardInProgress
}

var machineShapes = regexp.MustCompile(strings.Join([]string{
	`\{\s*\\?["']?[\w$@.-]+\\?["']?\s*[:=]`,                 // an object
	`^\{[^{}]*\}$|^\[\s*(["'\[{][\s\S]*|[\d\s,.-]*)\]$`,     // an empty object, or an array
	`</[A-Za-z][\w:.-]*>|<[?!]\w|<[A-Za-z][^<>]*(/>|=["'])`, // markup
	`\w+=[^\s&]*&\w+=`,                               // form fields
	`^[a-z][a-z0-9+.-]*://\S+$`,                      // an address alone
	`(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})`, // a UUID
	`(?i:\b[0-9a-f]{32,}\b)|\beyJ[\w-]{10}`,          // a hash, or encoded JSON
	`Traceback \(most recent|goroutine \d+ \[|\w+(Error|Exception): |\.(go|py|js|java|ts):\d+`,
	"```",
}, "|"))

var longWord = regexp.MustCompile(`[A-Za-z0-9+/_=-]{40,}`)

// MachineShaped reports whether a request holds a payload, an internal id, a token or a technical failure.
func MachineShaped(text string) bool {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return true
	}
	// Most requests are short and plain, and an export judges a million of them.
	const shortestToken = 32
	if !strings.ContainsAny(text, "{[<=:`(") && !strings.Contains(text, "eyJ") && longestWord(text) < shortestToken {
		return false
	}
	for _, word := range longWord.FindAllString(text, -1) {
		if strings.ContainsAny(word, "0123456789+=") {
			return true
		}
	}
	return machineShapes.MatchString(text)
}

func longestWord(text string) (longest int) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		longest = max(longest, len(word))
	}
	return longest
}
