//go:build real

package realapps

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// proxy stands in front of an app, as a company's web server would. It keeps the browser's
// connections open between requests, lists those requests, and can lose the answer to a write.
type proxy struct {
	origin  string
	app     *httputil.ReverseProxy
	isWrite func(request *http.Request, body []byte) bool

	mu       sync.Mutex
	requests []string
	// nextAnswer, if set, replaces the app's answer to the next write.
	nextAnswer func(http.ResponseWriter)
}

func startProxy(t *testing.T, appAddress string, isWrite func(*http.Request, []byte) bool) *proxy {
	p := &proxy{isWrite: isWrite}
	p.app = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: appAddress})
	// Go resends only on a connection that it reused, so a second record is never the proxy's doing.
	p.app.Transport = &http.Transport{DisableKeepAlives: true}
	p.app.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.origin = server.URL
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	var answer func(http.ResponseWriter)
	p.mu.Lock()
	p.requests = append(p.requests, r.Method+" "+r.URL.Path)
	if p.isWrite(r, body) {
		answer = p.nextAnswer
		p.nextAnswer = nil
	}
	p.mu.Unlock()

	if answer == nil {
		p.app.ServeHTTP(w, r)
		return
	}
	// The app has stored the record by the time that it has answered.
	p.app.ServeHTTP(httptest.NewRecorder(), r)
	answer(w)
}

// replaceNextAnswer lets the app store the next write, and gives the browser this answer to it.
// A write that is sent again goes through untouched, and so makes a second record.
func (p *proxy) replaceNextAnswer(answer func(http.ResponseWriter)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.nextAnswer = answer
}

func dropConnection(http.ResponseWriter) {
	panic(http.ErrAbortHandler)
}

func answerTimeout(w http.ResponseWriter) {
	w.WriteHeader(http.StatusRequestTimeout)
}

// seen returns the method and path of every request so far.
func (p *proxy) seen() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}
