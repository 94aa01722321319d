package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// The trust region's radius, in the unit box.
const (
	firstRadius, largestRadius = 0.3, 0.5
	// smallestRadius ends a shrinking, and the region opens again.
	smallestRadius    = 1e-4
	widening, closing = 2, 0.6
	// negligibleGain is in the warped cost, whose spread is 1.
	negligibleGain = 1e-5
	// After this many exploits in a row without a real gain, the incumbent counts as settled.
	settlingExploits = 5
)

var (
	careful = stance{cost: 0, inequality: 1, margin: 5e-5}
	hopeful = stance{cost: -2, inequality: -1}
)

// trustRegion is how far from the incumbent the models are believed.
type trustRegion struct {
	Radius float64 `json:"radius"`
	// Centre is the incumbent that the region last saw, and Step the exploit that awaits judgement.
	Centre *space.Design `json:"centre"`
	Step   *space.Design `json:"step"`
	// Fruitless counts the exploits since the last real gain.
	Fruitless int `json:"fruitless"`
}

func (t *trustRegion) settled(e *encoder) bool {
	return float64(t.Fruitless) >= settlingExploits*patience(e)
}

// patience stretches the region's schedule with many variables, where a model needs more points to learn from a miss.
func patience(e *encoder) float64 { return max(float64(len(e.relaxed))/4, 1) }

// adapt widens the region after a step to its edge that paid, and closes it after one that did not.
func (t *trustRegion) adapt(r *round) {
	var before *search.Trial
	if t.Centre != nil {
		before = r.history.Find(*t.Centre)
	}
	now := r.incumbent
	switch {
	case before == nil || before.Row != now.Row || t.Radius < smallestRadius:
		t.Radius = firstRadius
	case t.Step != nil && r.history.Find(*t.Step) != now:
		t.Radius *= math.Pow(closing, 1/patience(r.encoder))
	case now != before:
		t.Radius = max(t.Radius, min(widening*floats.Distance(r.position(now.Design), r.position(before.Design), math.Inf(1)), largestRadius))
	}
	if t.Step != nil {
		t.Fruitless++
	}
	if before == nil || before.Row != now.Row || before.Violation > 0 || r.outputs[0].Warp(before.Cost)-r.toBeat > realGain {
		t.Fruitless = 0
	}
	t.Centre, t.Step = &now.Design, nil
}

// realGain is in the warped cost.
const realGain = 1e-3

// exploit is made once a batch, since awaited results do not move the models' means.
func (r *round) exploit() *candidate {
	if r.exploited {
		return nil
	}
	r.exploited = true
	region := &r.state.Region
	found := r.complete(r.incumbent.Row, r.position(r.incumbent.Design), r.around(r.incumbent.Design, region.Radius), careful, 0)
	if found == nil || r.incumbent.Violation == 0 && r.predictedGain(found.design) < negligibleGain {
		region.Fruitless++
		return nil
	}
	region.Step = &found.design
	return found
}

func (r *round) predictedGain(design space.Design) float64 {
	return r.outputs[0].Mean(r.pointOf(r.incumbent.Design)) - r.outputs[0].Mean(r.pointOf(design))
}

// explore starts away from the incumbent, where the uncertainty has a dip.
func (r *round) explore() *candidate {
	within := r.around(r.incumbent.Design, r.state.Region.Radius)
	found := r.complete(r.incumbent.Row, r.randomPosition(within), within, hopeful, 0)
	if found == nil || found.score < math.Log(realGain/10) {
		return nil
	}
	return found
}

func (r *round) randomPosition(within box) []float64 {
	x := make([]float64, len(within.lower))
	for j := range x {
		x[j] = within.lower[j] + r.rng.Float64()*(within.upper[j]-within.lower[j])
	}
	return x
}
