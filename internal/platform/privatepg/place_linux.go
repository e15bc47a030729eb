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

// place is the cluster's folder, reached through an open descriptor. That lets
// an unprivileged PostgreSQL use a folder under root's home, which it could not
// walk to, and keeps the socket's path short however deep the folder is.
type place struct {
	folder *os.File
	// as is nil unless this process is root, as which PostgreSQL will not run.
	as *syscall.Credential
}

func openPlace(path string) (*place, error) {
	folder, err := os.Open(path) //nolint:gosec // The operator's data folder.
	if err != nil {
		return nil, err
	}
	p := &place{folder: folder}
	if os.Geteuid() == 0 {
		if p.as, err = unprivilegedUser(); err == nil {
			err = folder.Chown(int(p.as.Uid), int(p.as.Gid))
		}
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return p, nil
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
func (p *place) forClient() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), p.folder.Fd()) }

// forServer is the folder's path for a command that has been prepared.
func (*place) forServer() string { return "/proc/self/fd/3" }

// prepare keeps the command out of the terminal's Ctrl-C, and has it shut down if this process dies.
func (p *place) prepare(command *exec.Cmd) {
	command.Dir = "/"
	command.ExtraFiles = []*os.File{p.folder}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: p.as, Setpgid: true, Pdeathsig: syscall.SIGINT}
}

func (p *place) close() { _ = p.folder.Close() }
