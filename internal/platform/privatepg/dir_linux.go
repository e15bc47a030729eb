package privatepg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// clusterDir is the cluster's folder, reached through an open descriptor. That lets
// an unprivileged PostgreSQL use a folder under root's home, whose parents it may
// not enter, and keeps the socket's path short however deep the folder is.
type clusterDir struct {
	folder *os.File
	// runAs is the user to run PostgreSQL as if this process is root, since PostgreSQL refuses to run as root. Otherwise it is nil.
	runAs *syscall.Credential
}

func openClusterDir(path string) (*clusterDir, error) {
	folder, err := os.Open(path) //nolint:gosec // The operator's data folder.
	if err != nil {
		return nil, err
	}
	d := &clusterDir{folder: folder}
	if os.Geteuid() == 0 {
		if d.runAs, err = unprivilegedUser(); err == nil {
			err = folder.Chown(int(d.runAs.Uid), int(d.runAs.Gid))
		}
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return d, nil
}

func unprivilegedUser() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
			gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
		}
	}
	return nil, errors.New("PostgreSQL does not run as root, and there is no user named postgres to run it as: add one, or run Ambit as an ordinary user")
}

// forClient is the folder's path for this process and its children.
func (d *clusterDir) forClient() string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), d.folder.Fd())
}

// forServer is the folder's path for a command that has been prepared.
func (*clusterDir) forServer() string { return "/proc/self/fd/3" }

// prepare keeps the command out of the terminal's Ctrl-C, and has it shut down if this process dies.
func (d *clusterDir) prepare(command *exec.Cmd) {
	command.Dir = "/"
	command.ExtraFiles = []*os.File{d.folder}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: d.runAs, Setpgid: true, Pdeathsig: syscall.SIGINT}
}

func (d *clusterDir) close() { _ = d.folder.Close() }
