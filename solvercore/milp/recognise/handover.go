package recognise

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
)

// handOver lets the solver finish what the shop could not. The solve ends as soon as a solution attains the shop's bound.
func (s *search) handOver(ctx context.Context) (milp.Result, error) {
	solverCtx, stop := context.WithCancel(ctx)
	defer stop()
	sense, options := s.model.Sense(), s.options
	options.Limits = s.limitsLeft()
	if s.best != nil {
		options.Start = slices.Clone(s.best)
	}
	options.RootHeuristic = func(root driver.Root) {
		if !math.IsInf(s.bound, 0) {
			root.SetDualBound(sense * s.bound)
		}
		if s.refusal != nil && root.CanComplete() {
			root.Complete(s.repairable(), 1)
		}
		if s.options.RootHeuristic != nil {
			s.options.RootHeuristic(root)
		}
	}
	options.Progress = func(now milp.Progress) {
		if attains(sense*now.Objective, s.bound) {
			stop()
		}
		if s.options.Progress != nil {
			s.options.Progress(s.merge(now))
		}
	}
	result, err := s.solver.Solve(solverCtx, s.model, options)
	if err != nil {
		return result, err
	}
	if !result.Status.Proved() && result.Values != nil && attains(sense*result.Objective, s.bound) {
		result.Status = milp.Optimal
		result.Bound = result.Objective
	}
	if result.Values != nil || !result.Status.Proved() {
		result.Progress = s.merge(result.Progress)
	}
	note := fmt.Sprintf("the model holds %s, and more: the MILP engine went on from the shop's bound of %.9g", s.Relaxation, sense*s.bound)
	if s.refusal != nil {
		note += fmt.Sprintf(", as the model refused the shop's schedule (%v)", s.refusal)
	}
	result.Notes = append([]string{note}, result.Notes...)
	return result, nil
}

// merge adds the shop's bound and work to the solver's.
func (s *search) merge(now milp.Progress) milp.Progress {
	sense := s.model.Sense()
	now.Bound = sense * min(max(sense*now.Bound, s.bound), sense*now.Objective)
	now.Nodes += s.nodes
	now.Elapsed = time.Since(s.began)
	return now
}

// repairable returns the binaries of the latest schedule, less those that share a row with a column of a row that it breaks.
func (s *search) repairable() []float64 {
	m := s.model
	blamed, conditions := make([]bool, len(m.Columns)), m.IndicatorsByRow()
	for i, row := range m.Rows {
		if c, ok := conditions[i]; ok && s.lifted[c.Column] != float64(c.When) {
			continue
		}
		if activity := m.Activity(i, s.lifted); max(row.Lower-activity, activity-row.Upper) > milp.Tolerance {
			columns, _ := m.Terms(i)
			for _, j := range columns {
				blamed[j] = true
			}
		}
	}
	guess := slices.Clone(s.lifted)
	for j, column := range m.Columns {
		if blamed[j] || !column.Binary() {
			guess[j] = math.NaN()
		}
	}
	for _, p := range s.pairs {
		if p.b < s.system.origin() && (blamed[p.a] || blamed[p.b]) {
			for _, c := range p.clusters {
				for _, j := range c.binaries {
					guess[j] = math.NaN()
				}
			}
		}
	}
	return guess
}
