package branching

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/nn"
	"github.com/espalier-ops/espalier/solvercore/policy/gcnn"
)

// The extended features describe candidates only. Most are cheap guesses at how much a branching would gain.
// The published ones cannot see that in a big-M row: they hold no bounds, and the other coefficients all but vanish
// when the row is normalised.
const (
	byPseudocost = iota
	byInferences // bound changes that have followed such a branching
	bySqueeze    // how far the room left in the tightest row falls short of the distance to the cutoff
	byPush       // how far another variable must move to mend the most violated row
	byViolations // rows that the LP's solution would violate
	estimates
)

// The columns of the extended features. Each estimate gives three: see [estimator.describe].
const (
	candidateEstimates = gcnn.PublishedFeatures
	candidateConflicts = candidateEstimates + 3*estimates
	candidateHistory   = candidateConflicts + 1
	candidateWidth     = candidateConflicts + 2
	candidateDepth     = candidateConflicts + 3
)

// estimator computes the extended features, reusing its memory.
type estimator struct {
	moves []float64 // from each variable of the graph to its lower bound, and to its upper
	rows  []leeway  // for each constraint of the graph
}

// leeway describes a constraint a·x <= b at a node.
type leeway struct {
	slack           float64 // b - a·x at the LP's solution
	room            float64 // the most slack that the bounds allow
	largest, second float64 // among the sizes of its coefficients
}

// extend adds the extended features to the graph of a node, whose rows stand for these columns and constraints.
func (o *Observer) extend(node branch.Node, candidates []int32, columns []branch.Column, rows []branch.Row, constraints []int32) {
	g, e, info := &o.neighborhood.Graph, &o.estimator, node.Info()
	e.moves, e.rows = e.moves[:0], e.rows[:0]
	for i := range columns {
		c := &columns[i]
		e.moves = append(e.moves, c.Lower-c.Value, c.Upper-c.Value)
	}
	edges := &g.ToConstraints
	for i, constraint := range constraints {
		s := &o.sides[constraint]
		slack := s.slack(&rows[s.row])
		row := leeway{slack: slack, room: slack}
		for k := edges.Start[i]; k < edges.Start[i+1]; k++ {
			weight := float64(edges.Weight[k])
			row.room -= weight * e.moves[2*uint64(edges.Source[k])+math.Float64bits(weight)>>63]
			if size := math.Abs(weight); size > row.second {
				row.largest, row.second = max(size, row.largest), min(size, row.largest)
			}
		}
		e.rows = append(e.rows, row)
	}
	var toCutoff float64 // the distance from the LP's solution to the plane of the objective's cutoff
	if !math.IsInf(info.Cutoff, 0) && info.ObjectiveNorm > 0 {
		toCutoff = (info.Cutoff - info.Objective) / info.ObjectiveNorm
	}
	e.describe(g, node.Statistics(candidates), info, toCutoff)
}

// describe fills the candidates' extended features. As in a strong-branching score, an estimate is reduced to the
// two least among the children and their geometric mean. Each column is relative to its greatest value at the node.
func (e *estimator) describe(g *gcnn.Graph, statistics []branch.Statistics, info branch.NodeInfo, toCutoff float64) {
	var greatest [candidateConflicts + 1]float32
	depth := float32(math.Log1p(float64(info.Depth)))
	for i, row := range g.Candidates {
		s, f := &statistics[i], g.Variables.Row(int(row))
		down, up := e.children(&g.ToCandidates, i, s, toCutoff)
		whole := f[variableFraction] == 0
		for k := range estimates {
			least, next := min(down[k], up[k]), max(down[k], up[k])
			if whole { // a third child keeps the value and gains nothing
				least, next = 0, least
			}
			at := f[candidateEstimates+3*k:]
			at[0], at[1], at[2] = bounded(least), bounded(next), bounded(math.Sqrt(least*next))
		}
		f[candidateConflicts] = bounded(s.ConflictScore)
		f[candidateHistory] = float32(math.Log1p(min(s.CountDown, s.CountUp)))
		f[candidateWidth] = float32(math.Log(float64(bounded(max(s.Upper-s.Lower, 1)))))
		f[candidateDepth] = depth
		for j := candidateEstimates; j < len(greatest); j++ {
			if f[j] > greatest[j] {
				greatest[j] = f[j]
			}
		}
	}
	for _, row := range g.Candidates {
		f := g.Variables.Row(int(row))
		for j := candidateEstimates; j < len(greatest); j++ {
			if f[j] > 0 {
				f[j] /= greatest[j]
			}
		}
	}
}

// children returns the estimates for branching the i-th candidate down and up. They are infinite past its bounds.
func (e *estimator) children(edges *nn.Edges, i int, s *branch.Statistics, toCutoff float64) (down, up [estimates]float64) {
	upper, lower := math.Ceil(s.Value-feasibilityTolerance)-1, math.Floor(s.Value+feasibilityTolerance)+1 // of the children
	down[byPseudocost], up[byPseudocost] = s.PseudocostDown*(s.Value-upper), s.PseudocostUp*(lower-s.Value)
	down[byInferences], up[byInferences] = s.InferencesDown, s.InferencesUp
	for k := edges.Start[i]; k < edges.Start[i+1]; k++ {
		row, size := &e.rows[edges.Source[k]], math.Abs(float64(edges.Weight[k]))
		// The child whose bound presses on the row, how far the value moves, and how far the bound does.
		child, move, tightening := &up, lower-s.Value, lower-s.Lower
		if edges.Weight[k] < 0 {
			child, move, tightening = &down, s.Value-upper, s.Upper-upper
		}
		other := row.largest
		if size == other {
			other = row.second
		}
		if other == 0 {
			continue
		}
		// Infinite bounds, or no cutoff, make these NaN or negative, and so leave the estimates as they are.
		if squeeze := toCutoff - (row.room-size*tightening)/other; squeeze > child[bySqueeze] {
			child[bySqueeze] = min(squeeze, toCutoff)
		}
		if push := (size*move - row.slack) / other; push > feasibilityTolerance {
			child[byPush] = max(child[byPush], push)
			child[byViolations]++
		}
	}
	for k := range estimates {
		if upper < s.Lower {
			down[k] = math.Inf(1)
		}
		if lower > s.Upper {
			up[k] = math.Inf(1)
		}
	}
	return down, up
}

// bounded makes x a float32 from 0 to 1e30, and NaN zero.
func bounded(x float64) float32 {
	if x > 0 {
		return float32(min(x, 1e30))
	}
	return 0
}
