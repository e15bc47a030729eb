package restore

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/ambitworks/ambit/internal/platform/privatepg"
	"github.com/ambitworks/ambit/internal/platform/seal"
)

// Backup is a file that has been read from end to end, and holds every service's schema.
type Backup struct {
	file string
	// clients are the programs that read it.
	clients privatepg.Installation
	// dataKeys are the services' keys, as the operator's ring wrapped them.
	dataKeys [][]byte
}

// Check reads a whole backup. binDir is where PostgreSQL's programs are; empty searches for them.
func Check(ctx context.Context, file, binDir string) (*Backup, error) {
	if err := checkFormat(file); err != nil {
		return nil, err
	}
	installed, err := findClients(binDir)
	if err != nil {
		return nil, err
	}
	// The oldest programs that can read it write the SQL that the most servers take.
	for _, clients := range installed {
		backup := &Backup{file: file, clients: clients}
		if err = backup.read(ctx); err == nil {
			return backup, nil
		}
	}
	if strings.Contains(err.Error(), "unsupported version") {
		return nil, fmt.Errorf("%s was written by a newer pg_dump than any here: install that version's programs, or name their folder in AMBIT_POSTGRES_BIN", file)
	}
	return nil, fmt.Errorf("%s is not a whole backup of Ambit: %w", file, err)
}

func checkFormat(file string) error {
	const signature = "PGDMP"
	opened, err := os.Open(file) //nolint:gosec // The operator's own file.
	if err != nil {
		return err
	}
	defer opened.Close()
	start, err := io.ReadAll(io.LimitReader(opened, int64(len(signature))))
	switch {
	case err != nil:
		return err
	case len(start) == 0:
		return fmt.Errorf("%s is empty", file)
	case string(start) != signature:
		return fmt.Errorf("%s is not a backup as `ambit backup` writes it. If it was compressed or encrypted since, undo that first", file)
	}
	return nil
}

func (b *Backup) read(ctx context.Context) error {
	var contents, keys bytes.Buffer
	if err := b.extract(ctx, &contents, "--list"); err != nil {
		return err
	}
	for _, name := range schemaNames() {
		if !strings.Contains(contents.String(), " TABLE DATA "+name+" data_keys ") {
			return fmt.Errorf("it lacks the data of the schema %s", name)
		}
	}
	// Unpacking every row finds a file that was cut short or damaged.
	if err := b.extract(ctx, io.Discard); err != nil {
		return err
	}
	if err := b.extract(ctx, &keys, "--data-only", "--table=data_keys"); err != nil {
		return err
	}
	b.dataKeys = wrappedKeys(keys.Bytes())
	return nil
}

// extract writes the backup, or the part that the arguments choose, as SQL.
func (b *Backup) extract(ctx context.Context, out io.Writer, arguments ...string) error {
	file, err := os.Open(b.file)
	if err != nil {
		return err
	}
	defer file.Close()
	return program{clients: b.clients, name: "pg_restore", arguments: append(arguments, "--file=-"), in: file, out: out}.run(ctx)
}

// byteaField matches a bytea column in a row of COPY.
var byteaField = regexp.MustCompile(`\t\\\\x((?:[0-9a-f]{2})+)\t`)

// wrappedKeys picks the keys out of the SQL that fills the tables data_keys.
func wrappedKeys(sql []byte) (keys [][]byte) {
	for _, match := range byteaField.FindAllSubmatch(sql, -1) {
		key, _ := hex.DecodeString(string(match[1])) // The pattern admits nothing else.
		keys = append(keys, key)
	}
	return keys
}

// isBlank reports whether the database had never been served. A service makes its first key as it starts.
func (b *Backup) isBlank() bool { return len(b.dataKeys) == 0 }

// ErrWrongKeys says that a backup was taken under other encryption keys.
var ErrWrongKeys = errors.New("none of the encryption keys opens this backup: " +
	"add the key that was in use when it was taken to AMBIT_ENCRYPTION_KEYS, or to the data folder's encryption-keys")

// CheckKeys returns ErrWrongKeys unless the ring opens all that the backup holds.
func (b *Backup) CheckKeys(ring seal.Ring) error {
	for _, wrapped := range b.dataKeys {
		if !ring.Opens(wrapped) {
			return ErrWrongKeys
		}
	}
	return nil
}
