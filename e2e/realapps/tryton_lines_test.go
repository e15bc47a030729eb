//go:build real

package realapps

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/route"
)

// Some of these names start with another, so a look-up must choose exactly.
var knownProducts = []string{"Bolt cutter", "Bolt", "Rope, 8 mm", "Rope, 8 mm, tarred", "Schäkel"}

// seedProducts makes products that can be sold. They are sold by the metre, which allows fractions.
func (rpc trytonAPI) seedProducts() {
	category := rpc.create("product.category", object{"name": "Chandlery", "accounting": true})
	unit := rpc.find("product.uom", "name", "Meter")
	for _, name := range knownProducts {
		rpc.create("product.template", object{
			"name": name, "type": "service", "default_uom": unit, "salable": true, "sale_uom": unit, "account_category": category,
			"list_price": object{"__class__": "Decimal", "decimal": "2.5"}, "products": [][]any{{"create", []object{{}}}},
		})
	}
}

func saleJob(lineCount int) *jobKind {
	return &jobKind{
		route: "sale",
		params: func(n int) map[string]string {
			var lines []string
			for i := range lineCount {
				lines = append(lines, fmt.Sprintf("%d%s x %s", i+1, nth(i+n, "", ",5", "00"), nth(i+n, knownProducts...)))
			}
			return map[string]string{
				"customer":  nth(n, knownCustomers...),
				"reference": fmt.Sprintf("PO-%04d", n+1),
				"date":      nth(n, "4 March 2031", "2030-12-31", "29.2.2032"),
				"lines":     strings.Join(lines, "; "),
			}
		},
		// The customer is found through the invoice address, which Tryton fills in after the look-up. Only a quotation has a number.
		recordsSQL: `select p.name as customer, s.reference, strftime('%Y-%m-%d', s.sale_date) as date, s.number, u.login as user,
				(select group_concat(line, '; ') from (
					select printf('%.10g', l.quantity) || ' x ' || t.name as line
					from sale_line l
					left join product_product v on v.id = l.product
					left join product_template t on t.id = v.template
					where l.sale = s.id order by l.sequence, l.id)) as lines
			from sale_sale s
			left join party_address a on a.id = s.invoice_address and a.party = s.party
			left join party_party p on p.id = a.party
			left join res_user u on u.id = s.create_uid
			order by s.id`,
	}
}

// confirmedLines writes a task's lines as saleJob's query does.
func confirmedLines(items []api.Item) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, item["quantity"]+" x "+item["product"])
	}
	return strings.Join(lines, "; ")
}

func (o *office) testSalesOfAnyLength(t *testing.T) {
	const mostSteps = 16
	for n, lines := range []int{1, 3, 40} {
		t.Run(fmt.Sprint(lines, " lines"), func(t *testing.T) {
			sale := saleJob(lines)
			j := o.runJob(t, o.tryton, sale, sale.params(n))
			t.Logf("%s after %.1f s", j.Status, j.took().Seconds())
			j.checkDone(t)
			if len(j.Lists["lines"]) != lines || route.Count(j.Steps) > mostSteps {
				t.Errorf("the task has %d lines and %d steps", len(j.Lists["lines"]), route.Count(j.Steps))
			}
		})
	}
}

// Tryton goes on showing a date that it cannot read, and saves the sale without one. A parameter of type date is refused on arrival.
func (o *office) testUnreadableDate(t *testing.T) {
	sale := saleJob(1)
	example := o.tryton.example(t, sale.route)
	o.applyRoute(t, sale.route, strings.Replace(example, "type: date", "type: text", 1))
	defer o.applyRoute(t, sale.route, example)
	params := sale.nextParams()
	params["date"] = "02/30/2031"
	j := o.runJob(t, o.tryton, sale, params)
	t.Log(j)
	if j.Status == api.TaskSucceeded || !strings.Contains(j.Error, "Sale Date") {
		t.Error("want no success, and an error that names the field")
	}
}

func newPartyJob() *jobKind {
	return &jobKind{
		route: "new-party",
		// Each is the start of a name that is there already, or holds a sign that means something in a search.
		params: func(n int) map[string]string {
			return map[string]string{"name": nth(n, "Aalto", "Harbour Freight N", "50% Linen & Söhne: O'Neill")}
		},
		recordsSQL: `select p.name, p.code, u.login as user from party_party p left join res_user u on u.id = p.create_uid order by p.id`,
	}
}

func (o *office) testPartyOnlyIfNew(t *testing.T) {
	party := newPartyJob()
	for range otherJobRepeats {
		params := party.nextParams()
		o.runJob(t, o.tryton, party, params).checkDone(t)
		again := o.runJob(t, o.tryton, party, params)
		if added := again.added(t); len(added) > 0 || len(again.Writes) > 0 || again.Status != api.TaskSucceeded || !strings.Contains(again.Note, "already") {
			t.Errorf("the second time, %s with the note %q, and Tryton gained %q", again, again.Note, added)
		}
	}
}
