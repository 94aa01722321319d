package evaluate

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJudge(t *testing.T) {
	goal := Goal{
		Objectives: []Objective{{Metric: "mass"}, {Metric: ObjectiveName, Maximize: true}},
		Limits:     []Limit{{Metric: "stress", Min: new(10.0), Max: new(40.0)}, {Metric: "mass", Min: new(2.0), Max: new(2.0)}},
	}
	answer := func(stress float64, constraints ...float64) Response {
		return Response{Objective: 7, Constraints: constraints, Metrics: map[string]float64{"mass": 2, "stress": stress}}
	}
	failure := func(text string) Outcome { return Outcome{Violation: math.Inf(1), Error: text} }
	for _, c := range []struct {
		response Response
		want     Outcome
	}{
		{answer(40, -1), Outcome{Costs: []float64{2, -7}, Constraints: []float64{-30, 0, -1}, Equalities: []float64{0}}},
		{answer(7, 0.5), Outcome{Costs: []float64{2, -7}, Constraints: []float64{3, -33, 0.5}, Equalities: []float64{0}, Violation: 3.5}},
		{answer(20), failure("the answer has 0 constraints and 0 equalities, where others have 1 and 0")},
		{Response{Metrics: map[string]float64{"Mass": 2}}, failure(`the answer has no finite metric "mass"; it has ["Mass"]`)},
		{Response{NoObjective: true, Metrics: map[string]float64{"mass": 2}}, failure("the answer has no objective")},
	} {
		if diff := cmp.Diff(c.want, goal.Judge(c.response, Shape{Constraints: 1})); diff != "" {
			t.Error(diff)
		}
	}
}
