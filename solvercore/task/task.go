// Package task runs a training's solves. A [Task] is a value that can be stored, and an [Executor] returns its result as
// an immutable [Record]. So whoever plans the tasks needs no solver, thread or clock of its own.
package task

import (
	"context"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/policy"
	"github.com/espalier-ops/espalier/solvercore/policy/trial"
)

// Task solves one instance under each of several policies in turn, on one thread. They stay together because processor
// times differ from machine to machine.
type Task struct {
	// Number identifies the task within its training.
	Number   int
	Instance int
	Policies []*policy.Policy
	Seed     int64
	Gap      float64
	// Limit is the processor time that each solve gets, or 0 for the whole window.
	Limit time.Duration
	// CapFactor, if positive, stops a solve at that many times the quickest so far.
	CapFactor float64
	// SkipIfSlow ends the task if its first solve does not finish.
	SkipIfSlow bool
	// Window is the time, by the executor's clock, within which the task must end. Solves for which none is left are
	// skipped, unless RunAll is set: each then gets at most an equal share.
	Window time.Duration
	RunAll bool
	// KnownCost is that of the instance's best solution so far, or infinite. The record keeps only a cheaper one.
	KnownCost float64
	// Label is the planner's own note of what the task is for, should a later attempt get the record.
	Label []byte
}

// Record is the result of a task.
type Record struct {
	Number, Instance int
	// Name is the instance's.
	Name    string
	Profile policy.Profile
	// Runs are in the order of the task's policies. The last ones may be missing.
	Runs []Run
	// Solution is the best of any run, or nil.
	Solution *Solution
	// Lost marks a task whose pod has died. The record has only its number.
	Lost bool
	// Inherited is the label of a task that an earlier attempt submitted, whose number now means nothing. It is nil for any other.
	Inherited []byte
}

// Run is one solve of a record.
type Run struct {
	trial.Run
	// Applied and Notes are those of the policy's [policy.Use].
	Applied, Notes []string
	// Findings are what the policy's parts recorded, by their kinds.
	Findings map[string][]byte
}

// Solution holds the columns of a solution that are not zero.
type Solution struct {
	// Cost is the objective, negated if it is maximised.
	Cost    float64
	Columns []int32
	Values  []float64
}

// NewSolution leaves out the zeros of a solution.
func NewSolution(model *milp.Model, values []float64) *Solution {
	s := &Solution{Cost: model.Sense() * model.Objective(values)}
	for j, value := range values {
		if value != 0 {
			s.Columns = append(s.Columns, int32(j))
			s.Values = append(s.Values, value)
		}
	}
	return s
}

// Dense returns a value for each of a model's columns, or nil if the solution is not of that model.
func (s *Solution) Dense(model *milp.Model) []float64 {
	values := make([]float64, len(model.Columns))
	for k, j := range s.Columns {
		if j < 0 || int(j) >= len(values) || k >= len(s.Values) {
			return nil
		}
		values[j] = s.Values[k]
	}
	return values
}

// Instance is a model with a name for messages and reports.
type Instance struct {
	Name  string
	Model *milp.Model
	// Start is the warm start that solves of such a model are given, if any.
	Start []float64
}

// Executor runs tasks, and keeps their time. It is used from one goroutine.
type Executor interface {
	// Slots is how many tasks can be under way at once. It may change.
	Slots() int
	// Submit starts a task.
	Submit(ctx context.Context, task Task) error
	// Await returns the record of a task that has ended. It returns nil after a fraction of a second with none.
	Await(ctx context.Context) (*Record, error)
	// Now is the time since the executor began.
	Now() time.Duration
}

// minCap keeps the noise of very short solves from cutting off their rivals.
const minCap = 50 * time.Millisecond

// Sequence carries out a task's rules on limits. It calls solve for each policy that gets a turn, with its limits in
// processor time, which is 0 for none, and by the clock.
func (t Task) Sequence(now func() time.Duration, solve func(p *policy.Policy, limit, window time.Duration) (Run, error)) ([]Run, error) {
	var runs []Run
	end, limit := now()+t.Window, t.Limit
	for k, p := range t.Policies {
		window := end - now()
		if t.RunAll {
			window = max(window/time.Duration(len(t.Policies)-k), 1)
		}
		if window <= 0 {
			break
		}
		run, err := solve(p, limit, window)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
		if run.Finished() && t.CapFactor > 0 {
			limit = min(limit, max(time.Duration(t.CapFactor*run.Seconds*float64(time.Second)), minCap))
		}
		if k == 0 && t.SkipIfSlow && !run.Finished() {
			break
		}
	}
	return runs, nil
}
