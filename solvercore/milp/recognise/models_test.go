package recognise_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// style is a way to write a shop as a MILP.
type style struct {
	pairs pairForm
	times timeForm
	goal  goalForm
	// bigM is a multiple of the horizon.
	bigM                                         float64
	flexible, setups, releases, decimal          bool
	zeros, lags, integerTimes, everyStepEndsLast bool
}

type pairForm int

const (
	manne pairForm = iota
	twoBinaries
	atLeastOne
	liao
	liaoRanged
	indicators
	pairForms
)

type timeForm int

const (
	starts timeForm = iota
	ends
	equatedEnds
	trailingEnds
	timeForms
	// timesByMachine has a start and an end for each machine, which are zero unless it is chosen.
	timesByMachine
)

type goalForm int

const (
	makespan goalForm = iota
	tardiness
	completion
	maxLateness
	goalForms
)

func randomStyle(rng *rand.Rand) style {
	oneIn := func(n int) bool { return rng.IntN(n) == 0 }
	s := style{
		pairs: pairForm(rng.IntN(int(pairForms))), times: timeForm(rng.IntN(int(timeForms))), goal: goalForm(rng.IntN(int(goalForms))),
		bigM: []float64{1, 2, 100}[rng.IntN(3)], flexible: oneIn(3), setups: oneIn(3), releases: oneIn(2), decimal: oneIn(3),
		lags: oneIn(4), everyStepEndsLast: oneIn(2),
	}
	s.integerTimes = !s.decimal && oneIn(4)
	return s
}

// sum is a linear expression.
type sum struct {
	terms    []milp.Term
	constant float64
}

func column(j int) sum     { return sum{terms: []milp.Term{{Column: j, Value: 1}}} }
func number(x float64) sum { return sum{constant: x} }

func (s sum) plus(factor float64, other sum) sum {
	total := sum{slices.Clone(s.terms), s.constant + factor*other.constant}
	for _, t := range other.terms {
		total.terms = append(total.terms, milp.Term{Column: t.Column, Value: factor * t.Value})
	}
	return total
}

func not(binary sum) sum { return number(1).plus(-1, binary) }

type step struct {
	start, end sum
	// By machine: the durations, and the binaries of the choice.
	durations map[int]float64
	chosen    map[int]sum
	// spans has the start and the end by machine, where those are columns of their own.
	spans map[int][2]sum
}

// writer writes a random shop in a style. Its data depend on the seed, and not on how they are written.
type writer struct {
	*milp.Model
	style
	rng     *rand.Rand
	horizon float64
	steps   []*step
}

// short takes the rounding out of a sum of decimals, as a file's digits do.
func short(x float64) float64 { return math.Round(x*1000) / 1000 }

func (w *writer) between(lower float64, s sum, upper float64) int {
	return w.AddRow("", short(lower-s.constant), short(upper-s.constant), s.terms...)
}

func (w *writer) atLeast(s, other sum) int { return w.between(0, s.plus(-1, other), milp.Inf) }

func (w *writer) length(least, most int) float64 {
	whole, fraction := float64(least+w.rng.IntN(most-least+1)), float64(w.rng.IntN(20))/20
	if w.decimal {
		return whole + fraction
	}
	return whole
}

func (w *writer) time(cost float64) sum {
	if w.integerTimes {
		return column(w.AddInteger("", 0, milp.Inf, cost))
	}
	return column(w.AddContinuous("", 0, milp.Inf, cost))
}

func writeShop(seed uint64, jobs, machines int, s style) *milp.Model {
	w := &writer{Model: &milp.Model{}, style: s, rng: rand.New(rand.NewPCG(seed, 1)), horizon: float64(20*jobs*machines + 20)}
	var whole sum
	if s.goal == makespan || s.goal == maxLateness {
		whole = w.time(1)
	}
	for range jobs {
		ready := number(0)
		if release := w.length(0, 9); s.releases {
			ready = number(release)
		}
		var last *step
		for _, machine := range w.rng.Perm(machines) {
			last = w.addStep(machine, machines)
			w.atLeast(last.start, ready)
			ready = last.end
			if lag := w.length(0, 3); s.lags {
				ready = ready.plus(1, number(lag))
			}
			if s.goal == makespan && s.everyStepEndsLast {
				w.atLeast(whole, last.end)
			}
		}
		due, weight := number(w.length(4*machines, 9*machines)), w.length(1, 4)
		switch s.goal {
		case makespan:
			w.atLeast(whole, last.end)
		case maxLateness:
			w.atLeast(whole, last.end.plus(-1, due))
		case tardiness:
			w.atLeast(w.time(weight), last.end.plus(-1, due))
		default:
			w.between(0, w.time(weight).plus(-1, last.end), 0)
		}
	}
	for a := range w.steps {
		for b := a + 1; b < len(w.steps); b++ {
			w.addPair(w.steps[a], w.steps[b], machines)
		}
	}
	return w.Model
}

