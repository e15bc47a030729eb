//go:build real

package realapps

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
)

// password is everyone's, in both apps and in Ambit. They listen on loopback, and only during a run.
const password = "Opening-hours-9to5"

// prepared returns the folder in which setup/NAME has run. That takes minutes, so the folder is
// kept, and made anew only when the script or the version of one of the packages changes.
func prepared(t *testing.T, name string, packages ...string) string {
	script, err := filepath.Abs(filepath.Join("setup", name))
	must(t, err)
	source, err := os.ReadFile(script)
	must(t, err)
	versions := run(t, exec.Command("dpkg-query", append([]string{"--show"}, packages...)...))
	stamp := fmt.Sprintf("%s%x\n", versions, sha256.Sum256(append(source, password...)))

	cache, err := os.UserCacheDir()
	must(t, err)
	folder := filepath.Join(cache, "ambit", "real-apps", name)
	must(t, os.MkdirAll(filepath.Dir(folder), 0o700))
	lock := flock.New(folder + ".lock")
	must(t, lock.Lock())
	defer lock.Close()

	// The stamp is written last, so a set-up that was interrupted starts again.
	stampFile := filepath.Join(folder, "stamp")
	if found, _ := os.ReadFile(stampFile); string(found) == stamp {
		return folder
	}
	t.Logf("Setting up %s in %s. Later runs reuse it.", name, folder)
	must(t, os.RemoveAll(folder))
	must(t, os.Mkdir(folder, 0o700))
	command := exec.Command(script, password)
	command.Dir = folder
	run(t, command)
	must(t, os.WriteFile(stampFile, []byte(stamp), 0o600))
	return folder
}

// freshDatabase copies a prepared database, so that every run starts from the same data.
func freshDatabase(t *testing.T, folder, name string) string {
	content, err := os.ReadFile(filepath.Join(folder, name))
	must(t, err)
	database := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(database, content, 0o600))
	return database
}
