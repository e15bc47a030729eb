package main

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A reply is what the site does once it has stored an invoice.
type reply string

const (
	answered        reply = "answered"
	droppedAtOnce   reply = "dropped at once"
	droppedLate     reply = "dropped late"
	answeredWith408 reply = "answered with 408"
)

// lateDropAfter is how long a slow save takes before its connection is lost.
const lateDropAfter = 1500 * time.Millisecond

// replies are given in turn, for each of the sendingStyles.
var replies = []reply{answered, droppedAtOnce, droppedLate, answeredWith408}

// sendingStyles are the ways in which the site's page sends an invoice: as a form, or from a script.
var sendingStyles = []string{"form", "fetch"}

//go:embed site.html
var sitePageSource string

var sitePages = template.Must(template.New("").Parse(sitePageSource))

// An invoice is what an employee asks the site to store.
type invoice struct {
	reference string
	customer  string
	amount    string
}

// A storedInvoice is one record of the site.
type storedInvoice struct {
	invoice
	number string
	style  string
	reply  reply
}

// site is a small business app for one employee, which stores every invoice that it receives and
// then often loses the answer. Like most real apps, it does not recognize a repeated request.
//
// A browser sends a request again by itself when a connection that it had used before is closed, or
// answers 408. The site keeps its connections open, so the page's own is there to be used again.
type site struct {
	*httptest.Server
	account  string
	findings *findings

	mu     sync.Mutex
	stored []storedInvoice
	// turns counts the different invoices that have come in each sending style.
	turns map[string]int
}

// A connection is one of the browser's, with the number of requests that it has carried.
type connection struct {
	net.Conn
	requests atomic.Int64
}

type connectionKey struct{}

// startSite serves HTTP/2 over TLS, with a certificate that nobody trusts, or else plain HTTP/1.1.
func startSite(account string, http2 bool, f *findings) *site {
	s := &site{account: account, findings: f, turns: map[string]int{}}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, &connection{Conn: conn})
	}
	if !http2 {
		s.Start()
		return s
	}
	s.EnableHTTP2 = true
	s.StartTLS()
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn := r.Context().Value(connectionKey{}).(*connection)
	reused := conn.requests.Add(1) > 1
	switch r.Method + " " + r.URL.Path {
	case "GET /whoami":
		_ = sitePages.ExecuteTemplate(w, "whoami", s.account)
	case "GET /invoices/new":
		_ = sitePages.ExecuteTemplate(w, "new", r.URL.Query().Get("style"))
	case "POST /invoices":
		if reused {
			s.findings.count("invoices that came on a reused connection", 1)
		}
		s.save(w, r, conn)
	default:
		http.NotFound(w, r)
	}
}

func (s *site) save(w http.ResponseWriter, r *http.Request, conn net.Conn) {
	const maxBody = 1 << 16
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "The form did not arrive whole.", http.StatusBadRequest)
		return
	}
	sent := invoice{reference: r.Form.Get("reference"), customer: r.Form.Get("customer"), amount: r.Form.Get("amount")}
	stored := s.store(sent, r.Form.Get("style"))
	s.findings.count(caseName(r.Proto, stored.style, stored.reply), 1)
	switch stored.reply {
	case answered:
		_ = sitePages.ExecuteTemplate(w, "saved", stored.number)
	case answeredWith408:
		w.WriteHeader(http.StatusRequestTimeout)
	case droppedLate:
		time.Sleep(lateDropAfter)
		_ = conn.Close()
	case droppedAtOnce:
		_ = conn.Close()
	}
}

// store adds a record, and chooses the reply. A repeat is always answered, which is the worst case:
// the browser then shows a success, and nothing on the page tells of the first record.
func (s *site) store(sent invoice, style string) storedInvoice {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := storedInvoice{invoice: sent, number: strconv.Itoa(len(s.stored) + 1), style: style, reply: answered}
	repeat := slices.ContainsFunc(s.stored, func(earlier storedInvoice) bool { return earlier.reference == sent.reference })
	if !repeat {
		stored.reply = replies[s.turns[style]%len(replies)]
		s.turns[style]++
	}
	s.stored = append(s.stored, stored)
	return stored
}

// leastTriedStyle returns the sending style with the fewest invoices, and whether even that one has met every reply.
func (s *site) leastTriedStyle() (style string, metEveryReply bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	style = slices.MinFunc(sendingStyles, func(a, b string) int { return s.turns[a] - s.turns[b] })
	return style, s.turns[style] >= len(replies)
}

func (s *site) records() []storedInvoice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.stored)
}

// caseName is the line of the report that counts these invoices.
func caseName(protocol, style string, r reply) string {
	return fmt.Sprintf("invoices stored: %s, %s, %s", protocol, style, r)
}
