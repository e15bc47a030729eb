//go:build full

package worker_test

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/programs/worker/link"
)

func TestAWorkerNeedsOnlyTheHTTPSPort(t *testing.T) {
	stack := ambittest.Start(t)
	credential := ambittest.Call(t, stack.Employee("mia").Client, api.CreateWorkerCredential, api.NewWorkerCredential{Name: "laptop"})
	gateway, _ := url.Parse(stack.URL)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(gateway))
	defer proxy.Close()
	roots := x509.NewCertPool()
	roots.AddCert(proxy.Certificate())
	trust := nats.Secure(&tls.Config{RootCAs: roots})
	quiet := slog.New(slog.DiscardHandler)

	for _, address := range []string{proxy.URL, "wss://" + proxy.Listener.Addr().String() + "/nats"} {
		server, err := link.Dial(address, credential.Token, quiet, trust)
		if err != nil {
			t.Fatal(err)
		}
		_, err = link.Call(t.Context(), server, api.WorkerHeartbeat, api.HeartbeatRequest{InstanceID: "one", ERPAccount: "mia"})
		server.Close()
		if err != nil {
			t.Fatal(err)
		}
	}
	_, err := link.Dial(proxy.URL, credential.Token+"x", quiet, trust)
	if err == nil {
		t.Fatal("a wrong token was let in")
	}
	wantText(t, err.Error(), "token was refused")
}
