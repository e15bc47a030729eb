package pg

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// OldestVersion is the oldest major version of PostgreSQL that Ambit runs on.
const OldestVersion = 15

// connectChecked signs in, and refuses a server that is too old or a role that row-level security would not bind.
func connectChecked(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := connectToSession(ctx, config)
	if err != nil {
		return nil, err
	}
	var name string
	var bypassesPolicies bool
	var version int
	err = conn.QueryRow(ctx, `select rolname, rolsuper or rolbypassrls, current_setting('server_version_num')::int / 10000
		from pg_roles where rolname = session_user`).Scan(&name, &bypassesPolicies, &version)
	switch {
	case err != nil:
	case version < OldestVersion:
		err = fmt.Errorf("the database runs PostgreSQL %d, and Ambit needs %d or later", version, OldestVersion)
	case bypassesPolicies:
		err = fmt.Errorf("database role %q is a superuser or has BYPASSRLS, so row-level security would not bind it. Give Ambit a role of its own:\n"+
			"  CREATE ROLE ambit LOGIN CREATEROLE PASSWORD '...';\n  CREATE DATABASE ambit OWNER ambit;", name)
	default:
		return conn, nil
	}
	_ = conn.Close(ctx)
	return nil, err
}

// Check reports why Ambit could not serve from the database at url. It changes nothing.
func Check(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	conn, err := connectChecked(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}
