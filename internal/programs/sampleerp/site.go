package sampleerp

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/ambitworks/ambit/internal/programs/browser"
)

// PublicOrigin is the name under which ServeHTTPS serves. Only a browser that is
// given the Site's flags finds the ERP there.
const PublicOrigin = "https://" + publicHost

const (
	publicHost    = "erp.example.com"
	signInTimeout = 30 * time.Second
)

// Site is a handler being served on loopback.
type Site struct {
	// URL is the site's origin, as the browser knows it.
	URL string
	// BrowserFlags make one browser find and trust the site, and look up no other name.
	BrowserFlags []string

	server *http.Server
}

// ServeHTTP serves handler, usually an ERP, as plain HTTP on a free port.
func ServeHTTP(ctx context.Context, handler http.Handler) (*Site, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return serve(listener, handler, "http://"+listener.Addr().String(), resolveOnly("")), nil
}

// ServeHTTPS serves handler under PublicOrigin and the other hosts, with a certificate made for the occasion.
func ServeHTTPS(ctx context.Context, handler http.Handler, otherHosts ...string) (*Site, error) {
	hosts := append([]string{publicHost}, otherHosts...)
	certificate, pin, err := selfSigned(hosts)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	var rules strings.Builder
	for _, host := range hosts {
		fmt.Fprintf(&rules, "MAP %s:443 %s, ", host, listener.Addr())
	}
	flags := append(resolveOnly(rules.String()), "--ignore-certificate-errors-spki-list="+pin)
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13}
	return serve(tls.NewListener(listener, config), handler, PublicOrigin, flags), nil
}

func resolveOnly(rules string) []string {
	return []string{"--no-proxy-server", "--host-resolver-rules=" + rules + "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"}
}

func serve(listener net.Listener, handler http.Handler, url string, flags []string) *Site {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: time.Minute,
		// Browsers open spare connections and drop them, which is not worth a log line.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	go func() { _ = server.Serve(listener) }()
	return &Site{URL: url, BrowserFlags: flags, server: server}
}

// selfSigned returns a certificate, and the hash of its key by which Chromium is told to trust it.
func selfSigned(hosts []string) (tls.Certificate, string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, "", err
	}
	template := &x509.Certificate{DNSNames: hosts, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(sessionLife)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, "", err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	pin := sha256.Sum256(public)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, base64.StdEncoding.EncodeToString(pin[:]), err
}

// Close stops serving.
func (s *Site) Close() { _ = s.server.Close() }

// SignIn fills in the ERP's sign-in form in the browser, as its employee would.
func (s *Site) SignIn(ctx context.Context, b *browser.Browser, account string) error {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	tab, err := b.OpenTab(ctx, []string{s.URL})
	if err != nil {
		return err
	}
	defer tab.Close()
	if err := tab.Navigate(ctx, s.URL+"/login", nil); err != nil {
		return err
	}
	for _, field := range []struct{ selector, text string }{{"#account", account}, {"#password", Password}} {
		reading, err := tab.Look(ctx, browser.Query{Selector: field.selector}, "")
		if err == nil {
			err = reading.Type(ctx, field.text, nil)
		}
		if err != nil {
			return err
		}
	}
	button, err := tab.Look(ctx, browser.Query{Role: "button", Name: "Sign in"}, "")
	if err != nil {
		return err
	}
	return button.Click(ctx, nil)
}
