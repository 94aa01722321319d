package jobshop

import (
	"fmt"
	"math"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// MaxMannePairs limits the pairs of operations that may meet on a machine in Manne's model.
// A 100x20 shop has 99,000.
const MaxMannePairs = 2_000_000

// Manne is a shop as the disjunctive MILP of Manne (1960): a start time s for each operation, and for each
// pair that may share a machine a binary y that says which goes first:
//
//	s[a] + p[a] <= s[b] + M (1 - y)        s[b] + p[b] <= s[a] + M' y
//
// The makespan of [Shop.Dispatch] is the horizon. It gives each start a window, and each M is the least that
// the two windows allow. A choice of machines adds a binary for each choice, which also releases those rows.
type Manne struct {
	Model *milp.Model

	shop     *Shop
	quick    Schedule
	horizon  int
	makespan int // its column
	steps    []manneStep
	orders   []manneOrder
}

// manneStep is an operation with its window and columns.
type manneStep struct {
	job, index       int
	choices          []Choice
	shortest         int
	earliest, latest int // starts
	start            int // its column
	firstChoice      int // the column of choices[0], if there are several
}

// manneOrder is the column that is 1 when step a goes before step b.
type manneOrder struct{ a, b, column int }

// use is a step's choice of one machine.
type use struct{ step, choice int }

// NewManne builds the model, whose objective is the makespan.
func NewManne(shop *Shop) (*Manne, error) {
	if !shop.Plain() {
		return nil, input.Errorf("Manne's model has only the makespan, choices of machine and release times, and this shop has more; use the jobshop engine")
	}
	m := &Manne{Model: &milp.Model{Name: "jobshop"}, shop: shop}
	m.quick, m.horizon = shop.Dispatch()
	m.makespan = m.Model.AddInteger("makespan", 0, float64(m.horizon), 1)
	for j := range shop.Jobs {
		m.addJob(j)
	}
	uses := make([][]use, len(shop.Machines))
	pairs := 0
	for i, step := range m.steps {
		for c, choice := range step.choices {
			if choice.Duration > 0 {
				pairs += len(uses[choice.Machine])
				uses[choice.Machine] = append(uses[choice.Machine], use{i, c})
			}
		}
		if pairs > MaxMannePairs {
			return nil, input.Errorf("the shop is too large for a MILP: over %d pairs of operations share a machine; use the jobshop engine", MaxMannePairs)
		}
	}
	columns, flexible := map[[2]int]int{}, shop.Flexible()
	for machine, list := range uses {
		for i, a := range list {
			for _, b := range list[i+1:] {
				m.addPair(a, b, columns)
			}
		}
		if flexible && len(list) > 0 {
			m.addLoad(machine, list)
		}
	}
	return m, nil
}

func (m *Manne) addJob(j int) {
	head, remaining, first := 0, 0, len(m.steps)
	for _, operation := range m.shop.Jobs[j].Operations {
		remaining += operation.Shortest().Duration
	}
	for k, operation := range m.shop.Jobs[j].Operations {
		head = max(head, operation.Release)
		step := manneStep{
			job: j, index: k, choices: operation.Choices, shortest: operation.Shortest().Duration,
			earliest: head, latest: m.horizon - remaining,
		}
		step.start = m.Model.AddContinuous(fmt.Sprintf("start_%d_%d", j, k), float64(step.earliest), float64(step.latest), 0)
		if len(step.choices) > 1 {
			step.firstChoice = len(m.Model.Columns)
			var terms []milp.Term
			for _, choice := range step.choices {
				terms = append(terms, term(m.Model.AddBinary(fmt.Sprintf("on_%d_%d_%d", j, k, choice.Machine), 0), 1))
			}
			m.Model.AddRow(fmt.Sprintf("choose_%d_%d", j, k), 1, 1, terms...)
		}
		m.steps = append(m.steps, step)
		head += step.shortest
		remaining -= step.shortest
	}
	for i, step := range m.steps[first:] {
		next := m.makespan
		if first+i+1 < len(m.steps) {
			next = m.steps[first+i+1].start
		}
		terms := []milp.Term{term(next, 1), term(step.start, -1)}
		for c, choice := range step.choices {
			if choice.Duration > step.shortest {
				terms = append(terms, term(step.firstChoice+c, step.shortest-choice.Duration))
			}
		}
		m.Model.AddRow(fmt.Sprintf("job_%d_%d", j, i), float64(step.shortest), milp.Inf, terms...)
	}
}

// addPair keeps two uses of a machine apart. Two steps have one order column however many machines they share.
func (m *Manne) addPair(a, b use, columns map[[2]int]int) {
	first, second := m.steps[a.step], m.steps[b.step]
	if first.job == second.job || m.overrun(a, b) <= 0 || m.overrun(b, a) <= 0 {
		return // the job or the windows already keep them apart
	}
	column, ok := columns[[2]int{a.step, b.step}]
	if !ok {
		column = m.Model.AddBinary(fmt.Sprintf("before_%d_%d_%d_%d", first.job, first.index, second.job, second.index), 0)
		columns[[2]int{a.step, b.step}] = column
		m.orders = append(m.orders, manneOrder{a.step, b.step, column})
	}
	m.addPrecedence(a, b, column, 1)
	m.addPrecedence(b, a, column, 0)
}

// overrun is the most by which a can end after b starts: the big M of the row that puts a first.
func (m *Manne) overrun(a, b use) int {
	return m.steps[a.step].latest + m.duration(a) - m.steps[b.step].earliest
}

func (m *Manne) duration(u use) int { return m.steps[u.step].choices[u.choice].Duration }

// addPrecedence makes a end before b starts if both use the machine and the order column equals when.
func (m *Manne) addPrecedence(a, b use, order, when int) {
	bigM := m.overrun(a, b)
	terms := []milp.Term{term(m.steps[a.step].start, 1), term(m.steps[b.step].start, -1), term(order, (2*when-1)*bigM)}
	upper := when*bigM - m.duration(a)
	for _, u := range []use{a, b} {
		if step := m.steps[u.step]; len(step.choices) > 1 {
			terms = append(terms, term(step.firstChoice+u.choice, bigM))
			upper += bigM
		}
	}
	m.Model.AddRow("", -milp.Inf, float64(upper), terms...)
}

// addLoad makes a machine's work fit in the makespan, without which the relaxation ignores the choice of machines.
func (m *Manne) addLoad(machine int, uses []use) {
	terms, fixed := []milp.Term{term(m.makespan, 1)}, 0
	for _, u := range uses {
		if step := m.steps[u.step]; len(step.choices) > 1 {
			terms = append(terms, term(step.firstChoice+u.choice, -m.duration(u)))
		} else {
			fixed += m.duration(u)
		}
	}
	m.Model.AddRow(fmt.Sprintf("load_%d", machine), float64(fixed), milp.Inf, terms...)
}

func term(column, value int) milp.Term { return milp.Term{Column: column, Value: float64(value)} }

// Start returns a complete, feasible point of the model. It is the given schedule, compacted; or the dispatched
// schedule, if that is shorter or none is given.
func (m *Manne) Start(schedule Schedule) ([]float64, error) {
	best, makespan := m.quick, m.horizon
	if schedule != nil {
		compact, length, err := m.shop.Compact(schedule)
		if err != nil {
			return nil, input.Errorf("the warm start: %w", err)
		}
		if length <= makespan {
			best, makespan = compact, length
		}
	}
	values := make([]float64, len(m.Model.Columns))
	values[m.makespan] = float64(makespan)
	for _, step := range m.steps {
		placement := best[step.job][step.index]
		values[step.start] = float64(placement.Start)
		for c, choice := range step.choices {
			if len(step.choices) > 1 && choice.Machine == placement.Machine {
				values[step.firstChoice+c] = 1
			}
		}
	}
	for _, order := range m.orders {
		if values[m.steps[order.a].start] < values[m.steps[order.b].start] {
			values[order.column] = 1
		}
	}
	return values, nil
}

// Schedule turns a solution of the model into a checked schedule and its makespan. Times are worked out again
// in integers from the solution's order, so the makespan may be below the objective of a solution that is not
// optimal. If it is above, the solver's tolerances have misled it, and its bound should not be trusted.
func (m *Manne) Schedule(values []float64) (Schedule, int, error) {
	if len(values) != len(m.Model.Columns) {
		return nil, 0, fmt.Errorf("the solution has %d values for %d columns", len(values), len(m.Model.Columns))
	}
	rough := m.shop.NewSchedule()
	for _, step := range m.steps {
		chosen := 0
		for c := 1; c < len(step.choices); c++ {
			if values[step.firstChoice+c] > values[step.firstChoice+chosen] {
				chosen = c
			}
		}
		// Rounding half-way starts one way keeps starts a whole duration apart in their order.
		rough[step.job][step.index] = Placement{Machine: step.choices[chosen].Machine, Start: int(math.Floor(values[step.start] + 0.51))}
	}
	schedule, _, err := m.shop.Compact(rough)
	if err != nil {
		return nil, 0, err
	}
	makespan, err := m.shop.Check(schedule)
	return schedule, makespan, err
}
