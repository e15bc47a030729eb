package clientcmd

import (
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// ifSet returns a flag's value if it was given and nil if not, as a PATCH needs.
func ifSet[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

// completeFlag offers a flag's values to the shell.
func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// nameList is a flag that takes names separated by commas or spaces, and may be repeated.
type nameList []string

func (l *nameList) String() string { return strings.Join(*l, ",") }
func (l *nameList) Type() string   { return "names" }

func (l *nameList) Set(text string) error {
	*l = append(*l, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
	return nil
}

func namesFlag(cmd *cobra.Command, target *[]string, flag, usage string, known ...string) {
	cmd.Flags().Var((*nameList)(target), flag, usage)
	completeFlag(cmd, flag, known...)
}

// wholeSeconds rounds up, because the server reads 0 as "use the default".
func wholeSeconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
