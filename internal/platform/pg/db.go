// Package pg is how a service reaches its PostgreSQL schema: under a role that
// owns nothing, with every statement bound to the rows that it may see.
package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/coalesce"
)

const (
	generalConnections = 8
	batchConnections   = 4
	reserveConnections = 2
	// connectTimeout is long because a busy server is slow to sign a connection in, and a retry would only add to its load.
	connectTimeout = 15 * time.Second
	dialTimeout    = 2 * time.Second
)

// DB is a service's pools of connections.
type DB struct {
	// general plans each statement for its arguments, so that optional filters use their indexes.
	general *pgxpool.Pool
	// batches serves coalesced batches, so that they never queue behind a slow query. It plans each
	// statement once and only with indexes, so that a plan made for an empty table suits a full one.
	batches *pgxpool.Pool
	// reserve serves withdrawals while every general connection is taken.
	reserve *pgxpool.Pool
}

// Schema is the name of a service's schema.
func Schema(service api.Service) string { return strings.ReplaceAll(string(service), "-", "_") }

// Open connects a service to its schema, which must have been migrated.
// Every connection switches to the service's role, even if url signs in as the schema's owner:
// the owner's row-level security policy allows every row.
func Open(ctx context.Context, url string, service api.Service, organization string) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	role, err := servingRole(ctx, config.ConnConfig, Schema(service))
	if err != nil {
		return nil, err
	}
	config.ConnConfig.RuntimeParams["application_name"] = "ambit " + string(service)
	common := map[string]string{
		"role": role, "search_path": Schema(service), "ambit.organization": organization, "timezone": "UTC", "jit": "off",
		// A replica that freezes or is cut off must not keep its locks.
		"idle_in_transaction_session_timeout": "15s", "statement_timeout": "60s",
	}
	config.MaxConnIdleTime = 5 * time.Minute
	config.AfterConnect = registerUUID

	db := &DB{}
	customPlans := map[string]string{"plan_cache_mode": "force_custom_plan"}
	if db.general, err = newPool(ctx, config, generalConnections, common, customPlans); err != nil {
		return nil, err
	}
	db.batches, err = newPool(ctx, config, batchConnections, common, map[string]string{
		"plan_cache_mode": "force_generic_plan", "lock_timeout": "100ms",
		"enable_seqscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off", "enable_material": "off", "enable_memoize": "off",
	})
	if err != nil {
		db.general.Close()
		return nil, err
	}
	if db.reserve, err = newPool(ctx, config, reserveConnections, common, customPlans); err != nil {
		db.general.Close()
		db.batches.Close()
		return nil, err
	}
	return db, nil
}

func newPool(ctx context.Context, base *pgxpool.Config, size int32, common, own map[string]string) (*pgxpool.Pool, error) {
	config := base.Copy()
	config.MaxConns = size
	settings := maps.Clone(common)
	maps.Copy(settings, own)
	config.ConnConfig.AfterConnect = setAfterConnect(settings)
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The library's own message may quote the password.
		return nil, errors.New("the database URL cannot be read, or names a certificate file that cannot; its form is postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	config.ConnConfig.DialFunc = newDialer(cmp.Or(config.ConnConfig.ConnectTimeout, dialTimeout)).DialContext
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	return config, nil
}

// Close waits for running statements and closes the connections.
func (db *DB) Close() {
	db.general.Close()
	db.batches.Close()
	db.reserve.Close()
}

// Ping checks that the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.explain(db.general.Ping(ctx)) }

func (db *DB) pool(ctx context.Context) *pgxpool.Pool {
	if coalesce.InBatch(ctx) {
		return db.batches
	}
	if ctx.Value(reserveKey{}) != nil && db.general.Stat().AcquiredConns() >= generalConnections {
		return db.reserve
	}
	return db.general
}

type reserveKey struct{}

// WithReserve lets the statements under ctx use connections that nothing else can, so that no flood of queries delays them.
func WithReserve(ctx context.Context) context.Context {
	return context.WithValue(ctx, reserveKey{}, true)
}

// reset closes every connection that is not in use, and the others once they are given back.
func (db *DB) reset() {
	db.general.Reset()
	db.batches.Reset()
	db.reserve.Reset()
}

func servingRole(ctx context.Context, config *pgx.ConnConfig, schema string) (string, error) {
	conn, err := connectChecked(ctx, config)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var role string
	err = conn.QueryRow(ctx, `select pg_get_userbyid(nspowner) || '_' || nspname from pg_namespace where nspname = $1`, schema).Scan(&role)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("the database has no schema %s: run `ambit migrate` as the database's owner", schema)
	}
	return role, err
}
