package workercmd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/programs/browser"
)

// trialStore is the playbook.Store of a trial. Its files are the ones that --param names, and it saves no download.
type trialStore struct {
	// paths holds the files' paths by the ids that stand for them.
	paths map[string]string

	Files  []api.TaskFile       `json:"files,omitempty"`
	Tables map[string]api.Table `json:"tables,omitempty"`
}

// newTrialStore replaces the path that is given for each file parameter with an id.
func newTrialStore(declared []api.Param, given map[string]string) *trialStore {
	s := &trialStore{paths: map[string]string{}, Tables: map[string]api.Table{}}
	for _, param := range declared {
		if path := given[param.Name]; param.Type == api.ParamFile && path != "" {
			id := api.NewID().String()
			s.paths[id] = path
			given[param.Name] = id
		}
	}
	return s
}

func (s *trialStore) Fetch(id string) (*browser.File, error) {
	content, err := os.ReadFile(s.paths[id])
	return &browser.File{Name: filepath.Base(s.paths[id]), Bytes: content}, err
}

func (s *trialStore) KeepFile(_ int, as string, file browser.File) error {
	s.Files = append(s.Files, api.TaskFile{As: as, Name: file.Name, Size: int64(len(file.Bytes))})
	return nil
}

func (s *trialStore) KeepTable(as string, table api.Table) { s.Tables[as] = table }

// describe returns labels and values for what the trial has fetched.
func (s *trialStore) describe() (pairs []string) {
	for _, file := range s.Files {
		pairs = append(pairs, "File "+file.As, fmt.Sprintf("%q, %d bytes, not saved", file.Name, file.Size))
	}
	for as, table := range s.Tables {
		pairs = append(pairs, "Table "+as, fmt.Sprintf("%d rows of %q", len(table.Rows), table.Columns))
	}
	return pairs
}
