package main

import (
	"cmp"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/programs/cli"
)

func cliPage(p *page) {
	root := cli.Commands()
	p.line("# Commands\n\n%s Every command takes `--json`, and `ambit completion --help` sets up your shell.\n", root.Long)
	for _, command := range root.Commands() {
		p.line("## %s\n", command.Name())
		describeCommand(p, command)
	}
}

func describeCommand(p *page, command *cobra.Command) {
	command.DisableFlagsInUseLine = true
	p.line("**`%s`**: %s\n", command.UseLine(), cmp.Or(command.Long, command.Short+"."))
	if flags := command.LocalFlags().FlagUsages(); flags != "" {
		p.line("```text\n%s```\n", flags)
	}
	for _, child := range command.Commands() {
		describeCommand(p, child)
	}
}

func settingsPage(p *page) {
	p.line("# Settings\n\n`ambit serve` reads these from the environment. An empty value counts as unset. " +
		"Traces follow the standard `OTEL_*` variables.\n")
	p.table("Setting", "Default", "Meaning")
	for field := range reflect.TypeFor[config.Config]().Fields() {
		if name := field.Tag.Get("envconfig"); name != "" {
			p.row(code(name), code(field.Tag.Get("default")), field.Tag.Get("desc"))
		}
	}
}
