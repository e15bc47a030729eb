//go:build unix

package disk

import "syscall"

// Space returns the free and total bytes of the file system that holds path. Free leaves out what only root may use.
func Space(path string) (free, total int64, err error) {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(path, &stat); err != nil {
		return 0, 0, err
	}
	block := int64(stat.Bsize)                                         //nolint:unconvert // Its type differs between systems.
	return int64(stat.Bavail) * block, int64(stat.Blocks) * block, nil //nolint:gosec // Far below 2^63.
}
