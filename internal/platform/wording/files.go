package wording

import (
	"maps"
	"slices"

	"github.com/ambitworks/ambit/api"
)

// WithFileNames returns a task for people to read: its values and steps name each file, where the API gives its id.
func WithFileNames(task api.Task) api.Task {
	if len(task.Uploads) == 0 {
		return task
	}
	names := fileNames{}
	for _, file := range task.Uploads {
		names[file.ID.String()] = file.Name
	}
	task.Params = names.inValues(task.Params)
	task.Steps = names.inSteps(task.Steps)
	task.Lists = maps.Clone(task.Lists)
	for list, items := range task.Lists {
		task.Lists[list] = slices.Clone(items)
		for i, item := range items {
			task.Lists[list][i] = names.inValues(item)
		}
	}
	return task
}

// fileNames holds names by id.
type fileNames map[string]string

func (names fileNames) inValues(values map[string]string) map[string]string {
	values = maps.Clone(values)
	for key, value := range values {
		if name, isFile := names[value]; isFile {
			values[key] = name
		}
	}
	return values
}

func (names fileNames) inSteps(steps []api.Step) []api.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		if name, isFile := names[step.File]; isFile {
			step.File = name
		}
		step.Items = slices.Clone(step.Items)
		for at, item := range step.Items {
			step.Items[at] = names.inValues(item)
		}
		step.Steps = names.inSteps(step.Steps)
		step.Then = names.inSteps(step.Then)
		step.Else = names.inSteps(step.Else)
	}
	return steps
}
