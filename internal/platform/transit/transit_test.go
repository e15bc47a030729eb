package transit_test

import (
	"strings"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/transit"
)

func TestOnlyLoopbackOrATrustedNetworkIsUsedInTheClear(t *testing.T) {
	trusted, _ := transit.New(true, "")
	for address, allowed := range map[string]bool{
		"http://127.0.0.1:8080": true, "http://LOCALHOST": true, "nats://[::1]:4222": true, "127.0.0.2:4222": true,
		"https://ambit.example.com": true, "tls://a.example.com, tls://b.example.com": true, "WSS://ambit.example.com/nats": true,
		"http://ambit.example.com": false, "ws://ambit.example.com/nats": false, "nats.example.com:4222": false,
		"http://localhost.example.com": false, "http://127.0.0.1@example.com": false, "nats://192.0.2.1": false,
		"nats://127.0.0.1,nats://user:hunter2@b.example.com": false,
	} {
		err := transit.Policy{}.Check(address)
		if (err == nil) != allowed || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: got %v, want allowed=%v", address, err, allowed)
		}
		if err := trusted.Check(address); err != nil {
			t.Errorf("%s on a trusted network: %v", address, err)
		}
	}
}
