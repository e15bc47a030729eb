package clientcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// definitions is a kind of object that administrators write as files, one to a file.
type definitions[T any] struct {
	noun string
	// read reads and checks a file, or standard input for "-". A key that is given replaces the file's.
	read  func(file, key string) (T, error)
	keyOf func(T) string
	save  func(context.Context, T) (*T, error)
}

func applyCommand[T any](a *app, kind definitions[T]) *cobra.Command {
	var files []string
	var key string
	var dryRun bool
	short := fmt.Sprintf("Create or replace %ss from JSON or YAML files", kind.noun)
	cmd := command.New("apply [FILE...]", short, func(ctx context.Context, args []string) error {
		files = append(files, args...)
		items, err := kind.readAll(files, key)
		if err != nil {
			return err
		}
		for i, item := range items {
			verb := "Checked"
			if !dryRun {
				saved, err := kind.save(ctx, item)
				if err != nil {
					return fmt.Errorf("%s: %w", files[i], err)
				}
				items[i] = *saved
				verb = "Saved"
			}
			if !a.JSON {
				a.Say("%s %s %s.", verb, kind.noun, kind.keyOf(item))
			}
		}
		if len(files) == 1 {
			return a.Show(items[0], func() {})
		}
		return a.Show(api.List[T]{Items: items}, func() {})
	})
	cmd.Flags().StringArrayVarP(&files, "file", "f", nil, "a file, or - for standard input; may be repeated")
	cmd.Flags().StringVar(&key, "key", "", fmt.Sprintf("the %s's key, in place of the file's key or name", kind.noun))
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only check the files, with no server")
	_ = cmd.MarkFlagFilename("file", "json", "yaml", "yml")
	return cmd
}

// readAll checks every file, so that one bad file saves nothing.
func (kind definitions[T]) readAll(files []string, key string) ([]T, error) {
	if len(files) == 0 {
		return nil, command.Usagef("FILE is missing")
	}
	if key != "" && len(files) > 1 {
		return nil, command.Usagef("--key takes a single file")
	}
	var items []T
	for _, file := range files {
		item, err := kind.read(file, key)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(items, func(other T) bool { return kind.keyOf(other) == kind.keyOf(item) }) {
			return nil, fmt.Errorf("%s: an earlier file has the key %s too", file, kind.keyOf(item))
		}
		items = append(items, item)
	}
	return items, nil
}
