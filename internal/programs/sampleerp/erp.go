// Package sampleerp is a small ERP, kept in memory, for the demo and for tests.
// It knows nothing of Ambit: like a real one, it is only a website with a sign-in.
package sampleerp

import (
	"bytes"
	"crypto/rand"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"
)

// What a worker needs to know about the ERP.
const (
	// Password signs in any account.
	Password = "sample"
	// IdentityPath is the page that names the signed-in account, in IdentitySelector.
	IdentityPath     = "/whoami"
	IdentitySelector = "#whoami"
)

const (
	sessionCookie = "sample_erp_session"
	sessionLife   = 30 * 24 * time.Hour
	maxFormBytes  = 64 << 10
)

//go:embed pages
var files embed.FS

var pages = template.Must(template.ParseFS(files, "pages/*.html"))

// ERP is the whole application, as an http.Handler.
type ERP struct {
	http.Handler

	mu       sync.Mutex
	sessions map[string]string // account by cookie
	orders   []Order
	stock    []Item
}

// New returns an ERP with a stocked warehouse and no orders.
func New() *ERP {
	e := &ERP{sessions: map[string]string{}, stock: firstStock()}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler("/orders", http.StatusSeeOther))
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "pages/style.css") })
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) { visit{w, r, ""}.show("login", "Sign in", "") })
	mux.HandleFunc("POST /login", e.signIn)
	for pattern, handle := range map[string]func(visit){
		"POST /logout":            e.signOut,
		"GET " + IdentityPath:     func(v visit) { v.show("whoami", "Your account", nil) },
		"GET /orders":             e.listOrders,
		"GET /orders/new":         e.newOrder,
		"POST /orders":            e.createOrder,
		"GET /orders/{number}":    e.showOrder,
		"GET /stock":              e.listStock,
		"GET /stock/{id}":         e.showItem,
		"POST /stock/{id}/delete": e.deleteItem,
	} {
		mux.HandleFunc(pattern, e.signedIn(handle))
	}
	e.Handler = http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), maxFormBytes)
	return e
}

// visit is one request of a signed-in account.
type visit struct {
	w       http.ResponseWriter
	r       *http.Request
	account string
}

func (e *ERP) signedIn(handle func(visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := visit{w: w, r: r}
		if cookie, err := r.Cookie(sessionCookie); err == nil {
			e.mu.Lock()
			v.account = e.sessions[cookie.Value]
			e.mu.Unlock()
		}
		if v.account == "" {
			v.redirect("/login")
			return
		}
		handle(v)
	}
}

func (e *ERP) signIn(w http.ResponseWriter, r *http.Request) {
	v := visit{w: w, r: r}
	account := strings.TrimSpace(r.PostFormValue("account"))
	if account == "" || r.PostFormValue("password") != Password {
		v.show("login", "Sign in", "That account and password do not match.")
		return
	}
	session := rand.Text()
	e.mu.Lock()
	e.sessions[session] = account
	e.mu.Unlock()
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // It is also served over plain HTTP, on loopback.
		Name: sessionCookie, Value: session, Path: "/", MaxAge: int(sessionLife.Seconds()),
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
	v.redirect("/orders")
}

func (e *ERP) signOut(v visit) {
	cookie, _ := v.r.Cookie(sessionCookie)
	e.mu.Lock()
	delete(e.sessions, cookie.Value)
	e.mu.Unlock()
	v.redirect("/login")
}

func (v visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

func (v visit) show(page, title string, data any) {
	var html bytes.Buffer
	section, _, _ := strings.Cut(v.r.URL.Path[1:], "/")
	err := pages.ExecuteTemplate(&html, page, map[string]any{"Title": title, "Account": v.account, "Section": section, "Data": data})
	if err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.Header().Set("Cache-Control", "no-store")
	_, _ = html.WriteTo(v.w)
}
