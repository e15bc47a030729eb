package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/seal"
	"github.com/ambitworks/ambit/internal/platform/transit"
	"github.com/ambitworks/ambit/internal/programs/server"
)

// issueCertificate makes a private authority, and has it sign a certificate for 127.0.0.1.
func issueCertificate(t *testing.T, dir string) (authorityFile, certFile, keyFile string) {
	t.Helper()
	write := func(name, kind string, content []byte, err error) string {
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return filepath.Join(dir, name)
	}
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	from := time.Now().Add(-time.Hour)
	until := time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority " + rand.Text()}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "server"}, NotBefore: from, NotAfter: until, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}

	content, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	authorityFile = write("authority.pem", "CERTIFICATE", content, err)
	content, err = x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), authorityKey)
	certFile = write("cert.pem", "CERTIFICATE", content, err)
	content, err = x509.MarshalPKCS8PrivateKey(key)
	return authorityFile, certFile, write("key.pem", "PRIVATE KEY", content, err)
}

func TestTLSCarriesCallsWorkersAndReplicas(t *testing.T) {
	t.Parallel()
	b := startBusy(t)
	b.Stop()
	settings := b.Config
	settings.HTTPAddr = "127.0.0.1:0"
	settings.NATSURL = ""
	settings.NATSWebSocketURL = ""
	settings.PublicURL = ""
	var authority string
	authority, settings.TLSCert, settings.TLSKey = issueCertificate(t, t.TempDir())
	for _, file := range []string{authority, settings.TLSCert, settings.TLSKey} { // as a Windows editor saves them
		content, err := os.ReadFile(file)
		must(t, errors.Join(err, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n")), 0o600)))
	}
	secured, err := server.Start(t.Context(), server.Options{Config: settings, Log: quiet, Notices: io.Discard})
	must(t, err)
	defer secured.Stop()
	policy, err := transit.New(false, authority)
	must(t, err)

	// The only scopes left joins over TLS.
	secured.Replicas[api.Scopes].Stop(t.Context())
	replica := server.Options{Config: secured.Config, Services: []api.Service{api.Scopes}, Log: quiet}
	replica.Config.HTTPAddr = "127.0.0.1:0"
	if _, err := server.Start(t.Context(), replica); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("a replica that does not know the authority: %v", err)
	}
	replica.Config.CAFile = authority
	joined, err := server.Start(t.Context(), replica)
	must(t, err)
	defer joined.Stop()
	ambittest.Call(t, &client.Client{URL: secured.URL, Token: b.ida.Client.Token, HTTP: policy.HTTP()}, api.GetTodo, api.TodoID{ID: b.todo})
	stranger, _, _ := issueCertificate(t, t.TempDir())
	misled, err := transit.New(false, stranger)
	must(t, err)
	_, err = client.Call(t.Context(), &client.Client{URL: secured.URL, Token: b.ida.Client.Token, HTTP: misled.HTTP()}, api.GetMe, api.Empty{})
	if err == nil || !strings.Contains(err.Error(), "unknown authority") {
		t.Errorf("a client with the wrong authority: %v", err)
	}

	for _, address := range []string{secured.Config.NATSURL, strings.Replace(secured.URL, "https", "wss", 1)} {
		conn, err := nats.Connect(address, nats.Token(b.worker.Token), policy.NATS(address), nats.Timeout(ambittest.Patience))
		must(t, err)
		if _, err := conn.TLSConnectionState(); err != nil {
			t.Errorf("%s: %v", address, err)
		}
		conn.Close()
		_, err = nats.Connect(address, nats.Token(b.worker.Token), misled.NATS(address), nats.Timeout(ambittest.Patience))
		if err == nil || !strings.Contains(err.Error(), "unknown authority") {
			t.Errorf("%s with the wrong authority: %v", address, err)
		}
	}
	if status, _ := get(t, strings.Replace(secured.URL, "https", "http", 1)+"/readyz", nil); status != 400 {
		t.Errorf("plain HTTP got %d", status)
	}
}

// Each refusal comes before any connection is made, and no name here resolves.
func TestNothingIsServedOrSentInTheClear(t *testing.T) {
	t.Parallel()
	for setting, tweak := range map[string]func(*config.Config){
		"AMBIT_HTTP_ADDR":          func(c *config.Config) { c.HTTPAddr = "0.0.0.0:0" },
		"AMBIT_NATS_ADDR":          func(c *config.Config) { c.NATSAddr = ":0" },
		"AMBIT_NATS_URL":           func(c *config.Config) { c.NATSURL = "nats://nats.invalid" },
		"AMBIT_NATS_WEBSOCKET_URL": func(c *config.Config) { c.NATSWebSocketURL = "ws://nats.invalid" },
		"AMBIT_DATABASE_URL":       func(c *config.Config) { c.DatabaseURL = "postgres://ambit@database.invalid/ambit?sslmode=prefer" },
	} {
		settings := config.Config{HTTPAddr: "127.0.0.1:0", NATSAddr: "127.0.0.1:0", DataDir: t.TempDir(), EncryptionKeys: seal.NewKey()}
		tweak(&settings)
		_, err := server.Start(t.Context(), server.Options{Config: settings, Log: quiet})
		if err == nil || !strings.HasPrefix(err.Error(), setting) || !strings.Contains(err.Error(), "AMBIT_TRUSTED_NETWORK") {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