func (w *writer) addStep(machine, machines int) *step {
	s := &step{durations: map[int]float64{machine: w.length(4, 9)}, chosen: map[int]sum{machine: number(1)}}
	if w.zeros && w.rng.IntN(3) == 0 {
		s.durations[machine] = 0
	}
	duration := number(s.durations[machine])
	if other, length := w.rng.IntN(machines), w.length(4, 9); w.flexible && other != machine {
		s.durations[other] = length
		s.chosen[machine], s.chosen[other] = column(w.AddBinary("", 0)), column(w.AddBinary("", 0))
		w.between(1, s.chosen[machine].plus(1, s.chosen[other]), 1)
		duration = number(0).plus(s.durations[machine], s.chosen[machine]).plus(length, s.chosen[other])
	}
	w.steps = append(w.steps, s)
	if w.times == timesByMachine {
		w.addSpans(s, machines)
		return s
	}
	s.start = w.time(0)
	switch w.times {
	case starts:
		s.end = s.start.plus(1, duration)
	case ends:
		s.start, s.end = s.start.plus(-1, duration), s.start
	case equatedEnds:
		s.end = w.time(0)
		w.between(0, s.end.plus(-1, s.start).plus(-1, duration), 0)
	default:
		s.end = w.time(0)
		w.atLeast(s.end, s.start.plus(1, duration))
	}
	return s
}

func (w *writer) addSpans(s *step, machines int) {
	s.spans = map[int][2]sum{}
	for machine := range machines {
		if on, ok := s.chosen[machine]; ok {
			start, end, bigM := w.time(0), w.time(0), w.bigM*w.horizon
			w.atLeast(number(0).plus(2*bigM, on), start.plus(1, end))
			w.atLeast(end.plus(bigM, not(on)), start.plus(1, number(s.durations[machine])))
			s.start, s.end, s.spans[machine] = s.start.plus(1, start), s.end.plus(1, end), [2]sum{start, end}
		}
	}
}

// addPair keeps two steps apart on each machine that they share.
func (w *writer) addPair(a, b *step, machines int) {
	bigM := w.bigM * w.horizon
	for machine := range machines {
		onA, mayA := a.chosen[machine]
		onB, mayB := b.chosen[machine]
		if !mayA || !mayB {
			continue
		}
		// No set-up is as long as a step, so asking them of all pairs is asking them of neighbours.
		forth, back := b.start.plus(-1, a.end), a.start.plus(-1, b.end)
		if w.times == timesByMachine {
			forth, back = b.spans[machine][0].plus(-1, a.spans[machine][1]), a.spans[machine][0].plus(-1, b.spans[machine][1])
		}
		if there, here := w.length(0, 2), w.length(0, 2); w.setups {
			forth, back = forth.plus(-1, number(there)), back.plus(-1, number(here))
		}
		apart := not(onA).plus(1, not(onB))
		if w.times == timesByMachine && !w.setups && w.pairs != atLeastOne {
			apart = number(0) // a span of zeros comes before any other
		}
		first := w.AddBinary("", 0)
		before, after := column(first), not(column(first))
		form := w.pairs
		if (form == liao || form == liaoRanged) && (w.flexible || w.times >= equatedEnds) {
			form = manne
		}
		switch form {
		case twoBinaries:
			after = column(w.AddBinary("", 0))
			w.between(1, before.plus(1, after), 1)
		case atLeastOne:
			after = column(w.AddBinary("", 0))
			w.atLeast(before.plus(1, after), not(apart))
			apart = number(0)
		case liao:
			slack := column(w.AddContinuous("", 0, short(bigM+forth.constant+back.constant), 0))
			w.between(0, back.plus(bigM, before).plus(-1, slack), 0)
			continue
		case liaoRanged:
			w.between(0, back.plus(bigM, before), bigM+forth.constant+back.constant)
			continue
		case indicators:
			w.Indicators = append(w.Indicators,
				milp.Indicator{Row: w.atLeast(forth.plus(bigM, apart), number(0)), Column: first, When: 1},
				milp.Indicator{Row: w.atLeast(back.plus(bigM, apart), number(0)), Column: first, When: 0})
			continue
		default:
		}
		w.atLeast(forth.plus(bigM, not(before)).plus(bigM, apart), number(0))
		w.atLeast(back.plus(bigM, not(after)).plus(bigM, apart), number(0))
	}
}

