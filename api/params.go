package api

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ParamType says how a parameter's value is read.
type ParamType string

// The types of parameter.
const (
	ParamText   ParamType = "text"
	ParamNumber ParamType = "number"
	ParamDate   ParamType = "date"
	ParamFile   ParamType = "file"
	ParamList   ParamType = "list"
)

// Param is a value that a request supplies and steps use as {{name}}.
type Param struct {
	Name        string    `json:"name" yaml:"name"`
	Type        ParamType `json:"type,omitzero" yaml:"type" enum:"text,number,date,file,list" doc:"text unless given."`
	Label       string    `json:"label,omitzero" yaml:"label" doc:"What the employee is shown in place of the name."`
	Description string    `json:"description,omitzero" yaml:"description"`
	Pattern     string    `json:"pattern,omitzero" yaml:"pattern" doc:"RE2 that the whole value must match."`
	Default     *string   `json:"default,omitzero" yaml:"default" doc:"Makes the parameter optional."`
	Fields      []Param   `json:"fields,omitzero" yaml:"fields,omitempty" doc:"list: the values that each item has."`
	Each        string    `json:"each,omitzero" yaml:"each" doc:"list: RE2 whose every match in the parameter's text is one item. Its named groups are the fields."`
}

// Item is one line of a list: its values, by the names of the list's fields.
type Item = map[string]string

// Params are the values that a request gives, by name. Text, a date and a file's id are
// plain entries. A list is put in with SetList, and an exact number with SetNumber.
type Params map[string]string

// notText starts an entry of Params that holds a JSON number or array. It is the
// separator of RFC 7464, a control character, which no text parameter may hold.
const notText = "\x1e"

// SetList gives a list parameter its items.
func (p Params) SetList(name string, items []Params) {
	// Maps of strings always encode.
	encoded, _ := json.Marshal(items, jsontext.AllowInvalidUTF8(true))
	p[name] = notText + string(encoded)
}

// SetNumber gives a number as JSON writes it, such as -1250.5, which is read the same in every locale.
func (p Params) SetNumber(name, number string) { p[name] = notText + number }

// List returns the items that were given under a name, if it holds a list.
func (p Params) List(name string) (items []Params, isList bool) {
	encoded, marked := strings.CutPrefix(p[name], notText)
	return items, marked && json.Unmarshal([]byte(encoded), &items) == nil
}

// Number returns the number that was given under a name, if it was given as one and not as text.
func (p Params) Number(name string) (number string, isNumber bool) {
	encoded, marked := strings.CutPrefix(p[name], notText)
	return encoded, marked && jsontext.Value(encoded).Kind() == '0'
}

// Text returns a value to show: a text as it is, and a number or a list as JSON.
func (p Params) Text(name string) string { return strings.TrimPrefix(p[name], notText) }

// MarshalJSONTo writes lists as arrays and exact numbers as numbers. The names are sorted, so that equal values encode alike.
func (p Params) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		err := encoder.WriteToken(jsontext.String(name))
		if err != nil {
			return err
		}
		if encoded, marked := strings.CutPrefix(p[name], notText); marked && jsontext.Value(encoded).IsValid() {
			err = encoder.WriteValue(jsontext.Value(encoded))
		} else {
			err = encoder.WriteToken(jsontext.String(p[name]))
		}
		if err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// UnmarshalJSONFrom reads an object whose values are texts, numbers or arrays of such objects.
func (p *Params) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var values map[string]paramValue
	if err := json.UnmarshalDecode(decoder, &values); err != nil || values == nil {
		return err
	}
	*p = make(Params, len(values))
	for name, value := range values {
		(*p)[name] = string(value)
	}
	return nil
}

// paramValue is one entry of Params.
type paramValue string

func (v *paramValue) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	entry := Params{}
	switch decoder.PeekKind() {
	case '[':
		var items []Params
		if err := json.UnmarshalDecode(decoder, &items); err != nil {
			return err
		}
		entry.SetList("", items)
	case '0':
		number, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		entry.SetNumber("", string(number))
	default:
		return json.UnmarshalDecode(decoder, (*string)(v))
	}
	*v = paramValue(entry[""])
	return nil
}
