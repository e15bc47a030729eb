// Command bench measures Ambit beside the systems that people would use instead.
// It runs on Linux, by `make bench`; docs/performance.md has the method and the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ambitworks/ambit/bench/internal/baseline"
	"github.com/ambitworks/ambit/bench/internal/deployment"
)

// bench holds the flags.
type bench struct {
	binary, tools string
	rounds        int
	round, watch  time.Duration
	connections   []int
	scale         float64
	peers         bool
	separate      bool
	// builds are other ambit programs to measure.
	builds []string
}

type scenario struct {
	name string
	run  func(*bench, context.Context, *deployment.Deployment) error
}

var scenarios = []scenario{
	{"start", (*bench).start},
	{"evaluate", (*bench).evaluate},
	{"spend", (*bench).spend},
	{"queue", (*bench).queue},
	{"confirm", (*bench).confirm},
	{"heartbeats", (*bench).heartbeats},
	{"overload", (*bench).overload},
	{"fairness", (*bench).fairness},
	{"wide", (*bench).wide},
	{"growth", (*bench).growth},
}

// roles are the servers that this program also is. Each takes an address and where to store.
var roles = map[string]func(ctx context.Context, address, store string) error{
	deployment.NATSRole:       deployment.ServeNATS,
	baseline.SpendRole:        baseline.ServeSpend,
	baseline.RiverRole:        baseline.ServeRiver,
	baseline.RiverBatchedRole: baseline.ServeRiverBatched,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(os.Args) == 4 && roles[os.Args[1]] != nil {
		err = roles[os.Args[1]](ctx, os.Args[2], os.Args[3])
	} else {
		err = run(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	b, chosen, err := parseFlags()
	if err != nil {
		return err
	}
	// The load generator's own garbage should cost the systems under test as little as possible.
	debug.SetGCPercent(400)
	fmt.Printf("%d cores, shared by the servers, PostgreSQL and the load generator; %s\n", runtime.NumCPU(), runtime.Version())
	for _, s := range chosen {
		started := time.Now()
		ambit, err := deployment.Start(ctx, b.binary)
		if err != nil {
			return err
		}
		err = s.run(b, ctx, ambit)
		ambit.Stop()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintf(os.Stderr, "(%s took %s)\n", s.name, time.Since(started).Round(time.Second))
	}
	return nil
}

func parseFlags() (b *bench, chosen []scenario, err error) {
	b = &bench{}
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the `scenarios` to run")
	connections := flag.String("connections", "1,8,64", "the `numbers` of connections")
	flag.StringVar(&b.binary, "ambit", "../bin/ambit", "the `program` to measure")
	flag.StringVar(&b.tools, "tools", "../.tools", "the `folder` that the peers are installed in")
	flag.IntVar(&b.rounds, "rounds", 3, "rounds for each system and number of connections")
	flag.DurationVar(&b.round, "round", 2*time.Second, "the length of a round")
	flag.DurationVar(&b.watch, "watch", time.Minute, "how long heartbeats are watched; a lease lasts 45s, and a claim a minute")
	flag.Float64Var(&b.scale, "scale", 1, "shrinks the stores and the number of workers, for a quick check")
	flag.BoolVar(&b.peers, "peers", true, "measure the peers and baselines too")
	flag.BoolVar(&b.separate, "separate", true, "measure separate services too")
	flag.Func("beside", "another ambit `program` to measure in turn, such as an earlier build; may be repeated", func(program string) error {
		b.builds = append(b.builds, program)
		return nil
	})
	flag.Parse()

	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, nil, fmt.Errorf("-only takes some of %s", strings.Join(names, ","))
		}
		chosen = append(chosen, scenarios[i])
	}
	for text := range strings.SplitSeq(*connections, ",") {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return nil, nil, fmt.Errorf("-connections takes whole numbers above zero, not %q", text)
		}
		b.connections = append(b.connections, count)
	}
	b.tools, err = filepath.Abs(b.tools)
	return b, chosen, err
}

// scaled is a full-size count under -scale.
func (b *bench) scaled(count int) int { return max(int(float64(count)*b.scale), min(count, 100)) }

// eachWay runs measure with the single process and, if they are wanted, separate services and other builds beside it.
func (b *bench) eachWay(ctx context.Context, ambit *deployment.Deployment, measure func([]*deployment.Deployment) error) error {
	deployments := []*deployment.Deployment{ambit}
	if b.separate {
		separate, err := ambit.StartSeparate(ctx)
		if err != nil {
			return err
		}
		defer separate.Stop()
		deployments = append(deployments, separate)
	}
	for _, program := range b.builds {
		other, err := deployment.Start(ctx, program)
		if err != nil {
			return err
		}
		defer other.Stop()
		other.Name = filepath.Base(program)
		deployments = append(deployments, other)
	}
	return measure(deployments)
}
