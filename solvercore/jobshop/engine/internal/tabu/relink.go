package tabu

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// relinkWork is the cost, for each operation, of making a starting point.
const relinkWork = 500

// member is a schedule in the pool.
type member struct {
	*flat.Solution
	order []int32
	place []int32 // by operation: how many go before it on its machine
}

func newMember(problem *flat.Problem, solution *flat.Solution) *member {
	m := &member{Solution: solution, order: planOf(solution).order, place: make([]int32, len(problem.Ops))}
	placed := make([]int32, problem.Machines)
	for _, op := range m.order {
		machine := solution.Choice[op].Machine
		m.place[op] = placed[machine]
		placed[machine]++
	}
	return m
}

func (m *member) Cost() float64 { return float64(m.Makespan) }

// Distance is roughly the number of swaps and changes of machine that turn one schedule into the other.
func (m *member) Distance(other *member) int {
	const changeOfMachine = 4
	total := 0
	for op, place := range m.place {
		if m.Choice[op] == other.Choice[op] {
			total += int(max(place-other.place[op], other.place[op]-place))
		} else {
			total += changeOfMachine
		}
	}
	return (total + 1) / 2
}

// randomPlan interleaves the jobs at random. An operation takes the quicker of two random machines.
func randomPlan(problem *flat.Problem, random *rand.Rand) plan {
	p := plan{order: make([]int32, len(problem.Ops)), choice: make([]flat.Choice, len(problem.Ops))}
	next := make([]int32, len(problem.Ops)) // by a job's first operation
	for i, op := range problem.Ops {
		p.order[i], next[i] = int32(i), int32(i)
		if op.Prev != flat.None {
			p.order[i] = p.order[op.Prev]
		}
		p.choice[i] = op.Choices[random.IntN(len(op.Choices))]
		if other := op.Choices[random.IntN(len(op.Choices))]; other.Duration < p.choice[i].Duration {
			p.choice[i] = other
		}
	}
	random.Shuffle(len(p.order), func(i, j int) { p.order[i], p.order[j] = p.order[j], p.order[i] })
	for i, job := range p.order {
		p.order[i] = next[job]
		next[job]++
	}
	return p
}

// relink walks about half way from one schedule to another. It only swaps neighbours in the order of all operations
// that the goal has the other way round, so every step keeps the jobs in order. Two schedules that are too close to
// have anything new between them are led off towards a random one instead.
func relink(problem *flat.Problem, from, to *member, random *rand.Rand) plan {
	const maxSteps = 10_000_000 // keeps a huge shop responsive
	p, goal := plan{slices.Clone(from.order), slices.Clone(from.Choice)}, plan{to.order, to.Choice}
	swaps, changeOneIn := from.Distance(to)/2, 2
	if minSwaps := 2 + len(p.order)/20; swaps < minSwaps {
		goal, swaps, changeOneIn = randomPlan(problem, random), minSwaps, 20
	}
	rank := make([]int32, len(p.order))
	for i, op := range goal.order {
		rank[op] = int32(i)
		if p.choice[op] != goal.choice[op] && random.IntN(changeOneIn) == 0 {
			p.choice[op] = goal.choice[op]
			swaps -= 2
		}
	}
	for steps := min(maxSteps, len(p.order)*len(p.order)); swaps > 0 && steps > 0; steps-- {
		// One operation slides either way until it meets one that it should not pass, or passes one on its machine.
		at, step := random.IntN(len(p.order)), 2*random.IntN(2)-1
		for ; at+step >= 0 && at+step < len(p.order); at, steps = at+step, steps-1 {
			op, other := p.order[at], p.order[at+step]
			if (rank[op] > rank[other]) != (step > 0) {
				break
			}
			p.order[at], p.order[at+step] = other, op
			if p.choice[op].Machine == p.choice[other].Machine {
				swaps--
				break
			}
		}
	}
	return p
}
