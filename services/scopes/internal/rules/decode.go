package rules

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ambitworks/ambit/api"
)

// decoder reads a payload into gojq's types, keeping 64-bit integers exact.
type decoder struct {
	tokens *jsontext.Decoder
	values int
}

func decode(payload []byte) (any, error) {
	return (&decoder{tokens: jsontext.NewDecoder(bytes.NewBuffer(payload))}).value()
}

func (d *decoder) value() (any, error) {
	d.values++
	if d.values > api.MaxRuleValues {
		return nil, fmt.Errorf("the payload has more than %d keys and values", api.MaxRuleValues)
	}
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return token.String(), nil
	case '0':
		if whole, err := strconv.Atoi(token.String()); err == nil {
			return whole, nil
		}
		rounded, _ := strconv.ParseFloat(token.String(), 64) // Out of range is infinite, as in jq.
		return rounded, nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil //nolint:nilnil // This is JSON's null.
	}
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for d.tokens.PeekKind() != '}' {
		key, err := d.value()
		if err != nil {
			return nil, err
		}
		name, _ := key.(string)
		if object[name], err = d.value(); err != nil {
			return nil, err
		}
	}
	_, err := d.tokens.ReadToken()
	return object, err
}

func (d *decoder) array() (any, error) {
	array := []any{}
	for d.tokens.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := d.tokens.ReadToken()
	return array, err
}