// disguise returns the same problem with its rows and columns shuffled, scaled, negated and complemented.
func disguise(m *milp.Model, rng *rand.Rand) *milp.Model {
	factor := func() float64 { return []float64{1, -1, 0.37, -12.5, 1.0 / 3, 7}[rng.IntN(6)] }
	d := &milp.Model{Maximize: rng.IntN(2) == 0, Offset: m.Offset, Columns: make([]milp.Column, len(m.Columns))}
	// An old column is its shift plus its scale times the new one.
	places, scales, shifts := rng.Perm(len(m.Columns)), make([]float64, len(m.Columns)), make([]float64, len(m.Columns))
	for j, c := range m.Columns {
		scales[j] = 1
		switch {
		case c.Binary() && rng.IntN(2) == 0:
			scales[j], shifts[j] = -1, 1
		case c.Kind == milp.Continuous:
			scales[j], shifts[j] = factor(), float64(rng.IntN(2)*rng.IntN(50))
		}
		a, b := (c.Lower-shifts[j])/scales[j], (c.Upper-shifts[j])/scales[j]
		d.Columns[places[j]] = milp.Column{Kind: c.Kind, Lower: min(a, b), Upper: max(a, b), Cost: d.Sense() * c.Cost * scales[j]}
		d.Offset += c.Cost * shifts[j]
	}
	d.Offset *= d.Sense()
	conditions := m.IndicatorsByRow()
	for _, i := range rng.Perm(len(m.Rows)) {
		by, constant := factor(), 0.0
		terms := m.AppendTerms(nil, i)
		for k, t := range terms {
			terms[k], constant = milp.Term{Column: places[t.Column], Value: by * t.Value * scales[t.Column]}, constant+t.Value*shifts[t.Column]
		}
		a, b := by*(m.Rows[i].Lower-constant), by*(m.Rows[i].Upper-constant)
		row := d.AddRow("", min(a, b), max(a, b), terms...)
		if c, ok := conditions[i]; ok {
			d.Indicators = append(d.Indicators, milp.Indicator{Row: row, Column: places[c.Column], When: c.When ^ int(shifts[c.Column])})
		}
	}
	return d
}

// mutate makes one small change, after which the model may be anything.
func mutate(m *milp.Model, rng *rand.Rand) {
	i, j, k := rng.IntN(len(m.Rows)), rng.IntN(len(m.Columns)), rng.IntN(len(m.Value))
	row, c := &m.Rows[i], &m.Columns[j]
	small := float64(rng.IntN(19) - 9)
	switch rng.IntN(11) {
	case 0:
		row.Lower, row.Upper = row.Lower+small, row.Upper+small
	case 1:
		row.Lower, row.Upper = -milp.Inf, milp.Inf
	case 2:
		row.Lower, row.Upper = row.Lower+small/1000, row.Upper+small/1000
	case 3:
		m.Value[k] *= []float64{-1, 2, 0.5, 0.1, 1.001}[rng.IntN(5)]
	case 4:
		if !math.IsInf(row.Lower, 0) {
			row.Upper = row.Lower + math.Abs(small)*float64(rng.IntN(2))
		}
	case 5:
		if c.Binary() {
			c.Lower = float64(rng.IntN(2))
			c.Upper = c.Lower
		} else {
			c.Upper = c.Lower + float64(rng.IntN(40))
		}
	case 6:
		if !c.Binary() {
			c.Lower = min(c.Upper, 2*small)
		}
	case 7:
		c.Cost += math.Abs(small) / 4
	case 8:
		m.AddRow("", small, milp.Inf, milp.Term{Column: j, Value: 1}, milp.Term{Column: rng.IntN(len(m.Columns)), Value: -1})
	case 9:
		m.AddRow("", -milp.Inf, float64(rng.IntN(50)), milp.Term{Column: j, Value: 1}, milp.Term{Column: rng.IntN(len(m.Columns)), Value: 1})
	default:
		// This is often a duration of zero, or less.
		row.Lower, row.Upper = row.Lower-float64(4+rng.IntN(6)), row.Upper+float64(rng.IntN(2))
	}
}
