package summary

import (
	"testing"

	"github.com/ambitworks/ambit/api"
)

func TestMachineShaped(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			`{"sku":"B-7","count":3}`, `restock {'sku': 3}`, `[{"sku":1}]`, `[1, 2]`, `{}`, `<order><sku>7</sku></order>`, `sku=7&count=3`,
			`handle 0198c0de-7b1a-7c3e-9f00-5e6d7c8b9a01`, `https://hooks.example.com/x?y=1`, "order \x1b[31m5",
			`eyJza3UiOiJCLTcifQ`, `c2t1PUItNztjb3VudD0zO2N1c3RvbWVyPUFjbWUgTHRkLg==`, `TypeError: x is undefined`,
			`d41d8cd98f00b204e9800998ecf8427e`,
		},
		false: {
			`order 12 for Acme Ltd.`, `给华为（北京）下单：12 个`, `=1+1`, `-5`, `[urgent] restock bin 7 [today]`, `price < 5 and count > 2`,
			`Note: ship PO-2027-000123 to Anna <anna@example.com>`, "two lines,\nthen done", `see https://erp.example.com/orders/7 please`,
			`pay DE89370400440532013000`,
		},
	} {
		for _, text := range texts {
			if MachineShaped(text) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

func TestEveryStatusIsExplainedInBothLanguages(t *testing.T) {
	for _, status := range api.TaskStatuses {
		phrase := Explain(status, api.CauseCreated, false)
		if phrase.In("en") == string(phrase) || phrase.In("zh-CN") == phrase.In("en") {
			t.Errorf("%s: %+v", status, phrase)
		}
	}
	if Explain(api.TaskOutcomeUnknown, api.CauseDeadline, false) != Phrase(api.TaskOutcomeUnknown) {
		t.Error("a task that must be checked is explained as stopped")
	}
}
