package auto

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

const (
	// fenceDraws is how many guesses at a cliff's edges a proposal must respect. More make shorter and safer steps.
	fenceDraws = 2
	// heldShare of a guess's edges stay where they are known to be safe, so that a step onto the cliff has few suspects.
	heldShare = 0.3
)

// fence is a box that is likely to keep a proposal off the cliff, taking its edges to be limits on single inputs.
// It is drawn afresh for each proposal, so that the search closes in on the true edges and rules out the others.
func (r *round) fence() box {
	var sides []side
	for j := range r.axes {
		sides = append(sides, side{axis: j, sign: -1, reach: math.Inf(-1)}, side{axis: j, sign: 1, reach: math.Inf(-1)})
	}
	var onTop [][]float64
	for _, trial := range r.modelled {
		x := r.position(trial.Design)
		if r.cliff.hasOnTop(trial) {
			onTop = append(onTop, x)
		} else if !trial.Failed() {
			for k, s := range sides {
				sides[k].reach = max(s.reach, s.along(x))
			}
		}
	}
	within := box{r.lower, r.upper}.clone()
	if len(sides) == 0 || math.IsInf(sides[0].reach, -1) {
		return within // the trials below have been taken back
	}
	for range fenceDraws {
		for k, edge := range drawEdges(sides, onTop, r.rng) {
			if s := sides[k]; s.sign > 0 {
				within.upper[s.axis] = min(within.upper[s.axis], edge)
			} else {
				within.lower[s.axis] = max(within.lower[s.axis], -edge)
			}
		}
	}
	return within
}

// side is one end of an axis, where a cliff may have an edge.
type side struct {
	axis int
	// sign is 1 for the upper end, and -1 for the lower.
	sign float64
	// reach is the farthest that a trial below the cliff lies towards it.
	reach float64
}

// along is how far a position lies towards the side.
func (s side) along(x []float64) float64 { return s.sign * x[s.axis] }

// cover gives each side an edge, or infinity for none, and counts the edges that each position on top lies beyond.
type cover struct {
	sides  []side
	edges  []float64
	onTop  [][]float64
	beyond []int
}

func (c *cover) setEdge(k int, edge float64) {
	for i, x := range c.onTop {
		along := c.sides[k].along(x)
		if along > c.edges[k] {
			c.beyond[i]--
		}
		if along > edge {
			c.beyond[i]++
		}
	}
	c.edges[k] = edge
}

// limit is where a side's edge would first leave a position beyond none. It is infinite if the side needs no edge.
func (c *cover) limit(k int) float64 {
	limit := math.Inf(1)
	for i, x := range c.onTop {
		if along := c.sides[k].along(x); along > c.edges[k] && c.beyond[i] == 1 {
			limit = min(limit, along)
		}
	}
	return limit
}

// drawEdges finds a random minimal set cover by reverse deletion. Every side starts with an edge at its reach. Those that
// are not needed go, the least useful first, and most of the rest then move a random part of the way to their limits.
func drawEdges(sides []side, onTop [][]float64, rng *rand.Rand) []float64 {
	c := &cover{sides: sides, edges: make([]float64, len(sides)), onTop: onTop, beyond: make([]int, len(onTop))}
	uses, order := make([]float64, len(sides)), make([]int, len(sides))
	for k, s := range sides {
		c.edges[k] = math.Inf(1)
		c.setEdge(k, s.reach)
		for _, x := range onTop {
			uses[k] += math.Sqrt(max(s.along(x)-s.reach, 0))
		}
		uses[k] *= rng.ExpFloat64()
	}
	floats.Argsort(uses, order)
	for _, k := range order {
		if math.IsInf(c.limit(k), 1) {
			c.setEdge(k, math.Inf(1))
		}
	}
	for _, k := range rng.Perm(len(sides)) {
		if limit := c.limit(k); !math.IsInf(limit, 1) && rng.Float64() >= heldShare {
			c.setEdge(k, sides[k].reach+rng.Float64()*(limit-sides[k].reach))
		}
	}
	return c.edges
}
