package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

// column holds one solver's results, by instance.
type column []record

// comparison is a part's results. There is a column of CP-SAT's for each of its worker counts.
type comparison struct {
	instances []shoptest.Published
	ours      column
	peers     []column
	// provedInFull marks what we proved with all the time, after a tenth was too little for a proof that CP-SAT has.
	provedInFull []bool
}

// target is a row of the summary.
type target struct {
	what, goal, measured string
	met                  bool
}

type part struct {
	name      string
	load      func() ([]shoptest.Published, error)
	judge     func(comparison) []target
	peers     string // CP-SAT's settings, as -workers gives them
	tenth     bool   // we get a tenth of the time
	toOptimum bool   // we stop at the published optimum
}

const makespanPeers = "1nolp,2nolp,2,8"

var parts = []part{
	{name: "proof", load: proofSet, judge: timeToProof, peers: makespanPeers},
	{name: "random", load: randomSet, judge: timeToProof, peers: makespanPeers},
	{name: "classic", load: func() ([]shoptest.Published, error) { return public(shoptest.Classic) }, judge: countAndDistance, peers: makespanPeers},
	{name: "flexible", load: func() ([]shoptest.Published, error) { return public(shoptest.Flexible) }, judge: flexibleProofs, peers: makespanPeers},
	{name: "scale", load: scaleSet, judge: scale},
	rulePart("tardiness", shoptest.Rules{Tardiness: true}, 3, "weighted-tardiness", "tardiness-flow-shop"),
	rulePart("setups", shoptest.Rules{Setups: true}, 3, "setup-fattahi", "setup-flow-shop"),
	rulePart("calendars", shoptest.Rules{Calendars: true}, 6, "printing-shop"),
	rulePart("assemblies", shoptest.Rules{Assemblies: true}, 6, "assembly"),
	rulePart("operators", shoptest.Rules{Operators: true}, 3, "operators", "workers"),
	rulePart("combined", shoptest.Rules{Tardiness: true, Setups: true, Calendars: true, Assemblies: true, Operators: true}, 0),
	{name: "optima", load: closedTardinessSet, judge: optima, toOptimum: true},
	{name: "plant", load: plantSet, judge: plant},
}

func public(load func(string) ([]shoptest.Published, error)) ([]shoptest.Published, error) {
	data := os.Getenv(fixture.DataEnv)
	if data == "" {
		return nil, errNoData
	}
	return load(data)
}

func proofSet() ([]shoptest.Published, error) {
	all, err := public(shoptest.Classic)
	wanted := regexp.MustCompile(`^(ft|la|orb|abz[56]|ta0|ta10)`)
	return slices.DeleteFunc(all, func(p shoptest.Published) bool { return !wanted.MatchString(p.Name) }), err
}

// freshSeed is used for nothing else, so the engine was not tuned on its shops.
const freshSeed = 271828

func generated(perSize int, sizes ...string) (all []shoptest.Published, err error) {
	for _, size := range sizes {
		for index := range perSize {
			instance, err := generate.New("jobshop", size, freshSeed, index)
			if err != nil {
				return nil, err
			}
			all = append(all, shoptest.Published{Name: instance.Name, Shop: instance.Shop})
		}
	}
	return all, nil
}

func randomSet() ([]shoptest.Published, error) {
	return generated(4, "10x10", "11x11", "12x12", "13x13", "14x14", "15x15")
}

// scaleSet includes a 100x20 shop whose jobs all pass one half of the machines before the other. A plain one is
// proved before the engine has taken much memory.
func scaleSet() ([]shoptest.Published, error) {
	plain, err := generated(2, "100x20")
	if err != nil {
		return nil, err
	}
	plain[1].Name += "-two-stage"
	for _, job := range plain[1].Shop.Jobs {
		slices.SortStableFunc(job.Operations, func(a, b jobshop.Operation) int { return a.Choices[0].Machine/10 - b.Choices[0].Machine/10 })
	}
	huge, err := generated(1, "1000x100")
	return append(plain, huge...), err
}

func (c column) proofs() int {
	return len(slices.DeleteFunc(slices.Clone(c), func(r record) bool { return !r.Proved }))
}

func (c column) label() string {
	label := fmt.Sprintf("CP-SAT %s, %d workers", c[0].Version, c[0].Threads)
	if c[0].NoLP {
		label += ", no LP"
	}
	if c[0].PyJobShop {
		label += ", through PyJobShop"
	}
	return label
}

