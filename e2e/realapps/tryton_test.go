//go:build real

package realapps

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// embargoRule is the name of a record rule that refuses some parties. Tryton shows it to the user.
const embargoRule = "No business with embargoed firms"

func startTryton(t *testing.T) *site {
	database := freshDatabase(t, prepared(t, "tryton", "tryton-server", "tryton-modules-sale"), "tryton.sqlite")
	address := freeAddress(t)
	server := exec.Command("trytond", "--config", os.DevNull, "--database", "tryton")
	server.Env = append(os.Environ(),
		"TRYTOND_DATABASE__URI=sqlite://",
		"TRYTOND_DATABASE__PATH="+filepath.Dir(database),
		"TRYTOND_WEB__LISTEN="+address,
		"TRYTOND_WEB__ROOT=/usr/share/tryton-sao/www",
	)
	start(t, server)
	awaitPage(t, "http://"+address)
	trytonAPI{t: t, url: "http://" + address + "/tryton/", context: object{}}.seed()

	return &site{
		proxy: startProxy(t, address, func(_ *http.Request, body []byte) bool {
			return bytes.Contains(body, []byte(`"model.party.party.create"`))
		}),
		name:          "tryton",
		database:      database,
		signIn:        signInToTryton,
		signOut:       signOutOfTryton,
		main:          partyJob(),
		others:        []*jobKind{customerJob(), productJob()},
		apart:         []string{"sale", "new-party"},
		refusedParams: map[string]string{"name": "Contraband Shipping"},
		refusalWords:  embargoRule,
	}
}

// trytonAPI is Tryton's JSON-RPC interface, as its administrator.
type trytonAPI struct {
	t   *testing.T
	url string
	// context names the company, once there is one. Prices belong to it.
	context object
}

// seed makes a company with two users, some records for jobs to choose from, and the embargo rule.
func (rpc trytonAPI) seed() {
	company := rpc.create("company.company", object{
		"party":    rpc.create("party.party", object{"name": "Northwind"}),
		"currency": rpc.create("currency.currency", object{"name": "Euro", "code": "EUR", "symbol": "€"}),
	})
	rpc.context["company"] = company
	var groups []int
	for _, name := range []string{"Sales", "Party Administration", "Product Administration"} {
		groups = append(groups, rpc.find("res.group", "name", name))
	}
	for login, name := range map[string]string{employee: employeeName, colleague: colleagueName} {
		rpc.create("res.user", object{
			"login":     login,
			"name":      name,
			"password":  password,
			"groups":    [][]any{{"add", groups}},
			"companies": [][]any{{"add", []int{company}}},
			"company":   company,
		})
	}
	for _, name := range knownCustomers {
		rpc.create("party.party", object{"name": name, "addresses": [][]any{{"create", []object{{"city": "Leith"}}}}})
	}
	rpc.seedProducts()
	for _, name := range countries {
		rpc.create("country.country", object{"name": name})
	}
	rpc.create("ir.rule.group", object{
		"name":        embargoRule,
		"model":       rpc.find("ir.model", "model", "party.party"),
		"global_p":    true,
		"perm_create": true,
		"perm_read":   false,
		"perm_write":  false,
		"perm_delete": false,
		"rules":       [][]any{{"create", []object{{"domain": `[["name", "not ilike", "contraband%"]]`}}}},
	})
}

func (rpc trytonAPI) create(model string, fields object) int {
	return rpc.callForID(model+".create", []object{fields})
}

func (rpc trytonAPI) find(model, field, value string) int {
	return rpc.callForID(model+".search", [][]string{{field, "=", value}})
}

func (rpc trytonAPI) callForID(method string, argument any) int {
	var answer struct {
		Result []int
		Error  any
	}
	// The last parameter of every call is its context.
	postAsAdmin(rpc.t, rpc.url, object{"id": 1, "method": "model." + method, "params": []any{argument, rpc.context}}, &answer)
	if len(answer.Result) != 1 {
		rpc.t.Fatalf("Tryton's %s gave %v: %v", method, answer.Result, answer.Error)
	}
	return answer.Result[0]
}

func signInToTryton(t *testing.T, b *employeeBrowser, origin, login string) {
	signOutOfTryton(t, b, origin)
	page := b.open(t, origin+"/#tryton")
	defer page.close()
	page.await(`document.querySelector("input#database")?.value`)
	page.submit(map[string]string{"#login": login})
	page.submit(map[string]string{"#ask-dialog-entry": password})
	page.await(`document.querySelector("#user-preferences").textContent.trim()`)
}

func signOutOfTryton(t *testing.T, b *employeeBrowser, origin string) {
	page := b.open(t, origin+"/#tryton")
	defer page.close()
	const signedOut = `document.querySelector("#login")?.checkVisibility()`
	page.await(signedOut + ` || document.querySelector("#user-preferences").textContent.trim()`)
	page.await(signedOut + ` || (document.querySelector("#user-logout > a").click(), true)`)
	page.await(signedOut)
}
