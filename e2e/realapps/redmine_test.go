//go:build real

package realapps

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func startRedmine(t *testing.T) *site {
	folder := prepared(t, "redmine", "redmine", "ruby-webrick")
	database := freshDatabase(t, folder, "redmine.sqlite")
	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	server := exec.Command("bundle", "exec", "rackup", "--server", "webrick", "--env", "production", "--host", host, "--port", port)
	server.Dir = filepath.Join(folder, "app")
	server.Env = append(os.Environ(), "RAILS_ENV=production", "RAILS_SERVE_STATIC_FILES=1", "REDMINE_DATABASE="+database)
	start(t, server)
	awaitPage(t, "http://"+address+"/login")
	// Without jQuery the form would never redraw itself, and the jobs would be too easy.
	awaitPage(t, "http://"+address+"/javascripts/jquery.min.js")
	seedRedmine(t, "http://"+address)

	return &site{
		proxy: startProxy(t, address, func(r *http.Request, _ []byte) bool {
			return r.Method == http.MethodPost && r.URL.Path == "/projects/facilities/issues"
		}),
		name:     "redmine",
		database: database,
		signIn:   signInToRedmine,
		signOut:  signOutOfRedmine,
		main:     issueJob(),
		others:   []*jobKind{timeJob(), updateJob()},
		// A new issue starts today, and so cannot have been due last week.
		refusedParams: map[string]string{"subject": "Grit the steps", "assignee": colleagueName, "due": daysFromNow(-7)},
		refusalWords:  "Due date must be greater than start date",
	}
}

// seedRedmine makes the project Facilities, with two members and one issue.
func seedRedmine(t *testing.T, url string) {
	create := func(path, kind string, fields object) int {
		var created map[string]struct{ ID int }
		postAsAdmin(t, url+path, object{kind: fields}, &created)
		return created[kind].ID
	}
	// managerRole is the first role of Redmine's default data, after its two built-in ones.
	const managerRole = 3
	create("/projects.json", "project", object{"name": "Facilities", "identifier": "facilities"})
	for login, name := range map[string]string{employee: employeeName, colleague: colleagueName} {
		first, last, _ := strings.Cut(name, " ")
		user := create("/users.json", "user", object{
			"login":     login,
			"password":  password,
			"firstname": first,
			"lastname":  last,
			"mail":      login + "@example.com",
		})
		create("/projects/facilities/memberships.json", "membership", object{"user_id": user, "role_ids": []int{managerRole}})
	}
	create("/issues.json", "issue", object{"project_id": "facilities", "subject": "Service the lifts", "description": "Both of them.\r\nAsk for a certificate."})
}

func signInToRedmine(t *testing.T, b *employeeBrowser, origin, login string) {
	signOutOfRedmine(t, b, origin)
	page := b.open(t, origin+"/login")
	defer page.close()
	page.submit(map[string]string{"#username": login, "#password": password})
	page.await(fmt.Sprintf(`document.querySelector("#loggedas a")?.textContent === %q`, login))
}

func signOutOfRedmine(t *testing.T, b *employeeBrowser, origin string) {
	page := b.open(t, origin+"/my/account")
	defer page.close()
	page.await(`document.querySelector("#username, a.logout")`)
	page.await(`(document.querySelector("a.logout")?.click(), true)`)
	page.await(`document.querySelector("#username")`)
}
