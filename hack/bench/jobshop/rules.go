package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

// This file has the parts for the factory's rules.

// rulePart compares a tenth of the time with CP-SAT's whole. Its instances are fresh plans with some rules, and then so
// many of each public set, evenly spaced.
func rulePart(name string, rules shoptest.Rules, perSet int, sets ...string) part {
	load := func() (all []shoptest.Published, err error) {
		for i, size := range [][2]int{{15, 6}, {30, 8}, {60, 12}, {120, 16}} {
			shop := shoptest.Factory(freshSeed+uint64(i), size[0], size[1], rules)
			all = append(all, shoptest.Published{Name: fmt.Sprintf("fresh/%s/%d", name, shop.OperationCount()), Shop: shop})
		}
		for _, set := range sets {
			whole, err := publicSet(set, perSet)
			if err != nil {
				return nil, err
			}
			all = append(all, whole...)
		}
		return all, nil
	}
	return part{name: name, load: load, judge: quality, peers: "2,8,8pyjobshop", tenth: true}
}

// publicSet loads all of a set if the count is 0.
func publicSet(set string, count int) ([]shoptest.Published, error) {
	all, err := public(func(data string) ([]shoptest.Published, error) {
		return shoptest.Set(data, set, regexp.MustCompile(""))
	})
	return evenlySpaced(all, count), err
}

// evenlySpaced takes the middle of each of some equal stretches, so that nobody chooses the instances. A count of 0 takes all.
func evenlySpaced(all []shoptest.Published, count int) []shoptest.Published {
	if count == 0 || count >= len(all) {
		return all
	}
	sample := make([]shoptest.Published, count)
	for i := range sample {
		sample[i] = all[(2*i+1)*len(all)/(2*count)]
	}
	return sample
}

// advantage is by how much our objective is lower, as a part of the higher one. Having no schedule counts as 100%.
func advantage(ours, theirs record) float64 {
	switch {
	case !ours.Found && !theirs.Found:
		return 0
	case !theirs.Found:
		return 1
	case !ours.Found:
		return -1
	}
	return float64(theirs.Objective-ours.Objective) / float64(max(ours.Objective, theirs.Objective, 1))
}

// quality judges each instance against whichever of CP-SAT's settings did best on it.
func quality(c comparison) []target {
	if len(c.peers) == 0 {
		return nil
	}
	var mean float64
	var better, worse, ourProofs int
	for i, ours := range c.ours {
		least := math.Inf(1)
		for _, peer := range c.peers {
			least = min(least, advantage(ours, peer[i]))
		}
		mean += least / float64(len(c.ours))
		switch {
		case least > 0:
			better++
		case least < 0:
			worse++
		}
		if ours.Proved || c.provedInFull[i] {
			ourProofs++
		}
	}
	prover := c.bestPeer(func(p column) float64 { return -float64(p.proofs()) })
	return []target{
		{"objective in a tenth of the time", "no higher", fmt.Sprintf("%.1f%% lower; better on %d, worse on %d", 100*mean, better, worse), mean >= 0},
		{"proved at equal time", "as many as CP-SAT", fmt.Sprintf("at least %d; %d by %s", ourProofs, prover.proofs(), prover.label()), ourProofs >= prover.proofs()},
	}
}

func closedTardinessSet() ([]shoptest.Published, error) {
	all, err := publicSet("weighted-tardiness", 0)
	return slices.DeleteFunc(all, func(p shoptest.Published) bool { return p.Lower != p.Upper }), err
}

func optima(c comparison) []target {
	const allowed = 10 // seconds
	reached, slowest := 0, 0.0
	for i, r := range c.ours {
		if r.Found && r.Objective == c.instances[i].Upper && r.Seconds <= allowed {
			reached, slowest = reached+1, max(slowest, r.Seconds)
		}
	}
	return []target{{"published optima reached", "all, in 10 s each", fmt.Sprintf("%d; the slowest in %.2g s", reached, slowest), reached == len(c.ours)}}
}

func plantSet() ([]shoptest.Published, error) {
	return []shoptest.Published{{Name: "fresh/plant/10000", Shop: shoptest.Factory(freshSeed, 2000, 100, shoptest.AllRules)}}, nil
}

func plant(c comparison) []target {
	r := c.ours[0]
	improved := fmt.Sprintf("from %d to %d in %.0f s; the bound is %d", r.First, r.Objective, r.Seconds, r.Bound)
	return []target{
		{"first schedule", "within 2 s", fmt.Sprintf("%.2g s", r.FirstSeconds), r.Found && r.FirstSeconds <= 2},
		{"tardiness", "improving", improved, r.Objective < r.First},
		{"memory", "under 1,024 MiB", fmt.Sprintf("%d MiB", r.PeakMiB), r.PeakMiB < 1024},
	}
}
