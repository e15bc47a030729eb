// Package transit keeps tokens from crossing a network in the clear.
package transit

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
)

// Policy says which connections may carry secrets. The zero Policy demands TLS
// for all but loopback, and trusts the system's authorities.
type Policy struct {
	trusted bool
	roots   *x509.CertPool
}

// New returns the policy for a network that is trusted or not. caFile, if given, adds authorities.
func New(trusted bool, caFile string) (Policy, error) {
	policy := Policy{trusted: trusted}
	if caFile == "" {
		return policy, nil
	}
	authorities, err := readPEM(caFile)
	if err == nil {
		policy.roots, err = x509.SystemCertPool()
	}
	if err != nil {
		return policy, fmt.Errorf("AMBIT_CA_FILE: %w", err)
	}
	if !policy.roots.AppendCertsFromPEM(authorities) {
		return policy, fmt.Errorf("AMBIT_CA_FILE: %s holds no certificate in PEM form, which begins -----BEGIN CERTIFICATE-----", caFile)
	}
	return policy, nil
}

// LoadCertificate reads a server's certificate and its key.
func LoadCertificate(certificateFile, keyFile string) (tls.Certificate, error) {
	certificate, certificateErr := readPEM(certificateFile)
	key, keyErr := readPEM(keyFile)
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

func readPEM(file string) ([]byte, error) {
	content, err := os.ReadFile(file) //nolint:gosec // The operator's own file.
	return bytes.TrimPrefix(content, []byte("\ufeff")), err
}

// LocalURL is a listener's address for a client on this machine.
func LocalURL(scheme string, listener *net.TCPAddr) string {
	host := listener.IP.String()
	if listener.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(listener.Port))
}

// FromEnv returns the policy of a client or a worker.
func FromEnv() (Policy, error) {
	text := strings.TrimSpace(os.Getenv("AMBIT_TRUSTED_NETWORK"))
	trusted, err := strconv.ParseBool(text)
	if text != "" && err != nil {
		return Policy{}, errors.New("AMBIT_TRUSTED_NETWORK must be true or false")
	}
	return New(trusted, strings.TrimSpace(os.Getenv("AMBIT_CA_FILE")))
}

// Check refuses an address, or any in a comma-separated list, that is neither encrypted nor on this machine.
func (p Policy) Check(addresses string) error {
	for address := range strings.SplitSeq(addresses, ",") {
		address = strings.TrimSpace(address)
		if !strings.Contains(address, "://") {
			address = "nats://" + address // As the NATS client reads it.
		}
		parsed, err := url.Parse(address)
		if err != nil {
			return errors.New("an address must look like SCHEME://HOST:PORT")
		}
		if parsed.Scheme == "https" || parsed.Scheme == "tls" || parsed.Scheme == "wss" {
			continue
		}
		secure := map[string]string{"http": "https", "ws": "wss"}[parsed.Scheme]
		if secure == "" {
			secure = "tls"
		}
		if err := p.AllowClear(parsed.Hostname(), "use "+secure+"://"); err != nil {
			return err
		}
	}
	return nil
}

// AllowClear refuses unencrypted traffic on a host unless that is loopback or the network is trusted.
// remedy says how to turn encryption on.
func (p Policy) AllowClear(host, remedy string) error {
	address, _ := netip.ParseAddr(host)
	if p.trusted || address.IsLoopback() || strings.EqualFold(host, "localhost") {
		return nil
	}
	return fmt.Errorf("secrets would cross the network in the clear at %s: %s, or set AMBIT_TRUSTED_NETWORK=true if nobody else can listen there", host, remedy)
}

// TLS returns a client's TLS settings.
func (p Policy) TLS() *tls.Config { return &tls.Config{RootCAs: p.roots, MinVersion: tls.VersionTLS12} }

// HTTP returns a client that follows no redirect into the clear.
func (p Policy) HTTP() *http.Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: p.TLS(), ForceAttemptHTTP2: true}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		const maxRedirects = 10
		if len(earlier) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return p.Check(next.URL.Scheme + "://" + next.URL.Host)
	}}
}

// NATS returns the option that checks a connection's addresses, and keeps the client
// from using other servers that a cluster advertises, which have not been checked.
func (p Policy) NATS(addresses string) nats.Option {
	return func(options *nats.Options) error {
		options.IgnoreDiscoveredServers = true
		// The client takes any TLS settings as a demand for TLS.
		if lower := strings.ToLower(addresses); strings.Contains(lower, "tls://") || strings.Contains(lower, "wss://") {
			options.Secure = true
			options.TLSConfig = p.TLS()
		}
		return p.Check(addresses)
	}
}
