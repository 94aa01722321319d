package solve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/reformulate"
	"github.com/espalier-ops/espalier/solvercore/run/problem"
	"github.com/espalier-ops/espalier/solvercore/run/results"
)

// objectiveTolerance is relative, and allows for the order in which a sum was taken.
const objectiveTolerance = 1e-9

// Distrust implements [kind.Auditor].
func (m *modelJob) Distrust(ctx context.Context, stored *results.Stored) string {
	var figures v1alpha1.SolveReport
	if err := json.Unmarshal(stored.Summary.Report, &figures); err != nil {
		return err.Error()
	}
	var solution []byte
	for _, file := range stored.Files {
		if isStart(file.Name) {
			var err error
			if solution, err = stored.Dir.Read(ctx, file.Name); err != nil {
				return err.Error()
			}
		}
	}
	return distrust(m.problem, solution, figures.Objective)
}

// distrust says why the first release's claims about a problem may be wrong, or returns "".
// The solution and its objective may each be nil.
func distrust(p problem.Problem, solution []byte, objective *float64) string {
	var actual float64
	var err error
	switch {
	case p.Model != nil:
		if reason := distrustMILP(p.Model); reason != "" || solution == nil {
			return reason
		}
		actual, err = checkSolution(p.Model, solution)
	case p.Shop != nil && solution != nil:
		actual, err = checkSchedule(p.Plan, solution)
	default:
		return ""
	}
	if err != nil {
		return fmt.Sprintf("its solution does not fit the model as it is now read (%v)", err)
	}
	if objective != nil && math.Abs(actual-*objective) > objectiveTolerance*math.Abs(actual) {
		return fmt.Sprintf("its solution has the objective %v in the model as it is now read, and not %v", actual, *objective)
	}
	return ""
}

// distrustMILP says why even an answer whose solution holds may be wrong for this model, or returns "".
func distrustMILP(model *milp.Model) string {
	if len(model.Notes) > 0 {
		return "the file is one that readers take in different ways"
	}
	if hazard := reformulate.Hazard(model); hazard != nil {
		return fmt.Sprintf("floating point cannot be trusted with its proof, as %v", hazard)
	}
	return ""
}

// checkSolution returns the objective.
func checkSolution(model *milp.Model, text []byte) (float64, error) {
	values, err := decodeSolution(model, text)
	if err != nil {
		return 0, err
	}
	return model.Objective(values), model.Check(values)
}

// checkSchedule returns the objective of a schedule of the first release, which knew only the makespan.
func checkSchedule(p *plan.Plan, text []byte) (float64, error) {
	stored, err := plan.DecodeTimetable(ScheduleJSONFile, text)
	if err != nil {
		return 0, err
	}
	schedule, err := decodeSchedule(p, text)
	if err != nil {
		return 0, err
	}
	checked, err := p.Timetable(schedule)
	if err != nil {
		return 0, err
	}
	samePlace := func(a, b plan.Entry) bool { return a.Machine == b.Machine && a.Start == b.Start && a.End == b.End }
	if !slices.EqualFunc(stored.Operations, checked.Operations, samePlace) {
		return 0, errors.New("the operations differ")
	}
	return checked.Makespan, nil
}
