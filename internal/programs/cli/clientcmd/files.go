package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

func (a *app) fileCommand() *cobra.Command {
	return command.Group("file", "Upload files for tasks",
		command.New("upload FILE", "Upload a file, and print the id that a parameter of type file takes", func(ctx context.Context, args []string) error {
			file, err := a.upload(ctx, args[0])
			if err != nil {
				return err
			}
			return a.Show(file, func() {
				a.Say("%s", file.ID)
				a.Note("It is erased at %s, unless a task has taken it.", when(file.ExpiresAt))
			})
		}))
}

func (a *app) upload(ctx context.Context, path string) (*api.UploadedFile, error) {
	file, err := os.Open(path) //nolint:gosec // The user names their own file.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, api.MaxStoredFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > api.MaxStoredFileBytes {
		return nil, api.TooLarge.Errorf("%s is above the limit of %d MiB", path, api.MaxStoredFileBytes>>20)
	}
	op := api.UploadFile
	if a.asChannel() {
		op = api.UploadChannelFile
	}
	return call(ctx, a, op, api.NewFile{Name: filepath.Base(path), Body: content})
}

// uploadParams uploads each NAME=PATH, and gives the parameter of that name the file's id.
func (a *app) uploadParams(ctx context.Context, pairs []string, params map[string]string) error {
	for _, pair := range pairs {
		name, path, found := strings.Cut(pair, "=")
		if !found {
			return command.Usagef("--file takes NAME=PATH, where NAME is the route's parameter")
		}
		file, err := a.upload(ctx, path)
		if err != nil {
			return err
		}
		params[name] = file.ID.String()
	}
	return nil
}

func (a *app) taskFile() *cobra.Command {
	return a.onTask("file TASK NAME FILE", "Save one of a task's files, named by its as, name or id; FILE - prints it",
		func(ctx context.Context, task *api.Task, args []string) error {
			named := slices.DeleteFunc(slices.Concat(task.Files, task.Uploads), func(file api.TaskFile) bool {
				return !slices.Contains([]string{file.As, file.Name, file.ID.String()}, args[1])
			})
			if len(named) == 0 {
				return api.NotFound.Errorf("task %d has no file %q; `ambit task show` lists them", task.Number, args[1])
			}
			if slices.ContainsFunc(named, func(file api.TaskFile) bool { return file.ID != named[0].ID }) {
				return command.Usagef("task %d has %d files called %q; name one by its id", task.Number, len(named), args[1])
			}
			return save(ctx, a, api.GetTaskFile, api.TaskFileRef{ID: task.ID, FileID: named[0].ID}, args[2])
		})
}

func (a *app) taskTable() *cobra.Command {
	return a.onTask("table TASK NAME FILE", "Save a table that a task has read, as XLSX if FILE ends so and else as CSV; FILE - prints it",
		func(ctx context.Context, task *api.Task, args []string) error {
			return save(ctx, a, api.ExportTaskTable, api.TaskTableRef{ID: task.ID, Table: args[1], Format: formatOf(args[2])}, args[2])
		})
}

func formatOf(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		return "xlsx"
	}
	return "csv"
}

// save writes the file only once all of it has arrived, so that a failure leaves an older one as it was.
func save[In any](ctx context.Context, a *app, op api.Op[In, api.File], in In, path string) error {
	if path == "-" {
		return download(ctx, a, op, in, a.Out)
	}
	file, err := call(ctx, a, op, in)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file did not arrive whole, so nothing was saved")
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, file.Body, 0o600)
}

// describeFiles returns the labels and values that list a task's files and tables.
func describeFiles(task *api.Task) (pairs []string) {
	describe := func(file api.TaskFile) string {
		return fmt.Sprintf("%q, %d bytes, id %s", file.Name, file.Size, file.ID)
	}
	for _, file := range task.Uploads {
		pairs = append(pairs, strings.TrimSpace("Upload "+file.As), describe(file))
	}
	for _, file := range task.Files {
		pairs = append(pairs, strings.TrimSpace("File "+file.As), describe(file))
	}
	for _, name := range slices.Sorted(maps.Keys(task.Tables)) {
		pairs = append(pairs, "Table "+name, fmt.Sprintf("%d rows. `ambit task table %d %s FILE.xlsx` saves them.", len(task.Tables[name]), task.Number, name))
	}
	return pairs
}
