package deployment

import (
	"context"
	"log/slog"
	"net"
	"os"

	"github.com/ambitworks/ambit/bench/internal/process"
	"github.com/ambitworks/ambit/internal/platform/broker"
)

// NATSRole is the argument that has this program run ServeNATS.
const NATSRole = "serve-nats"

func (d *Deployment) startNATS(ctx context.Context, settings []string) error {
	access, err := process.Run(process.Command(ctx, settings, d.Binary, "nats-config"))
	if err != nil {
		return err
	}
	command := process.Command(ctx, []string{"ACCESS=" + string(access)}, "/proc/self/exe", NATSRole, d.NATS, d.Dir)
	server, err := process.Start(ctx, d.Dir, command, process.Listens(d.NATS))
	if err == nil {
		d.Processes = append(d.Processes, server)
	}
	return err
}

// ServeNATS runs the NATS server of separate services, with its stream in dir, until ctx ends.
func ServeNATS(ctx context.Context, address, dir string) error {
	listen, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	server, err := broker.Embed(listen, nil, dir, os.Getenv("ACCESS"), slog.Default())
	if err != nil {
		return err
	}
	<-ctx.Done()
	server.Stop()
	return nil
}
