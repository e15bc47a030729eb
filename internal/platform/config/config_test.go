package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ambitworks/ambit/internal/platform/config"
)

func TestSettingsAreReadAsPeopleSaveThem(t *testing.T) {
	t.Setenv("AMBIT_REQUEST_TIMEOUT", "7s\r")
	t.Setenv("AMBIT_ADMIN_PASSWORD", " with spaces \r")
	t.Setenv("AMBIT_PUBLIC_URL", "https://ambit.example.com:8443/\r")
	t.Setenv("AMBIT_WORKER_STALE_AFTER", " ")
	got, err := config.Load()
	if err != nil || got.RequestTimeout != 7*time.Second || got.AdminPassword != " with spaces " ||
		got.PublicURL != "https://ambit.example.com:8443" || got.WorkerStaleAfter != 45*time.Second {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABadSettingIsNamedAndNotQuoted(t *testing.T) {
	for _, setting := range []string{
		"AMBIT_PUBLIC_URL=example.org", "AMBIT_PUBLIC_URL=https://example.org/ambit", "AMBIT_PUBLIC_URL=https://example.org?a=b",
		"AMBIT_PUBLIC_URL=https://example.org#top", "AMBIT_PUBLIC_URL=https://ida:secret@example.org",
		"AMBIT_AUDIT_REPLICAS=0", "AMBIT_AUDIT_REPLICAS=7", "AMBIT_TRUSTED_PROXIES=proxy.example.org", "AMBIT_REQUEST_TIMEOUT=-1s",
	} {
		t.Run(setting, func(t *testing.T) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), value) {
				t.Errorf("got %v", err)
			}
		})
	}
}
