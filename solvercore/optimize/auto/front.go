package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/pareto"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// front scores a design by what it would add to the hypervolume (Emmerich, Giannakoglou and Naujoks, 2006).
type front struct {
	models *surrogate
	points [][]float64
	// The gain is measured between these.
	floor, reference []float64
	// extents are the front's in each cost.
	extents []float64
	region  *pareto.Region

	// Scratch: each cost at the query, its derivative by the position, and the gain's by the cost.
	costs, widths, slopes []float64
	gradients             [][]float64
}

// newFront returns nil with one objective, or until there is a feasible design.
func newFront(models *surrogate, history *search.History) *front {
	count := len(models.costs)
	if count == 1 || len(history.Front) == 0 {
		return nil
	}
	f := &front{models: models, costs: make([]float64, count), widths: make([]float64, count), slopes: make([]float64, count)}
	for k := range count {
		f.floor = append(f.floor, floorOf(models.modelled, k))
	}
	for _, member := range history.Front {
		costs := member.Costs
		if history.Noisy {
			costs = models.predictedCosts(member.Design)
		}
		f.add(costs)
	}
	f.reference = history.Reference(f.points)
	own := pareto.Reference(f.points)
	for k, o := range models.costs {
		low := slices.MinFunc(f.points, func(a, b []float64) int { return compareAt(a, b, k) })[k]
		// A young front says little of the true one's extent, so the models' own scale counts too.
		scale := (o.Unwarp(o.Warp(low)+1) - low) / float64(len(f.points))
		if history.Aims()[k].Reference == nil {
			f.reference[k] = max(own[k], low+scale)
		}
		f.extents = append(f.extents, max(min(own[k], f.reference[k])-low, scale, math.SmallestNonzeroFloat64))
		f.gradients = append(f.gradients, make([]float64, len(models.axes)))
	}
	f.region = pareto.NewRegion(f.points, f.floor, f.reference)
	return f
}

// floorOf is a cost's least value if several designs share it, as when a count of defects reaches 0, and otherwise minus infinity.
// The models would predict values a little below it, and so a gain along the whole face of the front.
func floorOf(trials []*search.Trial, k int) float64 {
	const tie, sharers = 1e-9, 3
	var costs []float64
	for _, trial := range trials {
		if !trial.Failed() {
			costs = append(costs, trial.Costs[k])
		}
	}
	slices.Sort(costs)
	if len(costs) <= sharers || costs[sharers-1]-costs[0] >= tie*(costs[len(costs)-1]-costs[0]) {
		return math.Inf(-1)
	}
	return costs[0]
}

func (f *front) add(costs []float64) {
	point := make([]float64, len(costs))
	for k, cost := range costs {
		point[k] = max(cost, f.floor[k])
	}
	f.points, _ = pareto.Insert(f.points, point, func(point []float64) []float64 { return point })
}

func compareAt(a, b []float64, k int) int { return slices.Compare(a[k:k+1], b[k:k+1]) }

func (m *surrogate) predictedCosts(design space.Design) (costs []float64) {
	point := m.pointOf(design)
	for _, o := range m.costs {
		costs = append(costs, o.Unwarp(o.Mean(point)))
	}
	return costs
}

// believe adds an awaited design's predicted costs.
func (f *front) believe(design space.Design) {
	f.add(f.models.predictedCosts(design))
	f.region = pareto.NewRegion(f.points, f.floor, f.reference)
}

// smoothing is the share of the gap between the front's points over which the gain's corners are rounded.
const smoothing = 0.05

// loss is minus the logarithm of the gain at the query's confidence bounds. The gain is smoothed with long tails, so that
// a dominated design has a slope towards the front (as in Ament, Daulton, Eriksson, Balandat and Bakshy, 2023).
func (f *front) loss(kappa float64, gradient []float64) float64 {
	m := f.models
	gap := math.Pow(float64(len(f.points)), -1/float64(len(f.costs)-1))
	for k, o := range m.costs {
		var byPosition []float64
		if gradient != nil {
			byPosition = f.gradients[k]
		}
		warped := m.bound(o, o.Mean(m.point), kappa, byPosition)
		f.costs[k], f.widths[k] = o.Unwarp(warped), smoothing*gap*f.extents[k]
		floats.Scale(o.UnwarpSlope(warped), byPosition)
	}
	gain := f.region.Gain(f.costs, f.widths, hyperbolicRamp, f.slopes) + math.SmallestNonzeroFloat64
	clear(gradient)
	if gradient != nil {
		for k, slope := range f.slopes {
			floats.AddScaled(gradient, -lossScale*slope/gain, f.gradients[k])
		}
	}
	return -lossScale * math.Log(gain)
}

// lossScale brings the loss's slopes near those of a warped cost, which the solver's prices assume.
const lossScale = 0.05

// hyperbolicRamp is a smooth max(z, 0), and its slope.
func hyperbolicRamp(z float64) (value, slope float64) {
	root := math.Sqrt(z*z + 1)
	value = (z + root) / 2
	if z < 0 {
		value = 0.5 / (root - z) // the same, without the cancellation
	}
	return value, value / root
}

// logisticRamp is the expected max(z + noise, 0), for logistic noise.
func logisticRamp(z float64) (value, slope float64) { return softplus(z), 0 }

// logExpectedGain is at the query.
func (f *front) logExpectedGain() float64 {
	m := f.models
	for k, o := range m.costs {
		mean := o.Mean(m.point)
		deviation := o.Deviation()
		f.costs[k] = o.Unwarp(mean)
		f.widths[k] = (f.costs[k]-o.Unwarp(mean-deviation))/logisticScale + 1e-4*f.extents[k]
	}
	return math.Log(f.region.Gain(f.costs, f.widths, logisticRamp, nil) + math.SmallestNonzeroFloat64)
}

// extendFront makes a global proposal that starts from some of the front's members.
func (r *round) extendFront() *candidate {
	members := r.history.Front
	r.leaders = nil
	for _, i := range space.SampleIndexes(r.rng, len(members), maxLeaders+1) {
		r.leaders = append(r.leaders, members[i])
	}
	r.incumbent = r.leaders[0]
	if found := r.global(); found != nil {
		return found
	}
	return r.randomFallback()
}
