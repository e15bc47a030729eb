package servercmd

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/platform/version"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	return build{Version: version.Current(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
}

func (b build) String() string { return fmt.Sprintf("ambit %s (%s, %s)", b.Version, b.Go, b.Platform) }

func (a *app) versionCommand() *cobra.Command {
	return command.New("version", "Show the version", func(context.Context, []string) error {
		return a.Show(thisBuild(), func() { a.Say("%s", thisBuild()) })
	})
}
