package e2e

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/ambitworks/ambit/api"
)

// idInput is a place in an operation's input that names an object.
type idInput struct {
	spec *api.Spec
	// name is a parameter's name, or the way to a field of the body, such as items.0.id.
	name   string
	inBody bool
}

func (in idInput) String() string { return in.spec.Name + " " + in.name }

// named returns the employee's own object for an input of that name.
func (h *holdings) named(in idInput) (id uuid.UUID, known bool) {
	id, known = map[string]uuid.UUID{
		"task_id": h.taskID, "channel_id": h.channelID, "file_id": h.fileID, "file_ids.0": h.fileID, "items.0.id": h.todoID,
	}[in.name]
	return id, known
}

// unwalkedIDs says why the walk need not fill an input. Its keys are patterns of an operation and an input.
var unwalkedIDs = map[string]string{
	"access.* *subject.id":         "accounts belong to the organization",
	"account.list ids":             "accounts belong to the organization",
	"channel.* account_id":         "accounts belong to the organization",
	"access.* *resource.id":        "routes belong to the organization",
	"account.* key":                "routes and apps belong to the organization",
	"route.save steps.*id":         "it names a step of the same route",
	"task.table table":             "it names a step of the task in the path",
	"agent.read file_id":           "it is passed on to the task's own worker, which asks with worker.read_file",
	"agent.* *ref":                 "it names an element on the page of the task in the path",
	"agent.* action_id":            "the caller makes it up, and it counts only within the task in the path",
	"browser_action.* session_id":  "each caller names its own sessions",
	"browser_action.* action_id":   "the caller makes it up, and it counts only within its session",
	"worker.* instance_id":         "the worker makes it up, and it counts only for its credential",
	"worker.authorize question.id": "the worker makes it up, and it counts only within the task",
}

func (in idInput) matches(pattern string) bool {
	matched, _ := path.Match(pattern, in.String())
	return matched
}

func (in idInput) isUnwalked() bool {
	for pattern := range unwalkedIDs {
		if in.matches(pattern) {
			return true
		}
	}
	return false
}

// idName finds the ids that are declared as text.
var idName = regexp.MustCompile(`(^|[._])(id|ref)s?(\.0)?$`)

// furtherIDs lists every id that an operation takes, except the first in its path, which holdings.owned fills in.
func furtherIDs(spec *api.Spec) []idInput {
	var found []idInput
	_, afterBrace, _ := strings.Cut(spec.Path, "{")
	first, _, _ := strings.Cut(afterBrace, "}")
	for _, parameter := range spec.Parameters() {
		holdsID := len(idsIn(spec.In.FieldByIndex(parameter.Index).Type, parameter.Name, nil)) > 0
		if parameter.Name != first && (holdsID || parameter.Place == api.InPath) {
			found = append(found, idInput{spec: spec, name: parameter.Name})
		}
	}
	for _, name := range idsIn(spec.In, "", nil) {
		found = append(found, idInput{spec: spec, name: name, inBody: true})
	}
	return found
}

// idsIn names the ids in a value's JSON, at any depth. The types that it is within end the descent into one that holds itself.
func idsIn(value reflect.Type, name string, within []reflect.Type) []string {
	switch kind := value.Kind(); {
	case value == reflect.TypeFor[uuid.UUID]():
		return []string{name}
	case slices.Contains(within, value):
		return nil
	case kind == reflect.Pointer:
		return idsIn(value.Elem(), name, within)
	case kind == reflect.Slice:
		return idsIn(value.Elem(), name+".0", within)
	case kind == reflect.Map:
		return slices.Concat(idsIn(value.Key(), name+".key", within), idsIn(value.Elem(), name+".value", within))
	case kind == reflect.Struct:
		var names []string
		for _, field := range reflect.VisibleFields(value) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous || !field.IsExported() || key == "-" {
				continue
			}
			inner := strings.TrimPrefix(name+"."+cmp.Or(key, field.Name), ".")
			if field.Tag.Get("format") == "uuid" && field.Type.Kind() == reflect.String {
				names = append(names, inner)
			} else {
				names = append(names, idsIn(field.Type, inner, append(within, value))...)
			}
		}
		return names
	case idName.MatchString(name):
		return []string{name}
	}
	return nil
}

func TestEveryIDThatAnOperationTakesIsWalkedOrExplained(t *testing.T) {
	var all []idInput
	for _, spec := range api.Catalog() {
		all = append(all, furtherIDs(spec)...)
	}
	for _, in := range all {
		if _, known := new(holdings).named(in); !known && !in.isUnwalked() {
			t.Errorf("%s: add its object to holdings.named, or say in unwalkedIDs why it needs none", in)
		}
	}
	for pattern := range unwalkedIDs {
		if !slices.ContainsFunc(all, func(in idInput) bool { return in.matches(pattern) }) {
			t.Errorf("unwalkedIDs has %q, which no operation takes", pattern)
		}
	}
}
