package lns

import (
	"math"
	"math/rand/v2"
	"slices"
)

// destroyer chooses the integer columns that a sub-MIP may change in a solution. Size is in a unit of its own.
type destroyer struct {
	firstSize float64
	// most is the size that frees everything.
	most func(around) int
	free func(a around, size int) []int32
}

// around is a solution in its graph.
type around struct {
	*graph
	solution []float64
	// support lists the integer columns that are not zero.
	support []int32
	random  *rand.Rand
}

// The first two suit blocks and time windows. The others suit assignments, where a freed zero is of no use unless the
// nonzero that excludes it is freed too. They leave every zero free, and presolving removes those that cannot move.
var destroyers = []destroyer{
	{firstSize: 128, most: around.countIntegers, free: around.cluster},
	{firstSize: 128, most: around.countIntegers, free: around.acrossLongRow},
	{firstSize: 16, most: around.countSupport, free: around.relatedSupport},
	{firstSize: 32, most: around.countSupport, free: around.randomSupport},
}

func newAround(g *graph, solution []float64, random *rand.Rand) around {
	a := around{graph: g, solution: solution, random: random}
	for _, j := range g.integers {
		if solution[j] != 0 {
			a.support = append(a.support, j)
		}
	}
	return a
}

func (a around) countIntegers() int { return len(a.integers) }

func (a around) countSupport() int { return len(a.support) }

// seed returns a column that would be cheaper if it moved, or any integer column if there is none.
func (a around) seed() int32 {
	var dear []int32
	for j, column := range a.model.Columns {
		cost := a.model.Sense() * column.Cost
		if cost > 0 && a.solution[j] > column.Lower || cost < 0 && a.solution[j] < column.Upper {
			dear = append(dear, int32(j))
		}
	}
	if dear == nil {
		dear = a.integers
	}
	return dear[a.random.IntN(len(dear))]
}

// cluster is the columns that are tied most closely to one.
func (a around) cluster(size int) []int32 { return a.neighbourhood([]int32{a.seed()}, size, a.random) }

// acrossLongRow grows from the columns of a long row, such as the capacity of one period, into each block that it links.
func (a around) acrossLongRow(size int) []int32 {
	const nearby, perSeed = 8, 4
	var longest []int32
	for _, j := range a.neighbourhood([]int32{a.seed()}, nearby, a.random) {
		for _, i := range a.rowsOf[j] {
			if columns, _ := a.model.Terms(int(i)); len(columns) > len(longest) {
				longest = columns
			}
		}
	}
	return a.neighbourhood(a.sample(longest, size/perSeed), size, a.random)
}

// relatedSupport is the zeros, and the nonzeros that are nearest to one column when each row has a random length.
func (a around) relatedSupport(size int) []int32 {
	var related []int32
	for j := range a.byDistance(a.seed(), a.random) {
		if len(related) >= size {
			break
		}
		if a.solution[j] != 0 && a.model.Columns[j].Kind.Integral() {
			related = append(related, j)
		}
	}
	return append(related, a.zeros()...)
}

func (a around) randomSupport(size int) []int32 {
	return append(a.sample(a.support, size), a.zeros()...)
}

func (a around) zeros() []int32 {
	return slices.DeleteFunc(slices.Clone(a.integers), func(j int32) bool { return a.solution[j] != 0 })
}

func (a around) sample(columns []int32, count int) []int32 {
	shuffled := slices.Clone(columns)
	a.random.Shuffle(len(shuffled), func(k, l int) { shuffled[k], shuffled[l] = shuffled[l], shuffled[k] })
	return shuffled[:min(count, len(shuffled))]
}

// guess fixes the integer columns but those listed. One that is in a single row stays free too: it is that row's slack.
func (a around) guess(free []int32) []float64 {
	guess := a.model.IntegersOf(a.solution, free...)
	for _, j := range a.slacks {
		guess[j] = math.NaN()
	}
	return guess
}
