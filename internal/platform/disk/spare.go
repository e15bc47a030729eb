package disk

import (
	"errors"
	"os"

	"github.com/ambitworks/ambit/api"
)

const largestSpare = 64 << 20

// Spare is a file that only takes up room. If something else fills the disk, deleting it lets PostgreSQL start and commit.
type Spare struct{ Path string }

// Tend deletes the file when the disk is all but full, and makes it when there is room to spare.
func (s Spare) Tend(disk api.Disk) {
	size := min(largestSpare, disk.FloorBytes/2)
	switch {
	case disk.FreeBytes < size:
		_ = os.Remove(s.Path)
	case disk.FreeBytes > 2*disk.FloorBytes:
		if info, err := os.Stat(s.Path); (err != nil || info.Size() < size) && s.write(size) != nil {
			_ = os.Remove(s.Path)
		}
	}
}

// write writes every byte, since a file that was only given a length takes no room.
func (s Spare) write(size int64) error {
	file, err := os.OpenFile(s.Path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	zeros := make([]byte, 1<<20)
	for written := int64(0); written < size && err == nil; written += int64(len(zeros)) {
		_, err = file.Write(zeros)
	}
	return errors.Join(err, file.Close())
}
