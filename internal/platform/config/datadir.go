package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// DataFolder returns the absolute path of the data folder, which may not exist yet.
func (c Config) DataFolder() (string, error) {
	if c.DataDir != "" {
		return filepath.Abs(c.DataDir)
	}
	return UserFolder()
}

// UserFolder returns Ambit's place in the user's data folder.
func UserFolder() (string, error) {
	base, err := os.UserConfigDir()
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		base, err = os.UserHomeDir()
		base = cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(base, ".local", "share"))
	}
	if err != nil {
		return "", fmt.Errorf("find a data folder: %w; set AMBIT_DATA_DIR", err)
	}
	return filepath.Join(base, "ambit"), nil
}
