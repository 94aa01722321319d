package flat

import (
	"math"
	"slices"
)

// Prices put a price on each machine's time. Whatever they are, the operations of a schedule cost no more than all the
// time that the machines have, which ties the choice of machines to the makespan. The best prices are the duals of the
// linear program that shares the work out evenly.
type Prices struct {
	ofMachine []int64
	total     int64 // of all machines, for a unit of time
	// committed is the cost of each operation on its cheapest machine, and of the time that each machine must
	// stand idle at the start and the end.
	committed int64
}

// Cost returns what a choice costs.
func (p *Prices) Cost(c Choice) int64 { return p.ofMachine[c.Machine] * int64(c.Duration) }

// Cheapest returns the choice that costs least.
func (p *Prices) Cheapest(op *Op) Choice {
	best := op.Choices[0]
	for _, c := range op.Choices[1:] {
		if p.Cost(c) < p.Cost(best) {
			best = c
		}
	}
	return best
}

// Room returns how much a schedule that meets a deadline can spend beyond the cheapest choices.
func (p *Prices) Room(deadline int32) int64 { return p.total*int64(deadline) - p.committed }

// Bound returns the earliest deadline that leaves any room.
func (p *Prices) Bound() int32 { return int32((p.committed + p.total - 1) / p.total) }

// findPrices raises the price of busy machines and lowers that of idle ones, in ever smaller steps.
// The prices are whole numbers, so rounding cannot make a bound wrong.
func findPrices(problem *Problem) *Prices {
	const maxRounds, choiceBudget, totalPrice = 400, 5_000_000, 1 << 20
	idle, choices := idleTimes(problem)
	rounds := min(maxRounds, 1+choiceBudget/(choices+problem.Machines))
	weights, busy := slices.Repeat([]float64{1}, problem.Machines), make([]int64, problem.Machines)
	sum, value := float64(problem.Machines), -1.0
	var best *Prices
	for round := range rounds {
		p := &Prices{ofMachine: make([]int64, problem.Machines)}
		for m := range weights {
			weights[m] = max(weights[m]/sum, 1.0/totalPrice)
			p.ofMachine[m] = int64(weights[m] * totalPrice)
			p.total += p.ofMachine[m]
		}
		copy(busy, idle)
		for i := range problem.Ops {
			c := p.Cheapest(&problem.Ops[i])
			busy[c.Machine] += int64(c.Duration)
		}
		for m, time := range busy {
			p.committed += p.ofMachine[m] * time
		}
		mean := float64(p.committed) / float64(p.total)
		if mean > value {
			best, value = p, mean
		}
		if mean == 0 {
			break
		}
		step := 0.5 * math.Pow(0.005, float64(round)/float64(rounds))
		sum = 0
		for m := range weights {
			weights[m] *= 1 + step*min(1, float64(busy[m])/mean-1)
			sum += weights[m]
		}
	}
	return best
}

// idleTimes returns, by machine, the least time before its first operation plus the least after its last.
// It also counts the choices.
func idleTimes(problem *Problem) (idle []int64, choices int) {
	heads := slices.Repeat([]int32{math.MaxInt32}, problem.Machines)
	tails := slices.Clone(heads)
	for _, op := range problem.Ops {
		for _, c := range op.Choices {
			heads[c.Machine], tails[c.Machine] = min(heads[c.Machine], op.Head), min(tails[c.Machine], op.Tail)
		}
		choices += len(op.Choices)
	}
	idle = make([]int64, problem.Machines)
	for m := range idle {
		if heads[m] < math.MaxInt32 {
			idle[m] = int64(heads[m]) + int64(tails[m])
		}
	}
	return idle, choices
}
