// Package config reads the server's settings from the environment.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"
)

// maxStreamReplicas is JetStream's limit.
const maxStreamReplicas = 5

// maxMiB is a hundred terabytes. More is probably a number of bytes.
const maxMiB = 100_000_000

// Config is the server's settings. Each is named in full, so that envconfig
// never falls back to a bare name such as USER.
type Config struct {
	HTTPAddr       string   `envconfig:"AMBIT_HTTP_ADDR" default:"127.0.0.1:8080" desc:"Where to serve HTTP. A service other than the gateway serves only /healthz and /readyz there."`
	PublicURL      string   `envconfig:"AMBIT_PUBLIC_URL" desc:"The gateway's address as people and webhook senders reach it. The default is the HTTP address."`
	TrustedProxies []Subnet `envconfig:"AMBIT_TRUSTED_PROXIES" desc:"Addresses or subnets of reverse proxies whose X-Forwarded-For names the client."`
	DataDir        string   `envconfig:"AMBIT_DATA_DIR" desc:"Holds the private PostgreSQL, the audit stream and the generated key. The default is ambit in the user's data folder."`
	MetricsAddr    string   `envconfig:"AMBIT_METRICS_ADDR" desc:"Where to serve /metrics, /healthz and /readyz, over plain HTTP and to anyone. Unset, metrics are not served."`

	TLSCert        string `envconfig:"AMBIT_TLS_CERT" desc:"A PEM certificate chain. With it, HTTP and the embedded NATS take only TLS."`
	TLSKey         string `envconfig:"AMBIT_TLS_KEY" desc:"That certificate's PEM private key."`
	CAFile         string `envconfig:"AMBIT_CA_FILE" desc:"PEM authorities to trust beside the system's. Clients and workers read it too."`
	TrustedNetwork bool   `envconfig:"AMBIT_TRUSTED_NETWORK" default:"false" desc:"Allows unencrypted traffic beyond loopback. Clients and workers read it too."`

	DatabaseURL    string `envconfig:"AMBIT_DATABASE_URL" desc:"An external PostgreSQL 15 or later. Unset, Ambit runs a private one."`
	PostgresBinDir string `envconfig:"AMBIT_POSTGRES_BIN" desc:"The folder of initdb and postgres, if the private PostgreSQL's are not found."`
	EncryptionKeys string `envconfig:"AMBIT_ENCRYPTION_KEYS" desc:"Comma-separated 32-byte keys in base64, the newest first. Generated into the data folder, but required with an external database."`
	Organization   string `envconfig:"AMBIT_ORGANIZATION_ID" default:"default" desc:"The id that every row carries. It cannot change later."`

	DatabaseDisk string `envconfig:"AMBIT_DATABASE_DISK" desc:"Any folder on the file system that holds an external PostgreSQL's data, to watch its free space. The private one's is always watched."`
	DiskFloorMiB int64  `envconfig:"AMBIT_DISK_FLOOR_MIB" desc:"With less than this free, new work is refused. The default is a tenth of the disk, from 128 to 1024."`
	TodoQuotaMiB int64  `envconfig:"AMBIT_TODO_QUOTA_MIB" desc:"How much payload may wait in one owner's queues. The default is 2048."`
	CardQuotaMiB int64  `envconfig:"AMBIT_CARD_QUOTA_MIB" desc:"How much one employee's cards of the last 24 hours may take. The default is 256."`

	NATSAddr          string `envconfig:"AMBIT_NATS_ADDR" default:"127.0.0.1:14222" desc:"Where the embedded NATS listens for workers."`
	NATSURL           string `envconfig:"AMBIT_NATS_URL" desc:"External NATS servers, comma-separated. Unset, NATS is embedded."`
	NATSSecret        string `envconfig:"AMBIT_NATS_SECRET" desc:"The secret from which every service's NATS password is derived."`
	NATSPassword      string `envconfig:"AMBIT_NATS_PASSWORD" desc:"One service's NATS password, for a process that should not hold the secret."`
	NATSWebSocketURL  string `envconfig:"AMBIT_NATS_WEBSOCKET_URL" desc:"The external NATS's WebSocket listeners, comma-separated, to which the gateway passes /nats."`
	NATSAuditPassword string `envconfig:"AMBIT_NATS_AUDIT_PASSWORD" desc:"When set, NATS user audit can read the audit stream with it, and do nothing else."`
	AuditReplicas     int    `envconfig:"AMBIT_AUDIT_REPLICAS" default:"1" desc:"How many NATS servers hold the audit stream when it is created."`

	AdminUsername string `envconfig:"AMBIT_ADMIN_USERNAME" default:"admin" desc:"The first administrator. Used only while no account exists."`
	AdminPassword string `envconfig:"AMBIT_ADMIN_PASSWORD" desc:"That administrator's password. Unset, one is generated and shown once."`

	RequestTimeout   time.Duration `envconfig:"AMBIT_REQUEST_TIMEOUT" default:"5s" desc:"How long a call waits for a service before it answers 503."`
	WorkerStaleAfter time.Duration `envconfig:"AMBIT_WORKER_STALE_AFTER" default:"45s" desc:"How long a worker may be silent before another can take over. Workers beat four times as often."`

	TaskGrantsEnabled bool   `envconfig:"BROWSER_TASK_GRANTS_ENABLED" default:"true" desc:"Off, the website list and grant routes are 404, no grant is offered and none is spent."`
	TaskGrantScopes   string `envconfig:"BROWSER_TASK_GRANT_SCOPES" desc:"Comma-separated entries that start one person's website list, once."`
	TaskGrantOwner    string `envconfig:"BROWSER_TASK_GRANT_OWNER" desc:"That person's username."`

	LogLevel slog.Level `envconfig:"AMBIT_LOG_LEVEL" default:"info" desc:"debug, info, warn or error."`
}

