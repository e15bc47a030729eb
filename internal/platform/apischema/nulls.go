package apischema

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// AllowNulls lets every field that an answer can send as null be null. Those are the
// pointers without omitzero, of which huma marks only the ones to strings, numbers and times.
// refPrefix is the one that the registry was made with.
func AllowNulls(registry huma.Registry, refPrefix string) {
	for name, schema := range registry.Map() {
		described := registry.TypeFromRef(refPrefix + name)
		if described.Kind() != reflect.Struct {
			continue
		}
		for _, field := range reflect.VisibleFields(described) {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			property := schema.Properties[key]
			if property == nil || field.Type.Kind() != reflect.Pointer || strings.Contains(options, "omitzero") {
				continue
			}
			if property.Ref == "" && property.Enum == nil {
				property.Nullable = true
				continue
			}
			schema.Properties[key] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{property, {Type: "null"}}}
		}
	}
}
