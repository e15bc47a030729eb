// Package version says which build of Ambit is running.
package version

import "runtime/debug"

// release is set by the linker: see the Makefile and scripts/dist.
var release string

// Current returns the release's name. A binary from `go install` has its module's version instead.
func Current() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}
