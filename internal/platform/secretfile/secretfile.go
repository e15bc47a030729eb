// Package secretfile writes files that hold secrets: whole or not at all, and for this user alone.
package secretfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write stores one line, and makes the folder if it must.
func Write(path, secret string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Fill(path, func(file io.Writer) error {
		_, err := io.WriteString(file, secret+"\n")
		return err
	})
}

// Fill stores what write produces. If that fails, path is as it was and nothing is left beside it.
func Fill(path string, write func(io.Writer) error) error {
	return FillFile(path, func(draft *os.File) error { return write(draft) })
}

// FillFile is Fill for a writer that reads its draft back before that takes path's place.
func FillFile(path string, write func(draft *os.File) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	draft, err := os.CreateTemp(folder.Name(), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	writeErr := write(draft)
	syncErr := draft.Sync()
	closeErr := draft.Close()
	if err := errors.Join(writeErr, syncErr, closeErr); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	// Without this sync, a power cut could lose a new key but keep the data that it encrypted.
	// The error is ignored because Windows cannot sync a folder.
	_ = folder.Sync()
	return nil
}
