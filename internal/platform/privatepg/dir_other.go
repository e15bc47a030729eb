//go:build !linux

package privatepg

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// clusterDir is the cluster's folder.
type clusterDir struct{ path string }

func openClusterDir(path string) (*clusterDir, error) {
	if os.Geteuid() == 0 {
		return nil, errors.New("PostgreSQL does not run as root: run Ambit as an ordinary user")
	}
	if runtime.GOOS == "windows" {
		return nil, errors.New("the private PostgreSQL needs Linux or macOS: set AMBIT_DATABASE_URL to a server that you run")
	}
	return &clusterDir{filepath.Clean(path)}, nil
}

func (d *clusterDir) forClient() string { return d.path }
func (d *clusterDir) forServer() string { return d.path }
func (*clusterDir) prepare(*exec.Cmd)   {}
func (*clusterDir) close()              {}
