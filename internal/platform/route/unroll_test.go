package route

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/notation"
)

// bookLines follows the two steps of the order. Its writes are steps 4 and 7, counted from 0.
const bookLines = `  - do: each
    in: lines
    steps:
      - {do: navigate, url: 'https://erp.example.com/items/{{item}}', resume_here: true}
      - {do: click, name: 'Book {{count}}'}
      - {do: read, selector: '#code', as: code}
      - {do: if, param: note, then: [{do: type, name: Note, text: '{{note}} for {{code}} by {{due}}'}]}
`

func fillOrder(t rapid.TB, r *Route, items ...api.Params) ([]api.Step, error) {
	given := api.Params{"due": "2027-03-04"}
	given.SetList("lines", items)
	values, err := r.Bind(Message{}, given, notation.Locale{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return r.Fill(values, nil)
}

func TestItemsAndReadValuesAreFilledInOnce(t *testing.T) {
	r := mustCompile(t, order(t, bookLines))
	words := rapid.SampledFrom([]string{"{{code}}", "{{item}}", "{{", "}}", "a/b", "7", "?#"})
	rapid.Check(t, func(t *rapid.T) {
		item := words.Draw(t, "item")
		note := words.Draw(t, "note")
		code := words.Draw(t, "code")
		steps, err := fillOrder(t, r, api.Params{"count": "1", "item": "pin"}, api.Params{"count": "2", "item": item, "note": note})
		if err != nil {
			t.Fatal(err)
		}
		if err := CheckKnown(steps); err != nil {
			t.Fatal(err)
		}
		run, _ := Unroll(steps)
		last := run[len(run)-1]
		filled, err := Resolve(last.Step, map[string]string{"code.1": "other", "code.2": code})
		if err != nil || len(run) != 9 || last.Place != (api.StepPlace{Step: 7, Item: 2}) || filled.Text != note+" for "+code+" by 2027-03-04" ||
			run[5].URL != "https://erp.example.com/items/"+escapeURL(item) {
			t.Fatalf("got %+v, %v", run, err)
		}
	})
}

func TestAListIsCheckedWholeAndGetsItsTime(t *testing.T) {
	r := mustCompile(t, order(t, bookLines))
	_, err := fillOrder(t, r, api.Params{"count": "1", "item": "pin"}, api.Params{"count": "1", "item": ".."})
	wantField(t, err, "params.lines[1]")

	var items []api.Params
	for i := range api.MaxListItems {
		items = append(items, api.Params{"count": "1", "item": fmt.Sprint("item ", i)})
	}
	steps, err := fillOrder(t, r, items...)
	if got := r.TimeoutFor(steps); err != nil || got != 130*time.Minute {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCompileNamesTheWrongFieldOfALoop(t *testing.T) {
	for steps, field := range map[string]string{
		"{do: each, in: due, steps: [{do: press, key: Tab}]}":                                   "steps[3].in",
		"{do: each, in: lines, steps: [{do: each, in: lines, steps: [{do: press, key: Tab}]}]}": "steps[3].steps[0]",
		"{do: type, name: A, text: '{{item}}'}":                                                 "steps[3].text",
		"{do: type, name: A, text: '{{code}}'}":                                                 "steps[3].text",
		"{do: read, name: '{{own}}', as: own}":                                                  "steps[3].name",
		"{do: if, text: A, then: [{do: press, key: Tab, resume_here: true}]}":                   "steps[3].then[0].resume_here",
		"{do: press, key: Control+v}":                                                           "steps[3].key",
		"{do: press, key: Shift+a}":                                                             "steps[3].key",
		"{do: press, key: Tab, within: {text: A}}":                                              "steps[3].within",
		"{do: click, name: A, within: {selector: '{{due}}'}}":                                   "steps[3].within.selector",
		"{do: stop, note: A, outcome: queued}":                                                  "steps[3].outcome",
	} {
		_, err := Compile(order(t, bookLines+"  - "+steps))
		wantField(t, err, field)
	}
}

// However often a task stops and goes on, each write is made once, or it cannot go on at all.
func TestGoingOnNeverRepeatsOrSkipsAWrite(t *testing.T) {
	r := mustCompile(t, order(t, strings.Replace(bookLines, "  - do: each", "  - do: each\n    resume_here: true", 1)))
	rapid.Check(t, func(t *rapid.T) {
		var items []api.Params
		for range rapid.IntRange(1, 4).Draw(t, "items") {
			items = append(items, api.Params{"count": "1", "item": "pin", "note": rapid.SampledFrom([]string{"", "", "rush"}).Draw(t, "note")})
		}
		steps, _ := fillOrder(t, r, items...)
		whole, _ := Unroll(steps)
		var due []api.StepPlace
		for _, step := range whole {
			if IsWrite(step.Step) {
				due = append(due, step.Place)
			}
		}
		var writes []api.TaskWriteRecord
		for run := whole; ; {
			stop := rapid.IntRange(0, len(run)-1).Draw(t, "stop")
			for i, step := range run[:stop+1] {
				if !IsWrite(step.Step) {
					continue
				}
				if step.Place != due[0] {
					t.Fatalf("wrote %v, and %v was due", step.Place, due[0])
				}
				made := i < stop || rapid.Bool().Draw(t, "made")
				writes = append(writes, api.TaskWriteRecord{Step: step.Place.Step, Item: step.Place.Item, Made: made})
				if made {
					due = due[1:]
				}
			}
			if len(writes) == 0 {
				return
			}
			from, err := ResumeFrom(steps, writes, rapid.SampledFrom([]*api.StepPlace{nil, &run[stop].Place}).Draw(t, "reported"))
			betweenLines := len(due) > 0 && due[0].Step == 4
			switch {
			case err != nil && betweenLines, errors.Is(err, ErrAllWritten) != (len(due) == 0):
				t.Fatalf("with %v due: %v", due, err)
			case err != nil:
				return
			}
			run, _ = StartAt(whole, from)
		}
	})
}
