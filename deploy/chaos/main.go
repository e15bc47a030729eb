// Chaos runs a mixed workload against a stack of its own while it injects
// faults, and then checks Ambit's promises from what the clients saw.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func main() {
	playRole()
	var p plan
	flag.Uint64Var(&p.seed, "seed", 1, "chooses the faults, their order and the clients' choices")
	flag.IntVar(&p.faults, "faults", 200, "how many faults to inject")
	flag.DurationVar(&p.within, "within", time.Hour, "inject no more faults after this long")
	flag.Func("only", "inject just these faults, in this order, as in 'kill nats-2,rolling restart'", func(names string) error {
		p.only = strings.Split(names, ",")
		return nil
	})
	flag.BoolVar(&p.browsers, "browsers", true, "also run two real workers, each with its own Chromium")
	flag.StringVar(&p.workerPath, "worker", "", "the ambit `command` that those two run, to try another build")
	flag.BoolVar(&p.smallDisk, "disk", false, "with -stack processes, also fill the database's disk; mounting one for it takes root")
	stackKind := flag.String("stack", "scaled", "scaled or single under compose, or processes without Docker")
	flag.Parse()
	p.progress = os.Stdout
	if err := launch(p, *stackKind); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func launch(p plan, stackKind string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "ambit-chaos-")
	if err != nil {
		return err
	}
	p.dir = dir
	var target stack
	switch stackKind {
	case "scaled", "single":
		target = &composeStack{dir: dir, scaled: stackKind == "scaled"}
	case "processes":
		target = &processStack{dir: dir, smallDisk: p.smallDisk}
	default:
		return fmt.Errorf("-stack is scaled, single or processes, not %q", stackKind)
	}
	result, err := run(ctx, p, target)
	if err == nil {
		result.print(os.Stdout)
		switch {
		case len(result.violations) > 0:
			err = fmt.Errorf("%d violations", len(result.violations))
		case result.slowRecoveries() > 0:
			fmt.Println("The logs are in", dir)
			return nil
		default:
			return os.RemoveAll(dir)
		}
	}
	return fmt.Errorf("%w; the logs are in %s", err, dir)
}
