package servercmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/broker"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
	"github.com/ambitworks/ambit/internal/programs/server"
	"github.com/ambitworks/ambit/services/authz"
)

// serverCommand makes a command that runs with the server's settings rather than as a client.
func serverCommand(use, short string, run func(context.Context, config.Config, []string) error) *cobra.Command {
	return command.New(use, short, func(ctx context.Context, args []string) error {
		settings, err := config.Load()
		if err != nil {
			return err
		}
		return run(ctx, settings, args)
	})
}

func (a *app) serveCommand() *cobra.Command {
	cmd := serverCommand("serve [SERVICE]", "Run all the services, or one", func(ctx context.Context, settings config.Config, args []string) error {
		options := server.Options{Config: settings, Log: a.Logger(settings.LogLevel), Notices: a.Out}
		for _, name := range args {
			if !slices.Contains(server.AllServices, api.Service(name)) {
				return command.Usagef("the services are %s", command.Commas(server.AllServices))
			}
			options.Services = append(options.Services, api.Service(name))
		}
		server.PaceCollector()
		flushTraces, err := telemetry.ExportTraces(ctx, strings.Join(append([]string{"ambit"}, args...), "-"))
		if err != nil {
			return err
		}
		running, err := server.Start(ctx, options)
		if err != nil {
			return err
		}
		options.Log.Info("ready", "url", running.Config.PublicURL, "listening", running.Config.HTTPAddr)
		<-ctx.Done()
		options.Log.Info("stopping")
		running.Stop()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := flushTraces(ctx); err != nil {
			options.Log.Warn("the last traces were not exported", "error", err)
		}
		return nil
	})
	cmd.Long = "Run all the services in one process, with NATS embedded and a private PostgreSQL,\n" +
		"or run one of them against external servers. Settings come from the environment."
	cmd.ValidArgs = strings.Split(command.Commas(server.AllServices), ", ")
	return cmd
}

// databaseCommand makes a command that works on the database of `ambit serve`, whether or not that is running.
func (a *app) databaseCommand(use, short string, run func(context.Context, config.Config, []string) error) *cobra.Command {
	return serverCommand(use, short, func(ctx context.Context, settings config.Config, args []string) error {
		url, release, err := server.OpenDatabase(ctx, settings, a.Logger(settings.LogLevel))
		if err != nil {
			return err
		}
		defer release()
		settings.DatabaseURL = url
		return run(ctx, settings, args)
	})
}

func (a *app) migrateCommand() *cobra.Command {
	return a.databaseCommand("migrate", "Bring the database up to date, as its owner", func(ctx context.Context, settings config.Config, _ []string) error {
		if err := server.Migrate(ctx, settings.DatabaseURL, server.AllServices...); err != nil {
			return err
		}
		return a.Show(api.Empty{}, func() { a.Say("The database is up to date.") })
	})
}

func (a *app) recoverCommand() *cobra.Command {
	return a.databaseCommand("recover-admin USERNAME", "Set a lost administrator password, on the server", func(ctx context.Context, settings config.Config, args []string) error {
		db, err := pg.Open(ctx, settings.DatabaseURL, api.Authz, settings.Organization)
		if err != nil {
			return err
		}
		defer db.Close()
		password, err := a.AskNewPassword(ctx)
		if err != nil {
			return err
		}
		if err := authz.RecoverAdministrator(ctx, db, args[0], password); err != nil {
			return err
		}
		return a.Show(api.Empty{}, func() { a.Say("Set the password of %s, and ended their sign-ins and tokens.", args[0]) })
	})
}

func (a *app) natsConfigCommand() *cobra.Command {
	return serverCommand("nats-config", "Print the users and permissions that an external NATS needs", func(_ context.Context, settings config.Config, _ []string) error {
		if settings.NATSSecret == "" {
			return errNoNATSSecret
		}
		access, err := broker.AccessConfig(broker.Secret(settings.NATSSecret), settings.NATSAuditPassword)
		if err == nil {
			_, err = fmt.Fprint(a.Out, access)
		}
		return err
	})
}

func (a *app) natsPasswordCommand() *cobra.Command {
	return serverCommand("nats-password SERVICE", "Print one service's AMBIT_NATS_PASSWORD", func(_ context.Context, settings config.Config, args []string) error {
		if !slices.Contains(server.AllServices, api.Service(args[0])) {
			return command.Usagef("the services are %s", command.Commas(server.AllServices))
		}
		if settings.NATSSecret == "" {
			return errNoNATSSecret
		}
		password := broker.Secret(settings.NATSSecret).PasswordOf(api.Service(args[0]))
		return a.Show(password, func() { a.Say("%s", password) })
	})
}

var errNoNATSSecret = errors.New("set AMBIT_NATS_SECRET first; `openssl rand -base64 32` makes one")
