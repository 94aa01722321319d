package auto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/solvercore/optimize/gp"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// maxPoints bounds what a model is fitted to, and so the cost of a proposal.
	maxPoints = 320
	// Parameters are learned again when the data have grown by this share, and by at least minGrowth points.
	growthShare = 0.12
	minGrowth   = 3
	// The first learning of a model's parameters takes more iterations than those that start from it.
	firstIterations, laterIterations = 30, 12
	// failureLimit is the highest prediction at which to try a design, between -1 for success and 1 for failure.
	failureLimit = -0.3
)

// fit is the outcome of learning from the first Trials of the history.
type fit struct {
	Trials  int       `json:"trials"`
	Outputs []learned `json:"outputs"`
	// Roughness is the largest of the models' lower quartiles of [errorSizes]. Without noise or kinks, the points
	// that crowd around the incumbent make it tiny.
	Roughness float64 `json:"roughness"`
	// WorstCostError is the largest such error in the first cost.
	WorstCostError float64 `json:"worstCostError"`
}

type learned struct {
	quantity
	Parameters []float64 `json:"parameters"`
}

// output is the model of one quantity.
type output struct {
	quantity
	*gp.Model
	// limit is the warped value at which a constraint is tight.
	limit    float64
	observed int
}

// surrogate is the models.
type surrogate struct {
	*encoder
	// outputs are the costs, then the inequalities with the failures first, and then the equalities.
	outputs, costs, inequalities, equalities []*output
	// front replaces the cost as the objective, if there are several.
	front *front
	// cliff is the state's.
	cliff     *cliff
	tolerance float64
	// sizes and ruleSizes hold each constraint's and each rule's usual magnitude.
	sizes     map[quantity]float64
	ruleSizes []float64
	// centre is the incumbent at the last learning, and reach the points' mean fourth power of distance from it.
	centre gp.Point
	reach  float64
	// failureKappa is how many standard deviations are added to the failure model. It rises with the recent failures,
	// since the other models learn nothing from a failure, and stay uncertain about the place.
	failureKappa float64
	// seen is how much of the history has been offered to the models, and modelled what they took.
	seen     int
	modelled []*search.Trial
	pending  int

	// The query: a row and a position, its point, and that point's derivatives by the position.
	row          space.Row
	x            []float64
	point, rates gp.Point
}

// updateModels learns afresh when it is due, and otherwise only adds the new trials.
func (s *Search) updateModels(history *search.History) {
	f, trials := &s.state.Fit, history.Trials
	due := !f.hasData(history)
	if !due && s.models == nil {
		s.models = s.buildModels(history, f.Trials, false)
		s.models.observe(trials[:min(max(s.state.Seen, f.Trials), f.Trials+growth(f.Trials), len(trials))])
	}
	if due || s.watchForCliff(history) || len(trials)-f.Trials >= growth(f.Trials) || f.misses(history) {
		s.models = s.buildModels(history, len(trials), true)
	}
	s.models.observe(trials)
	s.state.Seen = len(trials)
}

// observe adds those of the trials that the models have not seen.
func (m *surrogate) observe(trials []*search.Trial) {
	for _, trial := range trials[m.seen:] {
		point := m.pointOf(trial.Design)
		for _, o := range m.outputs {
			if value, has := m.cliff.of(o.quantity, trial); has {
				o.Observe(point, value, m.remoteness(point))
				o.observed++
			}
		}
		m.modelled = append(m.modelled, trial)
	}
	m.seen = len(trials)
}

func growth(trials int) int {
	return max(int(growthShare*float64(min(trials, maxPoints))), minGrowth)
}

// hasData is false before the first learning, and if its trials have since been taken back or turned into failures.
func (f *fit) hasData(history *search.History) bool {
	return f.Trials <= len(history.Trials) && slices.ContainsFunc(history.Trials[:f.Trials], func(trial *search.Trial) bool { return !trial.Failed() })
}

// misses reports whether the new trials broke something that has no model.
func (f *fit) misses(history *search.History) bool {
	fresh := history.Trials[f.Trials:]
	return slices.ContainsFunc(worthModelling(fresh, len(history.Aims())), func(q quantity) bool { return f.parameters(q) == nil })
}