// Subnet is an IP address or a CIDR range.
type Subnet struct{ netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Subnet) UnmarshalText(text []byte) (err error) {
	trimmed := strings.TrimSpace(string(text))
	if address, err := netip.ParseAddr(trimmed); err == nil {
		s.Prefix = netip.PrefixFrom(address, address.BitLen())
		return nil
	}
	s.Prefix, err = netip.ParsePrefix(trimmed)
	return err
}

// Load reads the environment. A setting that is empty counts as unset.
func Load() (Config, error) {
	var config Config
	for field := range reflect.TypeFor[Config]().Fields() {
		name := field.Tag.Get("envconfig")
		// A file of settings that was saved on Windows ends each value with a carriage return.
		if value := strings.TrimSuffix(os.Getenv(name), "\r"); strings.TrimSpace(value) == "" {
			_ = os.Unsetenv(name)
		} else {
			_ = os.Setenv(name, value)
		}
	}
	if err := envconfig.Process("", &config); err != nil {
		// The library's own message quotes the value.
		if bad, ok := errors.AsType[*envconfig.ParseError](err); ok {
			return config, fmt.Errorf("%s must be %s", bad.KeyName, expected(bad.TypeName))
		}
		return config, err
	}
	config.PublicURL = strings.TrimRight(strings.TrimSpace(config.PublicURL), "/")
	return config, config.check()
}

func expected(typeName string) string {
	return map[string]string{
		"time.Duration": "a duration with its unit, such as 45s", "bool": "true or false", "int": "a whole number", "int64": "a whole number",
		"slog.Level": "debug, info, warn or error", "[]config.Subnet": "comma-separated IP addresses or subnets, such as 10.0.0.0/8",
	}[typeName]
}

func (c Config) check() error {
	switch {
	case c.PublicURL != "" && !isOrigin(c.PublicURL):
		return errors.New("AMBIT_PUBLIC_URL must be an address with no path, such as https://ambit.example.com")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("AMBIT_TLS_CERT and AMBIT_TLS_KEY go together: set both or neither")
	case c.RequestTimeout <= 0 || c.WorkerStaleAfter <= 0:
		return errors.New("AMBIT_REQUEST_TIMEOUT and AMBIT_WORKER_STALE_AFTER must be above zero")
	case min(c.DiskFloorMiB, c.TodoQuotaMiB, c.CardQuotaMiB) < 0 || max(c.DiskFloorMiB, c.TodoQuotaMiB, c.CardQuotaMiB) > maxMiB:
		return fmt.Errorf("AMBIT_DISK_FLOOR_MIB, AMBIT_TODO_QUOTA_MIB and AMBIT_CARD_QUOTA_MIB must be from 1 to %d", maxMiB)
	case c.AuditReplicas < 1 || c.AuditReplicas > maxStreamReplicas:
		return fmt.Errorf("AMBIT_AUDIT_REPLICAS must be from 1 to %d", maxStreamReplicas)
	}
	return nil
}

// isOrigin reports whether the address is only a scheme and a host, so that a path can be appended.
func isOrigin(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" &&
		strings.EqualFold(address, parsed.Scheme+"://"+parsed.Host)
}
