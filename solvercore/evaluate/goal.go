package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// DefaultTolerance is how far from 0 an equality may be, unless the user says otherwise.
const DefaultTolerance = 1e-4

// ObjectiveName stands for an answer's own objective, wherever a metric can be named.
const ObjectiveName = "objective"

// Goal says what makes one design better than another. Searches, batches and reports all rank by it.
// The zero value minimises the answers' own objective.
type Goal struct {
	Objectives []Objective `json:"objectives,omitempty"`
	// Limits hold beside the answers' own constraints.
	Limits []Limit `json:"limits,omitempty"`
	// Tolerance is how far from 0 an equality may be. Zero is [DefaultTolerance].
	Tolerance float64 `json:"tolerance,omitempty"`
}

// Objective is an output to make small, or large.
type Objective struct {
	Metric   string `json:"metric"`
	Maximize bool   `json:"maximize,omitempty"`
	// Reference, if it is set, is the worst value that is of interest. Hypervolumes are measured from it.
	Reference *float64 `json:"reference,omitempty"`
}

// Cost turns a value into one to minimise, and such a cost back into the value.
func (o Objective) Cost(value float64) float64 {
	if o.Maximize {
		return -value + 0 // the sum turns -0 into 0
	}
	return value
}

// Limit keeps an output within one bound or two. Equal bounds make it an equality.
type Limit struct {
	Metric string   `json:"metric"`
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
}

// Aims lists the objectives. There is at least one.
func (g Goal) Aims() []Objective {
	if len(g.Objectives) == 0 {
		return []Objective{{Metric: ObjectiveName}}
	}
	return g.Objectives
}

// Metrics names the outputs that the goal refers to, each once.
func (g Goal) Metrics() []string {
	var names []string
	for _, objective := range g.Aims() {
		names = append(names, objective.Metric)
	}
	for _, limit := range g.Limits {
		if !slices.Contains(names, limit.Metric) {
			names = append(names, limit.Metric)
		}
	}
	return names
}

// EqualityTolerance is [Goal.Tolerance], or its default.
func (g Goal) EqualityTolerance() float64 { return cmp.Or(g.Tolerance, DefaultTolerance) }

// Shape is the most constraints and equalities that an evaluator has reported in one answer.
type Shape struct{ Constraints, Equalities int }

// Include widens the shape to that of a response, and reports whether it grew.
func (s *Shape) Include(response Response) bool {
	before := *s
	s.Constraints = max(s.Constraints, len(response.Constraints))
	s.Equalities = max(s.Equalities, len(response.Equalities))
	return *s != before
}

// Outcome is a response as a goal sees it.
type Outcome struct {
	// Costs are the objectives, each negated if it is maximised. A failure has none.
	Costs []float64
	// Constraints hold when they are at most 0, and Equalities when they are near 0. The limits' come first.
	Constraints, Equalities []float64
	// Violation sums how far they are from holding. It is 0 for a feasible design, and infinite for a failure.
	Violation float64
	// Error says why the design cannot be ranked.
	Error string
}

// Failed reports whether the design cannot be ranked.
func (o *Outcome) Failed() bool { return o.Error != "" }

// Feasible reports whether the evaluation succeeded and every constraint holds.
func (o *Outcome) Feasible() bool { return o.Violation == 0 }

// Cost is the first objective's, and is infinite for a failure.
func (o *Outcome) Cost() float64 {
	if o.Failed() {
		return math.Inf(1)
	}
	return o.Costs[0]
}

func failedOutcome(format string, args ...any) Outcome {
	return Outcome{Violation: math.Inf(1), Error: fmt.Sprintf(format, args...)}
}

// Judge applies the goal. A response fails if it lacks one of the goal's metrics, or if it would be feasible
// only because it has fewer constraints than others.
func (g Goal) Judge(response Response, others Shape) Outcome {
	if response.Failed() {
		return failedOutcome("%s", response.Error)
	}
	var o Outcome
	for _, objective := range g.Aims() {
		value, found := response.Metric(objective.Metric)
		if !found {
			return lacking(response, objective.Metric)
		}
		o.Costs = append(o.Costs, objective.Cost(value))
	}
	for _, limit := range g.Limits {
		value, found := response.Metric(limit.Metric)
		if !found {
			return lacking(response, limit.Metric)
		}
		o.addLimit(limit, value)
	}
	o.Constraints = append(o.Constraints, response.Constraints...)
	o.Equalities = append(o.Equalities, response.Equalities...)
	o.Violation = g.Violation(o.Constraints, o.Equalities)
	if o.Feasible() && (len(response.Constraints) < others.Constraints || len(response.Equalities) < others.Equalities) {
		return failedOutcome("the answer has %d constraints and %d equalities, where others have %d and %d",
			len(response.Constraints), len(response.Equalities), others.Constraints, others.Equalities)
	}
	return o
}

func (o *Outcome) addLimit(limit Limit, value float64) {
	// A difference of finite numbers can overflow.
	excess := func(a, b float64) float64 { return min(max(a-b, -math.MaxFloat64), math.MaxFloat64) }
	if limit.Min != nil && limit.Max != nil && *limit.Min == *limit.Max {
		o.Equalities = append(o.Equalities, excess(value, *limit.Max))
		return
	}
	if limit.Min != nil {
		o.Constraints = append(o.Constraints, excess(*limit.Min, value))
	}
	if limit.Max != nil {
		o.Constraints = append(o.Constraints, excess(value, *limit.Max))
	}
}

func lacking(response Response, metric string) Outcome {
	const maxNamed = 20
	if metric == ObjectiveName {
		return failedOutcome("the answer has no objective")
	}
	names := slices.Sorted(maps.Keys(response.Metrics))
	return failedOutcome("the answer has no finite metric %q; it has %q", metric, names[:min(len(names), maxNamed)])
}

// Violation sums how far constraints and equalities are from holding.
func (g Goal) Violation(constraints, equalities []float64) (sum float64) {
	for _, value := range constraints {
		sum += max(value, 0)
	}
	for _, value := range equalities {
		sum += max(math.Abs(value)-g.EqualityTolerance(), 0)
	}
	return min(sum, math.MaxFloat64)
}

// Compare orders outcomes from best to worst: by violation, and then by each cost in turn.
func Compare(a, b *Outcome) int {
	return cmp.Or(cmp.Compare(a.Violation, b.Violation), slices.Compare(a.Costs, b.Costs))
}
