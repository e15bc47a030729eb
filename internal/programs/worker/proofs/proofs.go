// Package proofs is a worker's memory of its writes: the proofs that Ambit gave with the last one of each task and of each employee.
package proofs

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

const (
	// lifetime is far longer than a confirmed task may wait, since a copy's failed tasks can still be resumed.
	lifetime      = 90 * 24 * time.Hour
	pruneInterval = 24 * time.Hour
	// maxProofBytes is far above any real proof, and keeps a damaged file from making a request too large.
	maxProofBytes = 1 << 10
)

// DefaultDir is in the user's cache folder, or empty if there is none. Ambit's data folder would
// not do: a server on the same machine keeps its database there, and both would be put back together.
func DefaultDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "ambit", "writes")
}

// Folder holds a file under the id of each task and of each employee. It is for one goroutine at a time.
type Folder struct {
	dir      string
	log      *slog.Logger
	prunedAt time.Time
}

// Open returns the memory that is kept in dir. With an empty dir, nothing is remembered.
func Open(dir string, log *slog.Logger) *Folder { return &Folder{dir: dir, log: log} }

func (f *Folder) filesOf(task *api.Task) []string {
	if f.dir == "" {
		return nil
	}
	return []string{filepath.Join(f.dir, task.ID.String()), filepath.Join(f.dir, task.AssigneeID.String())}
}

// Recall returns the last proofs of the task and of its employee, as far as there are any.
func (f *Folder) Recall(task *api.Task) (proofs [][]byte) {
	for _, file := range f.filesOf(task) {
		if proof, _ := os.ReadFile(filepath.Clean(file)); len(proof) > 0 && len(proof) <= maxProofBytes {
			proofs = append(proofs, proof)
		}
	}
	return proofs
}

// Keep replaces those proofs. A failure does not stop the write, which Ambit has recorded.
// For the same reason the files are not synced, which would slow every write.
func (f *Folder) Keep(task *api.Task, proof []byte) {
	if f.dir == "" || len(proof) == 0 {
		return
	}
	err := os.MkdirAll(f.dir, 0o700)
	for _, file := range f.filesOf(task) {
		err = errors.Join(err, os.WriteFile(file, proof, 0o600))
	}
	if err != nil {
		f.log.Warn("could not remember a write", "error", err)
	}
	if time.Since(f.prunedAt) > pruneInterval {
		f.prunedAt = time.Now()
		go f.prune()
	}
}

func (f *Folder) prune() {
	files, _ := os.ReadDir(f.dir)
	for _, file := range files {
		info, err := file.Info()
		if err == nil && uuid.Validate(file.Name()) == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(f.dir, file.Name()))
		}
	}
}
