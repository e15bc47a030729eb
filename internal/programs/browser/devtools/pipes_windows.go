package devtools

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// passPipes lets the browser inherit its pipes and names their handles to it.
func passPipes(cmd *exec.Cmd, reads, writes *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(reads.Fd()), syscall.Handle(writes.Fd())},
	}
	cmd.Args = slices.Insert(cmd.Args, 1, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", reads.Fd(), writes.Fd()))
}
