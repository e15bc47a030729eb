//go:build unix

package devtools

import (
	"os"
	"os/exec"
	"syscall"
)

// passPipes gives the browser its pipes as descriptors 3 and 4. Its own process
// group keeps Ctrl-C from ending it before the worker has finished with it.
func passPipes(cmd *exec.Cmd, reads, writes *os.File) {
	cmd.ExtraFiles = []*os.File{reads, writes}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
