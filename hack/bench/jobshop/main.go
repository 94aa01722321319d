// Command jobshop measures the native job-shop engine beside CP-SAT. docs/benchmarks/jobshop.md gives the method.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

var (
	partNames = flag.String("parts", "", "the parts to run (default: all)")
	sample    = flag.Int("sample", 0, "keep so many of each part's instances, evenly spaced")
	byCPU     = flag.Bool("cpu", false, "count CPU time, shared between two cores, and not the clock's; for a busy machine")
	only      = flag.String("only", "", "a regular expression that picks instances by name")
	limit     = flag.Duration("limit", time.Minute, "the time limit of each solve")
	threads   = flag.Int("threads", 2, "our threads")
	workers   = flag.String("workers", "", "CP-SAT's worker counts (default: each part's own), each perhaps followed by pyjobshop for that model and nolp for no LP; or none")
	seed      = flag.Int64("seed", 101, "the seed of both solvers")
	results   = flag.String("results", "", "a file that keeps each result, and from which a run resumes; delete it when the engine changes")
	serving   = flag.Bool("serve", false, "solve one request from standard input; the benchmark runs itself so")
)

var errNoData = errors.New("set " + fixture.DataEnv + " to the folder of public instances")

func main() {
	log.SetFlags(0)
	flag.Parse()
	do := run
	if *serving {
		do = serve
	}
	if err := do(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func run(ctx context.Context) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	var kept io.ReadWriter = &bytes.Buffer{}
	if *results != "" {
		file, err := os.OpenFile(*results, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return err
		}
		defer file.Close()
		kept = file
	}
	r, err := newRunner(kept)
	if err != nil {
		return err
	}
	var summary [][]any
	names := items(*partNames)
	if len(names) == 0 {
		for _, p := range parts {
			names = append(names, p.name)
		}
	}
	for _, name := range names {
		at := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if at < 0 {
			return fmt.Errorf("there is no part %q", name)
		}
		rows, err := runPart(ctx, r, parts[at], wanted)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		summary = append(summary, rows...)
	}
	fmt.Printf("\n%d threads on %d cores, with %s for each solve. The targets are set for two cores and a minute.\n", *threads, runtime.NumCPU(), *limit)
	if *byCPU {
		fmt.Println("Times are CPU seconds, divided by the cores that the solver can use.")
	}
	bench.Header("Part", "Instances", "Measure", "Target", "Measured", "Verdict")
	for _, row := range summary {
		bench.Row(row...)
	}
	return nil
}

// runPart prints a row for each instance, and returns the part's rows of the summary.
func runPart(ctx context.Context, r *runner, p part, wanted *regexp.Regexp) (summary [][]any, err error) {
	all, err := p.load()
	if errors.Is(err, errNoData) {
		return [][]any{{p.name, 0, "", "", err, "skipped"}}, nil
	} else if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(i shoptest.Published) bool { return !wanted.MatchString(i.Name) })
	chosen = evenlySpaced(chosen, *sample)
	if len(chosen) == 0 {
		return nil, nil
	}
	c, err := compare(ctx, r, p, chosen)
	if err != nil {
		return nil, err
	}
	for _, t := range p.judge(c) {
		summary = append(summary, []any{p.name, fmt.Sprintf("%d of %d", len(chosen), len(all)), t.what, t.goal, t.measured, bench.Verdict(t.met)})
	}
	return summary, nil
}

// peerNames lists the settings of CP-SAT's that a part is run with.
func peerNames(p part) []string {
	if *workers == "" || p.peers == "" {
		return items(p.peers)
	}
	return slices.DeleteFunc(items(*workers), func(name string) bool { return name == "none" })
}

func parsePeer(name string) (s settings, err error) {
	name, s.NoLP = strings.CutSuffix(name, "nolp")
	name, s.PyJobShop = strings.CutSuffix(name, "pyjobshop")
	if s.Threads, err = strconv.Atoi(name); err != nil {
		return s, fmt.Errorf("-workers: %w", err)
	}
	s.Seed = *seed
	return s.withLimit(limit.Seconds()), nil
}

func compare(ctx context.Context, r *runner, p part, instances []shoptest.Published) (comparison, error) {
	header := []string{"Instance", "Espalier"}
	var peers []settings
	for _, name := range peerNames(p) {
		peer, err := parsePeer(name)
		if err != nil {
			return comparison{}, err
		}
		peers, header = append(peers, peer), append(header, "CP-SAT "+name)
	}
	bench.Header(header...)
	c := comparison{instances: instances, peers: make([]column, len(peers))}
	for _, instance := range instances {
		cells, err := c.add(ctx, r, p, instance, peers)
		if err != nil {
			return c, fmt.Errorf("%s: %w", instance.Name, err)
		}
		bench.Row(cells...)
	}
	return c, nil
}

// add solves an instance with each solver, and returns its row.
func (c *comparison) add(ctx context.Context, r *runner, p part, instance shoptest.Published, peers []settings) ([]any, error) {
	full := settings{Threads: *threads, Seed: *seed}.withLimit(limit.Seconds())
	own := full
	if p.tenth {
		own = full.withLimit(full.Limit / 10)
	}
	if p.toOptimum {
		own.Goal = instance.Upper
	}
	ours, err := r.solve(ctx, instance, false, own)
	if err != nil {
		return nil, err
	}
	cells, peerProved := []any{instance.Name, ours.cell()}, false
	for k, peer := range peers {
		theirs, err := r.solve(ctx, instance, true, peer)
		if err != nil {
			return nil, fmt.Errorf("CP-SAT %+v: %w", peer, err)
		}
		c.peers[k], cells, peerProved = append(c.peers[k], theirs), append(cells, theirs.cell()), peerProved || theirs.Proved
		if ours.Found && theirs.Bound > ours.Objective || theirs.Found && theirs.Objective < ours.Bound {
			return nil, fmt.Errorf("the solvers disagree: %v", cells[1:])
		}
	}
	var inFull record
	if p.tenth && peerProved && !ours.Proved {
		inFull, err = r.solve(ctx, instance, false, full)
	}
	c.ours, c.provedInFull = append(c.ours, ours), append(c.provedInFull, inFull.Proved)
	return cells, err
}

func (r record) cell() string {
	switch {
	case r.Proved:
		return fmt.Sprintf("%d in %.3g s (CPU %.3g s)", r.Objective, r.Seconds, r.CPU)
	case !r.Found:
		return "no schedule"
	}
	return fmt.Sprintf("%d to %d", r.Bound, r.Objective)
}
