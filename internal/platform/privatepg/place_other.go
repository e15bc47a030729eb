//go:build !linux

package privatepg

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// place is the cluster's folder.
type place struct{ path string }

func openPlace(path string) (*place, error) {
	if os.Geteuid() == 0 {
		return nil, errors.New("PostgreSQL does not run as root: run Ambit as an ordinary user")
	}
	if runtime.GOOS == "windows" {
		return nil, errors.New("the private PostgreSQL needs Linux or macOS: set AMBIT_DATABASE_URL to a server that you run")
	}
	return &place{filepath.Clean(path)}, nil
}

func (p *place) forClient() string { return p.path }
func (p *place) forServer() string { return p.path }
func (*place) prepare(*exec.Cmd)   {}
func (*place) close()              {}
