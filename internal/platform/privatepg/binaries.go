package privatepg

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/ambitworks/ambit/internal/platform/pg"
)

// ErrNotInstalled says that no usable PostgreSQL was found.
var ErrNotInstalled = errors.New("PostgreSQL 15 or later is not installed. Install it (`apt-get install postgresql`, " +
	"`dnf install postgresql-server` or `brew install postgresql@17`), name its folder in AMBIT_POSTGRES_BIN, " +
	"or set AMBIT_DATABASE_URL to a server that you run")

// Installation is a folder of PostgreSQL's programs.
type Installation struct {
	Dir     string
	Version int
}

var (
	// Package managers keep the server's programs off the PATH.
	usualPlaces = []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin", `C:\Program Files\PostgreSQL\*\bin`,
	}
	majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
)

// Find returns the installation of this major version, or the newest for 0. A dir that is given is the only place searched.
func Find(dir string, version int) (Installation, error) {
	var best Installation
	for _, found := range Installed(dir, "postgres") {
		if version == 0 || found.Version == version {
			best = found
		}
	}
	switch {
	case best.Dir != "":
		return best, nil
	case version != 0:
		return best, fmt.Errorf("the data folder was written by PostgreSQL %d, which is not installed: install it, or name its folder in AMBIT_POSTGRES_BIN", version)
	}
	return best, ErrNotInstalled
}

// Installed returns a folder that has the program for each major version, oldest first. A dir that is given is the only place searched.
func Installed(dir, program string) []Installation {
	dirs := []string{dir}
	if dir == "" {
		dirs = placesOf(program)
	}
	var all []Installation
	for _, dir := range dirs {
		output, _ := exec.Command(filepath.Join(dir, program), "--version").Output() //nolint:gosec,noctx // The operator's own programs.
		match := majorVersion.FindSubmatch(output)
		if match == nil {
			continue
		}
		version, _ := strconv.Atoi(string(match[1]))
		known := slices.ContainsFunc(all, func(other Installation) bool { return other.Version == version })
		if version >= pg.OldestVersion && !known {
			all = append(all, Installation{dir, version})
		}
	}
	slices.SortFunc(all, func(a, b Installation) int { return a.Version - b.Version })
	return all
}

func placesOf(program string) (dirs []string) {
	if onPath, err := exec.LookPath(program); err == nil {
		// The PATH may hold links to only some of the programs.
		onPath, _ = filepath.EvalSymlinks(onPath)
		dirs = append(dirs, filepath.Dir(onPath))
	}
	for _, pattern := range usualPlaces {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	return dirs
}
