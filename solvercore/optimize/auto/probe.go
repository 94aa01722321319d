package auto

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/optimize/sqp"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// A probe's pull is drawn between these strengths, in warped cost for a squared unit of position.
const minPull, maxPull = 6.0, 60.0

// maxMargin is the greatest share of each axis that a probe gives up at either end.
const maxMargin = 0.4

// pull is a quadratic penalty on the distance from a position.
type pull struct {
	towards  []float64
	strength float64
}

func (p *pull) addTo(x []float64, at *sqp.Local) {
	for j, target := range p.towards {
		at.Values[0] += p.strength / 2 * (x[j] - target) * (x[j] - target)
		at.Gradients[0][j] += p.strength * (x[j] - target)
	}
}

// lastProbe is a probe, with the incumbent's cost at the time.
type lastProbe struct {
	Design        space.Design `json:"design"`
	IncumbentCost float64      `json:"incumbentCost"`
}

// probe looks for a design that is far from the incumbent and predicted to be nearly as good, as in modelling to generate
// alternatives (Brill, Chang and Hopkins, 1982). Many inputs move at once, which is what it takes to get below a cliff.
// It either keeps away from the ends of every range, where surcharges tend to lie, or is pulled towards a random position.
func (r *round) probe() *candidate {
	if len(r.axes) == 0 {
		return nil
	}
	from := start{row: r.rowOf(r.incumbent.Design), x: r.position(r.incumbent.Design), within: r.whole()}
	if r.rng.IntN(2) == 0 {
		from.within.shrink(maxMargin * math.Sqrt(r.rng.Float64()))
	} else {
		from.pull = &pull{towards: from.within.random(r.rng), strength: minPull * math.Pow(maxPull/minPull, r.rng.Float64())}
	}
	found := r.complete(from, conservative, 0)
	if found == nil || r.isKnown(found.design) {
		return nil
	}
	r.state.Probe = &lastProbe{found.design, r.incumbent.Cost()}
	return found
}
