package auto

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
)

const (
	// A probe has found a cliff if it is cheaper than predicted by cliffDeviations, and by minCliff in the warped units.
	cliffDeviations, minCliff = 4, 0.5
	// cliffPasses of learning the cost's model and of sorting the trials follow each other.
	cliffPasses = 2
	// A cliff is given up if the best design is not below it after cliffTrials, or if the trials below it
	// are typically mispredicted by cliffMisfit of its height.
	cliffTrials, cliffMisfit = 60, 0.2
	// minJudged trials must be below it before their errors count, since the first few lie far apart.
	minJudged = 12
)

// cliff is a jump in the cost, such as a surcharge. No smooth model fits both sides of it. So its height is taken off the
// costs of the trials on top, and proposals stay within a fence. The height and each trial's side are estimated in turn,
// as in classification EM (Celeux and Govaert, 1992).
type cliff struct {
	Height float64 `json:"height"`
	// Found is the index of the probe that revealed it, and Below holds those of the trials below it, in order.
	Found int   `json:"found"`
	Below []int `json:"below"`
}

// hasOnTop is false for a nil cliff.
func (c *cliff) hasOnTop(trial *search.Trial) bool {
	if c == nil || trial.Failed() {
		return false
	}
	_, isBelow := slices.BinarySearch(c.Below, trial.Index)
	return !isBelow
}

// of is [quantity.of], with the cliff taken out.
func (c *cliff) of(q quantity, trial *search.Trial) (float64, bool) {
	value, has := q.of(trial)
	if q.Kind == cost && c.hasOnTop(trial) {
		value -= c.Height
	}
	return value, has
}

// looksBelow reports which side agrees better with a prediction of a trial's warped cost.
func (c *cliff) looksBelow(trial *search.Trial, model *gp.Model, predicted float64) bool {
	return math.Abs(model.Warp(trial.Cost())-predicted) <= math.Abs(model.Warp(trial.Cost()-c.Height)-predicted)
}

// watchForCliff compares the trials that the models have not seen with their predictions. It reports whether one revealed a cliff.
func (s *Search) watchForCliff(history *search.History) bool {
	m, probe := s.models, s.state.Probe
	model := m.costs[0].Model
	for _, trial := range history.Trials[m.seen:] {
		isProbe := probe != nil && history.Find(probe.Design) == trial
		if trial.Failed() || m.cliff == nil && !isProbe {
			continue
		}
		predicted := model.Mean(m.pointOf(trial.Design))
		if m.cliff != nil {
			if m.cliff.looksBelow(trial, model, predicted) {
				m.cliff.Below = append(m.cliff.Below, trial.Index)
			}
			continue
		}
		drop := predicted - model.Warp(trial.Cost())
		height := model.Unwarp(predicted) - trial.Cost()
		if trial.Cost() < probe.IncumbentCost && drop >= max(cliffDeviations*model.Deviation(), minCliff) && !math.IsInf(height, 0) {
			s.state.Cliff = &cliff{Height: height, Found: trial.Index, Below: []int{trial.Index}}
			return true
		}
	}
	return false
}

// refitCliff improves the cliff's height and the modelled trials' sides, and reports whether it is still believed.
func (m *surrogate) refitCliff(history *search.History, points []gp.Point, parameters []float64) bool {
	c := m.cliff
	answered := slices.DeleteFunc(slices.Clone(m.modelled), func(trial *search.Trial) bool { return trial.Failed() })
	var misfit float64
	for range cliffPasses {
		data := m.dataOf(quantity{Kind: cost}, points)
		parameters = gp.Learn(data, parameters, laterIterations)
		misfit = c.refit(gp.Condition(data, parameters, 0), answered, data.Values)
	}
	inVain := len(history.Trials)-c.Found >= cliffTrials && c.hasOnTop(history.Best)
	return len(c.Below) > 0 && misfit < cliffMisfit*c.Height && !inVain && !history.Noisy
}

// refit takes a model of the trials' costs, less the cliff. It returns the median error in predicting each trial below from the others.
func (c *cliff) refit(model *gp.Model, trials []*search.Trial, costs []float64) (misfit float64) {
	const maxChange = 0.25
	errors, byHeight := model.LeaveOneOutErrors(), make([]float64, len(trials))
	var below []int
	var misfits []float64
	for i, trial := range trials {
		warped := model.Warp(costs[i])
		if c.hasOnTop(trial) {
			byHeight[i] = -1 / model.UnwarpSlope(warped)
		}
		if predicted := warped - errors[i]; c.looksBelow(trial, model, predicted) {
			below = append(below, trial.Index)
			misfits = append(misfits, math.Abs(model.Unwarp(predicted)-trial.Cost()))
		}
	}
	c.Below = below
	if shift := model.BestShift(byHeight); !math.IsNaN(shift) {
		c.Height += min(max(shift, -maxChange*c.Height), maxChange*c.Height)
	}
	if len(misfits) < minJudged {
		return 0
	}
	slices.Sort(misfits)
	return misfits[len(misfits)/2]
}
