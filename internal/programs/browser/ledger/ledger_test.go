package ledger_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/app"
	"github.com/ambitworks/ambit/internal/programs/browser/ledger"
)

const (
	erp       = "https://erp.example.com"
	analytics = "https://count.example.net"
)

// task is a ledger with a clock of its own.
type task struct {
	*ledger.Ledger
	now  time.Time
	made int
}

func newTask(polls *ledger.Polls, apps ...*app.App) *task {
	return &task{Ledger: ledger.New([]string{erp}, apps, polls), now: time.Unix(1e9, 0)}
}

func (k *task) act(step int, intent ledger.Intent) {
	k.Begin(ledger.Cause{Step: step, Intent: intent}, k.now)
}

// send makes a request as the browser and the worker would between them.
func (k *task) send(method, address, body string) (id string, once bool, err error) {
	k.made++
	made := ledger.Made{
		Request: app.Request{Method: method, URL: address, ContentType: "application/x-www-form-urlencoded", Body: []byte(body)},
		ID:      fmt.Sprint(k.made), Frame: "top", Document: "page", Kind: ledger.XHR,
	}
	r := k.Hold(made, k.now)
	once, err = k.MustSendOnce(r)
	if err != nil {
		k.Refuse(r, err, k.now)
	} else {
		k.Release(r)
	}
	return made.ID, once, err
}

func (k *task) answer(id string, status int) {
	k.Answered(id, status, k.now)
	k.Finished(id, k.now)
}

func (k *task) isReady() bool { return k.Pending(k.now) == ledger.Wait{} }

// Whatever else a page does, its write counts only if all its own write requests were accepted.
func TestOnlyAcceptedWritesGoThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for trial := range 2000 {
		k := newTask(new(ledger.Polls))
		k.act(1, ledger.Write)
		first, _, _ := k.send(http.MethodPost, erp+"/first", "")
		k.answer(first, http.StatusOK)
		accepted := true
		var writes int
		for i := range random.IntN(6) {
			method := []string{http.MethodGet, http.MethodPost, http.MethodDelete}[random.IntN(3)]
			origin := []string{erp, erp, analytics}[random.IntN(3)]
			id, once, _ := k.send(method, fmt.Sprintf("%s/%c", origin, 'a'+i), "")
			if once != (method != http.MethodGet) {
				t.Fatalf("trial %d: a %s is sent once: %v", trial, method, once)
			}
			fate := random.IntN(6)
			switch fate {
			case 0: // It stays open.
			case 1:
				k.Failed(id, "reset", false, k.now)
			case 2:
				k.answer(id, 400+random.IntN(200))
			default:
				k.answer(id, http.StatusOK)
			}
			if origin == erp && method != http.MethodGet {
				writes++
				accepted = accepted && fate > 2
			}
		}
		if outcome := k.Outcome(); (outcome.Refusal == nil) != accepted || outcome.Sent != writes+1 {
			t.Fatalf("trial %d: got %+v after %d more writes, accepted: %v", trial, outcome, writes, accepted)
		}
	}
}

func TestAWriteIsAwaitedLongerThanARead(t *testing.T) {
	polls := new(ledger.Polls)
	k := newTask(polls)
	k.act(0, ledger.Harmless)
	_, _, _ = k.send(http.MethodGet, erp+"/news?at=1700000000001", "")
	if k.isReady() {
		t.Error("an open read is not awaited")
	}
	k.now = k.now.Add(ledger.PollAfter)
	if !k.isReady() {
		t.Error("a read that stays open is not taken for a poll")
	}

	next := newTask(polls)
	next.act(0, ledger.Harmless)
	_, _, _ = next.send(http.MethodGet, erp+"/news?at=1700000000002", "")
	if !next.isReady() {
		t.Error("the poll is awaited again in the next task")
	}
	next.act(1, ledger.Write)
	id, _, _ := next.send(http.MethodPost, erp+"/save", "")
	next.now = next.now.Add(time.Hour)
	if !next.Pending(next.now).Write {
		t.Error("a slow write is given up on")
	}
	next.answer(id, http.StatusOK)
	if !next.isReady() {
		t.Error("an answered write is still awaited")
	}
}

func TestAPageMayRepeatOnlyWhatTheSiteSurelyRefused(t *testing.T) {
	for status, mayRepeat := range map[int]bool{0: false, 408: false, 502: false, 401: true, 429: true} {
		k := newTask(new(ledger.Polls))
		k.act(1, ledger.Write)
		id, _, _ := k.send(http.MethodPost, erp+"/save", "serial=1")
		if status == 0 {
			k.Failed(id, "reset", false, k.now)
		} else {
			k.answer(id, status)
		}
		if _, _, err := k.send(http.MethodPost, erp+"/save", "serial=2"); errors.Is(err, ledger.ErrRepeat) == mayRepeat {
			t.Errorf("after %d, the second try gets %v", status, err)
		}
	}
}

func TestAnAppsReadsAreNoEvidence(t *testing.T) {
	described, err := app.Compile(api.App{Key: "erp", AppDefinition: api.AppDefinition{
		Title: "ERP", Origins: []string{erp}, Identity: api.AppIdentity{None: true},
		Reads: []api.RequestRule{{Path: "/rpc", Field: "call", Pattern: "^find$"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	k := newTask(new(ledger.Polls), described)
	k.act(1, ledger.Write)
	for sent, call := range []string{"call=find", "call=store"} {
		id, _, _ := k.send(http.MethodPost, erp+"/rpc", call)
		k.answer(id, http.StatusOK)
		if got := k.Outcome().Sent; got != sent {
			t.Errorf("after %s, %d writes count as sent", call, got)
		}
	}
}

func TestComplaintIn(t *testing.T) {
	for body, want := range map[string]string{
		`{"id": 1, "error": ["UserError", ["It is closed"]]}`:  "UserError: It is closed",
		`{"errors": [{"message": "No access"}], "data": null}`: "No access",
		`{"success": false, "msg": "库存不足"}`:                    "库存不足",
		`{"result": 7, "error": null, "errors": []}`:           "",
		`{"code": 500, "msg": "No stock"}`:                     "No stock",
		`{"code": 450, "name": "Bolt"}`:                        "",
		`{"error": "0"}`:                                       "",
		`[{"error": "a column"}]`:                              "",
		`<p>error`:                                             "",
	} {
		if got := ledger.ComplaintIn(http.StatusOK, []byte(body)); got != want {
			t.Errorf("%s gives %q, want %q", body, got, want)
		}
	}
}
