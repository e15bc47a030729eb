package command

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
)

// paramMap is a flag that takes one of a task's parameters, and may be repeated. Unlike
// the library's map flag, it leaves the commas and quotes in a value alone.
type paramMap map[string]string

func (m paramMap) String() string { return "" }
func (m paramMap) Type() string   { return "NAME=VALUE" }

func (m paramMap) Set(text string) error {
	name, value, paired := strings.Cut(text, "=")
	if !paired {
		return errors.New("it takes NAME=VALUE")
	}
	m[name] = value
	return nil
}

// ParamsFlag adds --param, which fills the map.
func ParamsFlag(cmd *cobra.Command, into map[string]string) {
	cmd.Flags().Var(paramMap(into), "param", "a parameter; may be repeated")
}

// PairsFlag adds another flag of that kind, and returns the map that it fills.
func PairsFlag(cmd *cobra.Command, flag, usage string) map[string]string {
	pairs := paramMap{}
	cmd.Flags().Var(pairs, flag, usage+"; may be repeated")
	return pairs
}
