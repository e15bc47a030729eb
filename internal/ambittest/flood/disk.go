package flood

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/ambitworks/ambit/internal/platform/disk"
)

// SmallDisk is a file system in memory, which can be filled without harm to the machine.
type SmallDisk struct{ Dir string }

// MountSmallDisk mounts one on dir. That takes root on Linux.
func MountSmallDisk(ctx context.Context, dir string, mebibytes int) (*SmallDisk, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	options := fmt.Sprintf("size=%dm,mode=0755", mebibytes)
	if output, err := exec.CommandContext(ctx, "mount", "-t", "tmpfs", "-o", options, "tmpfs", dir).CombinedOutput(); err != nil { //nolint:gosec // Its caller's own folder.
		return nil, fmt.Errorf("mount a small file system: %w: %s", err, output)
	}
	return &SmallDisk{dir}, nil
}

func (d *SmallDisk) filler() string { return filepath.Join(d.Dir, "filler") }

// Fill takes all but this many of the free bytes, as another program might.
func (d *SmallDisk) Fill(leave int64) error {
	file, err := os.OpenFile(d.filler(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	free, _, err := disk.Space(d.Dir)
	zeros := make([]byte, 1<<20)
	for ; err == nil && free > leave; free -= int64(len(zeros)) {
		_, err = file.Write(zeros)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

// Empty gives back what Fill took.
func (d *SmallDisk) Empty() error { return os.Remove(d.filler()) }

// Unmount removes the file system, once nothing uses it.
func (d *SmallDisk) Unmount() error {
	return exec.Command("umount", "--lazy", d.Dir).Run() //nolint:gosec // Its own mount.
}
