// Command recognise times solves of job shops that are written as MILPs, beside SCIP and HiGHS.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/recognise"
)

var (
	parts = flag.String("parts", "forms,large,side,overhead", "the parts to run")
	forms = flag.String("forms", "pulp:manne,pyomo:manne,pulp:two-binaries,pyomo:liao,pyomo:disjunctions,pulp:indicators,"+
		"pulp:decimal,pyomo:setups,pulp:flexible,pyomo:flexible-by-machine,pyomo:tardiness", "forms: each a tool and a form of write.py")
	baselines = flag.String("baselines", "all", "names as the tables print them, or all")
	count     = flag.Int("count", 5, "the instances of each kind")
	seed      = flag.Int("seed", 9001, "that of the first instance")
	limit     = flag.Duration("limit", time.Minute, "each solve's time limit")
	byCPU     = flag.Bool("cpu", false, "compare processor time, for a busy machine")
	program   = flag.String("solvercore", "bin/solvercore", "the program")
)

const targetRatio = 20

const (
	cutsOff     = "set separating emphasis off"
	pseudocosts = "set branching pscost priority 99999"
)

type baseline struct {
	name  string
	solve bench.Solver
}

var peers = []baseline{
	{"default", bench.SCIP()},
	{"cuts off", bench.SCIP(cutsOff)},
	{"cuts off and pseudocosts", bench.SCIP(cutsOff, pseudocosts)},
	{"no LP", bench.SCIP("set emphasis cpsolver")},
	{"HiGHS", bench.HiGHS},
}

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "shops-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	known := map[string]func(context.Context, string) error{"forms": everyForm, "large": large, "side": sideRows, "overhead": overhead}
	for name := range strings.SplitSeq(*parts, ",") {
		if known[name] == nil {
			return fmt.Errorf("there is no part %q", name)
		}
		if err := known[name](ctx, folder); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// write returns the files of one form's instances.
func write(ctx context.Context, folder, form string, size int) (paths []string, err error) {
	written := strings.Replace(form, ":indicators", ":manne", 1)
	for i := range *count {
		side, number := strconv.Itoa(size), strconv.Itoa(*seed+i)
		cmd, err := bench.Peer(ctx, "python", "python", "hack/bench/recognise/write.py", folder, side, side, number, written)
		if err != nil {
			return nil, err
		}
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("write.py: %w", err)
		}
		path := filepath.Join(folder, fmt.Sprintf("%s-%sx%s-%s.lp", strings.Replace(written, ":", "-", 1), side, side, number))
		if written != form {
			if path, err = withIndicators(path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// withIndicators rewrites a model's big-M rows as indicators, which neither tool can write.
func withIndicators(path string) (string, error) {
	m, err := milp.ReadFile(path)
	if err != nil {
		return "", err
	}
	rewritten := &milp.Model{Columns: m.Columns}
	for i, row := range m.Rows {
		terms := m.AppendTerms(nil, i)
		if k := slices.IndexFunc(terms, func(t milp.Term) bool { return m.Columns[t.Column].Binary() }); k >= 0 {
			indicator := milp.Indicator{Row: i, Column: terms[k].Column}
			if terms[k].Value < 0 { // the rows are all >=
				indicator.When, row.Lower = 1, row.Lower-terms[k].Value
			}
			rewritten.Indicators, terms = append(rewritten.Indicators, indicator), slices.Delete(terms, k, k+1)
		}
		rewritten.AddRow(row.Name, row.Lower, row.Upper, terms...)
	}
	return path + ".mps", bench.WriteMPS(path+".mps", rewritten)
}

// timing is one solver's solves of some files.
type timing struct {
	solves   []bench.Solve
	finished int
	// seconds is the geometric mean, in which an unfinished solve counts as far as it got.
	seconds float64
}

func measure(ctx context.Context, solve bench.Solver, paths []string) (t timing, err error) {
	var seconds []float64
	for _, path := range paths {
		s, err := solve(ctx, bench.Task{Path: path, Limit: *limit})
		if err != nil {
			return t, err
		}
		if s.Finished {
			t.finished++
		}
		spent := s.Wall
		if *byCPU {
			spent = s.CPU
		}
		t.solves, seconds = append(t.solves, s), append(seconds, spent.Seconds())
	}
	t.seconds = bench.GeometricMean(seconds)
	return t, nil
}

func (t timing) proved() string { return fmt.Sprintf("%d of %d", t.finished, len(t.solves)) }

// agrees fails if either side's bound passes the other's solution.
func (t timing) agrees(other timing) error {
	for i, a := range t.solves {
		b := other.solves[i]
		passes := func(bound, objective float64) bool { return !math.IsInf(bound, 0) && bound > objective*(1+1e-5)+1e-5 }
		if passes(a.Bound, b.Objective) || passes(b.Bound, a.Objective) {
			return fmt.Errorf("instance %d has the answers %+v and %+v", i, a.Progress, b.Progress)
		}
	}
	return nil
}

// compare prints a row with Espalier and the fastest baseline.
func compare(ctx context.Context, folder, form string, size int, verdict func(ours, theirs timing) string) error {
	paths, err := write(ctx, folder, form, size)
	if err != nil {
		return err
	}
	ours, err := measure(ctx, bench.Solvercore(*program, "--threads", "1"), paths)
	if err != nil {
		return err
	}
	best, bestName := timing{seconds: math.NaN()}, "none"
	for _, peer := range peers {
		chosen := *baselines == "all" || slices.Contains(strings.Split(*baselines, ","), peer.name)
		if !chosen || peer.name == "HiGHS" && strings.HasSuffix(form, ":indicators") {
			continue
		}
		theirs, err := measure(ctx, peer.solve, paths)
		if err == nil {
			err = ours.agrees(theirs)
		}
		if err != nil {
			return fmt.Errorf("%s, %s: %w", form, peer.name, err)
		}
		if best.solves == nil || theirs.finished > best.finished || theirs.finished == best.finished && theirs.seconds < best.seconds {
			best, bestName = theirs, peer.name
		}
	}
	bench.Row(form, ours.seconds, ours.proved(), bestName, best.seconds, best.proved(), best.seconds/ours.seconds, verdict(ours, best))
	return nil
}

func everyForm(ctx context.Context, folder string) error {
	bench.Header("10x10", "Seconds", "Proved", "Fastest baseline", "Its seconds", "Proved", "Ratio", fmt.Sprintf("Target, %dx", targetRatio))
	verdict := func(ours, theirs timing) string {
		return bench.Verdict(ours.finished == len(ours.solves) && theirs.seconds >= targetRatio*ours.seconds)
	}
	for form := range strings.SplitSeq(*forms, ",") {
		if err := compare(ctx, folder, form, 10, verdict); err != nil {
			return err
		}
	}
	return nil
}

func large(ctx context.Context, folder string) error {
	bench.Header("15x15", "Seconds", "Proved", "Best baseline", "Its seconds", "Proved", "Ratio", "Target, all proved")
	return compare(ctx, folder, "pulp:manne", 15, func(ours, _ timing) string { return bench.Verdict(ours.finished == len(ours.solves)) })
}

func sideRows(ctx context.Context, folder string) error {
	bench.Header("With a side row that binds", "Seconds", "With --engine scip", "Ratio", "Target, no slower")
	for _, size := range []int{7, 9} {
		paths, err := write(ctx, folder, "pulp:side-row", size)
		if err != nil {
			return err
		}
		with, err := measure(ctx, bench.Solvercore(*program, "--threads", "1"), paths)
		if err != nil {
			return err
		}
		without, err := measure(ctx, bench.Solvercore(*program, "--threads", "1", "--engine", "scip"), paths)
		if err != nil {
			return err
		}
		if err := with.agrees(without); err != nil {
			return err
		}
		bench.Row(fmt.Sprintf("%dx%d", size, size), with.seconds, without.seconds, without.seconds/with.seconds, bench.Verdict(with.seconds <= without.seconds))
	}
	return nil
}

// overhead times the search for a shop in the generated families, and in any files that follow the flags.
func overhead(context.Context, string) error {
	bench.Header("Model with no shop", "Entries", "Looking for one, ms", "Target, 5 ms")
	row := func(name string, m *milp.Model) {
		least := time.Duration(math.MaxInt64)
		for range 5 {
			began := time.Now()
			if shop := recognise.Find(m); shop != nil {
				bench.Row(name, len(m.Index), "holds "+shop.String(), "")
				return
			}
			least = min(least, time.Since(began))
		}
		bench.Row(name, len(m.Index), least.Seconds()*1000, bench.Verdict(least <= 5*time.Millisecond))
	}
	for _, family := range [][2]string{{"deliveries", "420"}, {"setcover", "600x1000"}, {"facilities", "60x60"}} {
		instance, err := generate.New(family[0], family[1], 7001, 0)
		if err != nil {
			return err
		}
		row(family[0]+" "+family[1], instance.Model)
	}
	for _, path := range flag.Args() {
		m, err := milp.ReadFile(path)
		if err != nil {
			return err
		}
		row(filepath.Base(path), m)
	}
	return nil
}
