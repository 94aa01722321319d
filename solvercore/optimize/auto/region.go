package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// The trust region's radius, in the unit box.
const (
	initialRadius, maxRadius = 0.3, 0.5
	// minRadius ends a shrinking, and the region opens again.
	minRadius            = 1e-4
	expansion, shrinkage = 2, 0.6
	// The gains are in the warped cost, whose spread is 1.
	negligibleGain, realGain = 1e-5, 1e-3
	// After this many exploits in a row without a real gain, the incumbent counts as settled.
	settlingExploits = 5
)

// trustRegion is how far from the incumbent the models are believed (Conn, Gould and Toint, Trust-Region Methods, 2000).
type trustRegion struct {
	Radius float64 `json:"radius"`
	// Centre is the incumbent that the region last saw, and Step the exploit that awaits judgement.
	Centre *space.Design `json:"centre"`
	Step   *space.Design `json:"step"`
	// Failures counts the exploits since the last real gain.
	Failures int `json:"failures"`
}

func (t *trustRegion) settled(e *encoder) bool {
	return float64(t.Failures) >= settlingExploits*dimensionFactor(e)
}

// dimensionFactor stretches the region's schedule with many axes, where a model needs more points to learn from a miss.
func dimensionFactor(e *encoder) float64 { return max(float64(len(e.axes))/4, 1) }

// adapt expands the region after a step to its edge that paid, and shrinks it after one that did not.
func (t *trustRegion) adapt(r *round) {
	var before, step *search.Trial
	if t.Centre != nil {
		before = r.history.Find(*t.Centre)
	}
	if t.Step != nil {
		step = r.history.Find(*t.Step)
	}
	// A step onto a cliff moves the fence, and says nothing against the models.
	if step != nil && r.cliff.hasOnTop(step) {
		step, t.Step = nil, nil
	}
	now := r.history.Find(r.incumbent.Design)
	newRow := before == nil || r.rowOf(before.Design) != r.rowOf(now.Design)
	switch {
	case newRow || t.Radius < minRadius:
		t.Radius = initialRadius
	case step != nil && step != now:
		t.Radius *= math.Pow(shrinkage, 1/dimensionFactor(r.encoder))
	case now != before:
		length := floats.Distance(r.position(now.Design), r.position(before.Design), math.Inf(1))
		t.Radius = max(t.Radius, min(expansion*length, maxRadius))
	}
	if step != nil {
		t.Failures++
	}
	if newRow || !before.Feasible() || r.warpedCost(before, r.history.Noisy)-r.toBeat > realGain {
		t.Failures = 0
	}
	t.Centre = &now.Design
	if step != nil || len(r.history.Pending) == 0 {
		t.Step = nil
	}
}

// exploit waits for the last one's result, since awaited results do not move the models' means.
func (r *round) exploit() *candidate {
	region := &r.state.Region
	if region.Step != nil {
		return nil
	}
	x := r.position(r.incumbent.Design)
	found := r.complete(start{row: r.rowOf(r.incumbent.Design), x: x, within: r.around(x, region.Radius)}, conservative, 0)
	if found == nil || r.incumbent.Feasible() && r.predictedGain(found.design) < negligibleGain || r.staysInfeasible(found.design, atMean) {
		region.Failures++
		return nil
	}
	region.Step = &found.design
	return found
}

func (r *round) predictedGain(design space.Design) float64 {
	return r.costs[0].Mean(r.pointOf(r.incumbent.Design)) - r.costs[0].Mean(r.pointOf(design))
}

// staysInfeasible reports whether a step from an infeasible incumbent is predicted to keep most of its violation.
// Such steps would creep towards the least violation of a row that cannot be feasible.
func (r *round) staysInfeasible(design space.Design, view kappas) bool {
	const kept = 0.8
	if r.incumbent.Feasible() {
		return false
	}
	before := r.predictedViolation(r.incumbent.Design, atMean)
	return before > 0 && r.predictedViolation(design, view) > kept*before
}

func (r *round) predictedViolation(design space.Design, view kappas) float64 {
	values := r.valuesAt(r.rowOf(design), r.position(design), view)
	return r.merit(values) - values[0]
}

// explore starts away from the incumbent, where the uncertainty has a dip.
func (r *round) explore() *candidate {
	within := r.around(r.position(r.incumbent.Design), r.state.Region.Radius)
	found := r.complete(start{row: r.rowOf(r.incumbent.Design), x: within.random(r.rng), within: within}, lowerBound, 0)
	if found == nil || found.score < math.Log(realGain/10) || r.staysInfeasible(found.design, lowerBound) {
		return nil
	}
	return found
}
