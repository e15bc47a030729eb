package deployment

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

const rowsPerStatement = 20_000

// Copies describes many copies of a row that Ambit wrote.
type Copies struct {
	// Table has its schema. Of is a condition on t that finds the row.
	Table, Of string
	Count     int
	// The copies' times are spread over Span, up to Until. Equal times and counts give equal ids.
	Span  time.Duration
	Until time.Time
	// Set gives columns an expression of the original, t, and of the copy's c.id, c.at and number c.n.
	Set map[string]string
	// Sealed maps columns to the field that they are sealed under. Each copy's are sealed anew, for its id.
	Sealed map[string]string
}

// Clone inserts the copies, as the database's owner.
func (d *Deployment) Clone(ctx context.Context, all ...Copies) error {
	for _, copies := range all {
		if err := d.clone(ctx, copies); err != nil {
			return fmt.Errorf("fill %s: %w", copies.Table, err)
		}
	}
	return nil
}

func (d *Deployment) clone(ctx context.Context, copies Copies) error {
	var original uuid.UUID
	if err := d.DB.QueryRow(ctx, fmt.Sprintf(`select id from %s t where %s limit 1`, copies.Table, copies.Of)).Scan(&original); err != nil {
		return err
	}
	secrets, err := d.unseal(ctx, copies, original)
	if err != nil {
		return err
	}
	statement, err := d.cloningStatement(ctx, copies, secrets)
	step := copies.Span / time.Duration(copies.Count)
	start := cmp.Or(copies.Until, time.Now()).Add(-copies.Span)
	for first := 0; first < copies.Count && err == nil; first += rowsPerStatement {
		var ids [][16]byte
		var times []time.Time
		var numbers []int
		for n := first; n < min(first+rowsPerStatement, copies.Count); n++ {
			at := start.Add(time.Duration(n) * step)
			ids = append(ids, idAt(at, n))
			times = append(times, at)
			numbers = append(numbers, n)
		}
		arguments := []any{original, ids, times, numbers}
		for _, secret := range secrets {
			arguments = append(arguments, secret.sealedFor(ids))
		}
		_, err = d.DB.Exec(ctx, statement, arguments...)
	}
	return err
}

func (d *Deployment) cloningStatement(ctx context.Context, copies Copies, secrets []secret) (string, error) {
	rows, _ := d.DB.Query(ctx, `select attname::text from pg_attribute
		where attrelid = $1::regclass and attnum > 0 and not attisdropped and attidentity = '' and attgenerated = ''`, copies.Table)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	own := map[string]string{"id": "c.id", "created_at": "c.at"}
	arrays := "$2::uuid[], $3::timestamptz[], $4::int[]"
	names := "id, at, n"
	for i, secret := range secrets {
		arrays = fmt.Sprintf("%s, $%d::bytea[]", arrays, i+5)
		names = names + ", " + secret.column
		own[secret.column] = "c." + secret.column
	}
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = cmp.Or(copies.Set[column], own[column], "t."+column)
	}
	return fmt.Sprintf(`with t as materialized (select * from %s where id = $1) insert into %[1]s (%s) select %s from t, unnest(%s) c (%s)`,
		copies.Table, strings.Join(columns, ", "), strings.Join(values, ", "), arrays, names), err
}

// idAt is a version 7 UUID, which like Ambit's own begins with its time.
func idAt(at time.Time, n int) (id [16]byte) {
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16|0x7000)
	binary.BigEndian.PutUint64(id[8:], 1<<63|uint64(n)) //nolint:gosec // A count.
	return id
}

type secret struct {
	vault         *seal.Vault
	column, field string
	plain         []byte
}

func (s secret) sealedFor(ids [][16]byte) [][]byte {
	sealed := make([][]byte, len(ids))
	for i, id := range ids {
		sealed[i] = s.vault.Seal(id, s.field, s.plain)
	}
	return sealed
}

func (d *Deployment) unseal(ctx context.Context, copies Copies, original uuid.UUID) (secrets []secret, err error) {
	if len(copies.Sealed) == 0 {
		return nil, nil
	}
	schema, _, _ := strings.Cut(copies.Table, ".")
	db, err := pg.Open(ctx, d.databaseURL, api.Service(strings.ReplaceAll(schema, "_", "-")), organization)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	ring, err := seal.ParseRing(d.key)
	if err != nil {
		return nil, err
	}
	vault, err := seal.Open(ctx, db, ring)
	if err != nil {
		return nil, err
	}
	for column, field := range copies.Sealed {
		var sealed []byte
		if err := d.DB.QueryRow(ctx, fmt.Sprintf(`select %s from %s where id = $1`, column, copies.Table), original).Scan(&sealed); err != nil {
			return nil, err
		}
		plain, err := vault.Open(original, field, sealed)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, secret{vault, column, field, plain})
	}
	return secrets, nil
}