func (f *fit) parameters(q quantity) []float64 {
	for _, l := range f.Outputs {
		if l.quantity == q {
			return l.Parameters
		}
	}
	return nil
}

// buildModels conditions the models on the first count trials, after learning their parameters if asked.
func (s *Search) buildModels(history *search.History, count int, learn bool) *surrogate {
	m := &surrogate{
		encoder: s.encoder, cliff: s.state.Cliff, tolerance: history.EqualityTolerance(), seen: count,
		sizes: usualSizes(history.Trials[:count]), ruleSizes: ruleSizes(history.Space),
		point: newPoint(s.encoder.width()), rates: newPoint(len(s.encoder.axes)),
	}
	points := m.choosePoints(history.Trials[:count])
	quantities := worthModelling(m.modelled, len(history.Aims()))
	if learn && m.cliff != nil && !m.refitCliff(history, points, s.state.Fit.parameters(quantity{Kind: cost})) {
		m.cliff, s.state.Cliff = nil, nil
	}
	next := fit{Trials: count, Outputs: make([]learned, len(quantities))}
	m.outputs = make([]*output, len(quantities))
	var fitting errgroup.Group
	fitting.SetLimit(runtime.GOMAXPROCS(0))
	for i, q := range quantities {
		fitting.Go(func() error {
			data, parameters := m.dataOf(q, points), s.state.Fit.parameters(q)
			data.Noisy = history.Noisy
			if parameters == nil {
				parameters = gp.Learn(data, nil, firstIterations)
			} else if learn {
				parameters = gp.Learn(data, parameters, laterIterations)
			}
			model := gp.Condition(data, parameters, growth(count)+maxPending)
			next.Outputs[i] = learned{q, parameters}
			m.outputs[i] = &output{quantity: q, Model: model, limit: model.Warp(0), observed: model.Len()}
			return nil
		})
	}
	_ = fitting.Wait() // none fails
	for _, o := range m.outputs {
		switch o.Kind {
		case cost:
			m.costs = append(m.costs, o)
		case equality:
			m.equalities = append(m.equalities, o)
		default:
			m.inequalities = append(m.inequalities, o)
		}
		if o.Kind == failure {
			o.limit = o.Warp(failureLimit)
			continue
		}
		errors := errorSizes(o.Model)
		next.Roughness = max(next.Roughness, errors[len(errors)/4])
		if o.quantity == (quantity{Kind: cost}) {
			next.WorstCostError = errors[len(errors)-1]
		}
	}
	s.state.Fit = next
	return m
}

func ruleSizes(within *space.Space) (sizes []float64) {
	const draws = 40
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rule := range within.Rules {
		magnitudes := make([]float64, draws)
		for i := range magnitudes {
			magnitudes[i] = math.Abs(rule.Excess(within.Random(rng)))
		}
		sizes = append(sizes, cmp.Or(upperQuartile(magnitudes), 1))
	}
	return sizes
}

func (m *surrogate) dataOf(q quantity, points []gp.Point) gp.Data {
	data := gp.Data{Inputs: m.inputs}
	for i, trial := range m.modelled {
		if value, has := m.cliff.of(q, trial); has {
			data.Points = append(data.Points, points[i])
			data.Values = append(data.Values, value)
			data.Remoteness = append(data.Remoteness, m.remoteness(points[i]))
		}
	}
	return data
}

// remoteness is 0 with several objectives, where no one place matters most.
func (m *surrogate) remoteness(p gp.Point) float64 {
	distance := squaredDistance(p, m.centre)
	return distance * distance / m.reach
}

// anchorEqualities shifts each equality's model to be exact at a trial, since a tolerance can be finer than a fit.
func (m *surrogate) anchorEqualities(trial *search.Trial) {
	for _, o := range m.equalities {
		if value, has := o.of(trial); has {
			o.limit = o.Warp(0) + o.Mean(m.pointOf(trial.Design)) - o.Warp(value)
		}
	}
}

func (m *surrogate) addPending(p gp.Point) {
	if m.pending == maxPending {
		return
	}
	m.pending++
	for _, o := range m.outputs {
		o.Expect(p)
	}
}

func (m *surrogate) forgetPending() {
	for _, o := range m.outputs {
		o.Truncate(o.observed)
	}
	m.pending = 0
}
