package meaning_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ambitworks/ambit/internal/programs/worker/playbook/meaning"
)

func TestSays(t *testing.T) {
	for _, c := range []struct {
		text, wanted string
		says         bool
	}{
		{"Record saved.", "Record saved", true},
		{"Order\n  saved", "Order saved", true},
		{"Order no SO-12 is in", "SO-12", true},
		{"Total 12.00", "12", true},
		{"订单保存成功", "保存成功", true},
		{"Why not\nSaved", "Saved", true},
		{"Voici un article", "article", true},
		{"Total 120", "12", false},
		{"Total 12.50", "12", false},
		{"Total 1,200", "200", false},
		{"Total -12", "12", false},
		{"Unsaved changes", "saved", false},
		{"un-approved", "approved", false},
		{"It was not saved", "saved", false},
		{"It couldn't be saved", "saved", false},
		{"Nothing was saved", "saved", false},
		{"No records saved", "saved", false},
		{"0 rows updated", "updated", false},
		{"10 rows updated", "updated", true},
		{"提交失败", "提交", false},
		{"PO-7-1 is in", "PO-7", false},
		{"Nicht gespeichert", "gespeichert", false},
		{"审核未通过", "通过", false},
		{"保存されませんでした", "保存", false},
	} {
		if meaning.Says(c.text, c.wanted) != c.says {
			t.Errorf("Says(%q, %q) is %v", c.text, c.wanted, !c.says)
		}
	}
}

func TestANumberIsFoundOnlyWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		shown := random.IntN(300)
		wanted := random.IntN(300)
		for _, text := range []string{"Order %d saved", "#%d.", "共%d件", "SO-%d"} {
			if meaning.Says(fmt.Sprintf(text, shown), fmt.Sprint(wanted)) != (shown == wanted) {
				t.Fatalf("%d is misjudged in %q", wanted, fmt.Sprintf(text, shown))
			}
		}
	}
}

func TestExactText(t *testing.T) {
	const page = "Status\n Paid \nPaid in part"
	if !meaning.Is(page, "Paid", true) || meaning.Is(page, "Paid", false) || meaning.Is(page, "in part", true) {
		t.Error("an exact text must be all of a line, or of the element")
	}
}
