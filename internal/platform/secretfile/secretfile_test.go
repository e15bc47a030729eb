package secretfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/ambitworks/ambit/internal/platform/secretfile"
)

func TestAFailedWriteLeavesOnlyTheOldSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "key")
	if err := secretfile.Write(path, "old"); err != nil {
		t.Fatal(err)
	}
	err := secretfile.Fill(path, func(file io.Writer) error {
		_, _ = io.WriteString(file, "half of the ne")
		return io.ErrShortWrite
	})
	kept, _ := os.ReadFile(path)
	files, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, io.ErrShortWrite) || string(kept) != "old\n" || len(files) != 1 {
		t.Fatalf("got %v, with %q among %v", err, kept, files)
	}
	if info, _ := files[0].Info(); info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
}