// timeToProof charges the limit for a proof that was not reached.
func (r record) timeToProof() float64 {
	if r.Proved {
		return min(r.Seconds, r.Limit)
	}
	return r.Limit
}

// speedUp is the geometric mean of the peer's time over ours, on the instances that count.
func (c comparison) speedUp(peer column, counts func(ours, theirs record) bool) (float64, int) {
	var ratios []float64
	for i, ours := range c.ours {
		if counts(ours, peer[i]) {
			ratios = append(ratios, peer[i].timeToProof()/ours.timeToProof())
		}
	}
	return bench.GeometricMean(ratios), len(ratios)
}

func always(_, _ record) bool { return true }

// bestPeer returns the worker count with the least score.
func (c comparison) bestPeer(score func(column) float64) column {
	return slices.MinFunc(c.peers, func(a, b column) int { return cmp.Compare(score(a), score(b)) })
}

func timeToProof(c comparison) []target {
	if len(c.peers) == 0 {
		return nil
	}
	peer := c.bestPeer(func(p column) float64 { ratio, _ := c.speedUp(p, always); return ratio })
	ratio, _ := c.speedUp(peer, always)
	measured := fmt.Sprintf("%.3gx %s; proofs %d against %d", ratio, peer.label(), c.ours.proofs(), peer.proofs())
	if hard, count := c.speedUp(peer, func(_, theirs record) bool { return theirs.timeToProof() > 1 }); count > 0 {
		measured += fmt.Sprintf("; %.3gx on the %d that take it over a second", hard, count)
	}
	return []target{{"speed to proof", "3x", measured, ratio >= 3}}
}

func countAndDistance(c comparison) []target {
	count := target{"proved", "113 of 162 in 60 s each", fmt.Sprint(c.ours.proofs()), c.ours.proofs() >= 113 && c.ours[0].Limit <= 60}
	if len(c.peers) == 0 {
		return []target{count}
	}
	prover := c.bestPeer(func(p column) float64 { return -float64(p.proofs()) })
	count.measured += fmt.Sprintf("; %d by %s", prover.proofs(), prover.label())
	rest := len(c.ours) - c.ours.proofs()
	if rest == 0 {
		return []target{count}
	}
	distance := func(results column) float64 {
		total := 0.0
		for i, r := range results {
			if best := c.instances[i].Upper; !c.ours[i].Proved && !r.Found {
				return math.Inf(1)
			} else if !c.ours[i].Proved {
				total += 100 * float64(r.Objective-best) / float64(best)
			}
		}
		return total / float64(rest)
	}
	peer := c.bestPeer(distance)
	measured := fmt.Sprintf("%.2f%% against %.2f%% by %s, on %d", distance(c.ours), distance(peer), peer.label(), rest)
	return []target{count, {"distance to the best known, on the rest", "half CP-SAT's", measured, distance(c.ours) <= distance(peer)/2}}
}

func flexibleProofs(c comparison) []target {
	if len(c.peers) == 0 {
		return nil
	}
	prover := c.bestPeer(func(p column) float64 { return -float64(p.proofs()) })
	itProves := func(_, theirs record) bool { return theirs.Proved }
	quickest := c.bestPeer(func(p column) float64 { ratio, _ := c.speedUp(p, always); return ratio })
	ratio, count := c.speedUp(quickest, itProves)
	return []target{
		{"proved", "as many as CP-SAT", fmt.Sprintf("%d; %d by %s", c.ours.proofs(), prover.proofs(), prover.label()), c.ours.proofs() >= prover.proofs()},
		{"speed to proof", "over 1x", fmt.Sprintf("%.3gx %s, on the %d that it proves", ratio, quickest.label(), count), ratio > 1},
	}
}

func scale(c comparison) (targets []target) {
	const grace = 0.5 // seconds, for checking the schedule once the limit is reached
	for i, r := range c.ours {
		if len(c.instances[i].Shop.Jobs) == 100 {
			targets = append(targets, target{r.Instance, "under 1,024 MiB", fmt.Sprintf("%d MiB", r.PeakMiB), r.PeakMiB < 1024})
			continue
		}
		measured := fmt.Sprintf("%d to %d in %.1f s and %d MiB", r.Bound, r.Objective, r.Seconds, r.PeakMiB)
		targets = append(targets, target{r.Instance, "a schedule and a bound in time", measured, r.Found && r.Bound > 0 && r.Seconds <= r.Limit+grace})
	}
	return targets
}
