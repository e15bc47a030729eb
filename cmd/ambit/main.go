// Command ambit is Ambit's server, its command-line client and its browser worker.
package main

import (
	"os"

	"github.com/ambitworks/ambit/internal/programs/cli"
)

func main() { os.Exit(cli.Main()) }
