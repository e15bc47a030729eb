package route

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// fieldNames has the JSON name of each field of api.Step, or "-". It is read from
// the type, so that a new field is refused in every step until a kind lists it.
var fieldNames = func() []string {
	var names []string
	for field := range reflect.TypeFor[api.Step]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}()

// fieldsSet lists the known fields that the step gives a value. An empty list of steps is none.
func fieldsSet(s api.Step) []string {
	var names []string
	step := reflect.ValueOf(s)
	for i, name := range fieldNames {
		value := step.Field(i)
		empty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
		if name != "-" && !empty {
			names = append(names, name)
		}
	}
	return names
}

func unknownFields(s api.Step) []string { return slices.Sorted(maps.Keys(s.Unknown)) }

// baseFields are those that every worker knows, and id, which a worker may ignore.
var baseFields = []string{
	"do", "id", "url", "role", "name", "selector", "text", "option", "checked", "key", "as", "repeatable", "write", "timeout_seconds",
}

// BaseKinds lists the kinds that every worker knows, even one that does not say so.
func BaseKinds() []api.StepKind {
	return []api.StepKind{
		api.StepNavigate, api.StepClick, api.StepType, api.StepSelect, api.StepCheck, api.StepPress, api.StepExpect, api.StepRead,
	}
}

// keyModifiers counts as a field, since a worker may know keys and not those.
const keyModifiers = "key.modifiers"

// AddedFields lists the fields of a step that a worker knows only if it says so.
func AddedFields() []string {
	return slices.DeleteFunc(append(slices.Clone(fieldNames), keyModifiers), func(name string) bool {
		return name == "-" || slices.Contains(baseFields, name)
	})
}

// Needs returns what a worker must know to play the steps: their kinds, and those
// of their fields that not every worker knows. Both are sorted.
func Needs(steps []api.Step) (kinds []api.StepKind, fields []string) {
	for _, step := range Flatten(steps) {
		kinds = append(kinds, step.Do)
		if modifiers, _, _ := api.SplitKey(step.Key); len(modifiers) > 0 {
			fields = append(fields, keyModifiers)
		}
		for _, name := range slices.Concat(fieldsSet(step.Step), unknownFields(step.Step)) {
			if !slices.Contains(baseFields, name) {
				fields = append(fields, name)
			}
		}
	}
	slices.Sort(kinds)
	slices.Sort(fields)
	return slices.Compact(kinds), slices.Compact(fields)
}

// CheckKnown refuses steps of which this version would ignore any part: an
// unknown kind or field, or a field that the kind does not take. Call it before
// the first step of a task, which another version may have made. Its errors are *FieldError.
func CheckKnown(steps []api.Step) error {
	for _, step := range Flatten(steps) {
		if err := checkKnown(step.Path, step.Step); err != nil {
			return err
		}
	}
	return nil
}

func checkKnown(path string, s api.Step) error {
	k := kindOf(s)
	if k == nil {
		return fieldError(path+".do", "must be one of %s, not %.40q", kindList(), s.Do)
	}
	if len(s.Unknown) > 0 {
		return fieldError(path+"."+unknownFields(s)[0], "is not a field that this version of Ambit knows")
	}
	for _, name := range fieldsSet(s) {
		if !k.takes(name) {
			return fieldError(path+"."+name, "has no meaning in %s", k.noun())
		}
	}
	return nil
}

// refuseNulls refuses a null that would change what a step does. In a field that
// the step does not take it is harmless: some programs write every field that they know.
func refuseNulls(steps []api.Step) error {
	for _, step := range Flatten(steps) {
		k := kindOf(step.Step)
		for _, name := range step.Null {
			if k != nil && k.takes(name) {
				return fieldError(step.Path+"."+name, "is null; give it a value, or leave it out")
			}
		}
	}
	return nil
}

func kindList() string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = string(k.name)
	}
	return strings.Join(names, ", ")
}

// noun names a step of this kind in a message: "a click step", "an expect step".
func (k *kind) noun() string {
	if strings.ContainsAny(string(k.name[:1]), "aeiou") {
		return "an " + string(k.name) + " step"
	}
	return "a " + string(k.name) + " step"
}
