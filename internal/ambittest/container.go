package ambittest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"os"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"
	"github.com/testcontainers/testcontainers-go/wait"
)

// startContainer is the last resort, for a machine that has Docker and no PostgreSQL.
// The library would publish the port on every interface, and may guess another host than loopback.
func startContainer(ctx context.Context) error {
	const port = "5432/tcp"
	loopback := netip.MustParseAddr("127.0.0.1")
	password := rand.Text()
	adminURL := func(_ string, published network.Port) string {
		return fmt.Sprintf("postgres://postgres:%s@%s:%s/postgres?sslmode=disable", password, loopback, published.Port())
	}
	server, err := postgres.Run(ctx, cmp.Or(os.Getenv("AMBIT_POSTGRES_IMAGE"), "postgres:17"),
		postgres.WithPassword(password), testcontainers.WithCmdArgs("-c", "max_connections=400"),
		testcontainers.WithHostConfigModifier(func(host *container.HostConfig) {
			host.PortBindings = network.PortMap{network.MustParsePort(port): {{HostIP: loopback}}}
		}),
		testcontainers.WithWaitStrategy(wait.ForSQL(port, "pgx", adminURL)))
	afterAllTests(func() { _ = testcontainers.TerminateContainer(server) })
	if err != nil {
		return err
	}
	published, err := server.MappedPort(ctx, port)
	if err != nil {
		return err
	}
	return adopt(ctx, adminURL("", published))
}
