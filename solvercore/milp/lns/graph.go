package lns

import (
	"container/heap"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// graph joins the columns that share a row. Integer columns that lie close together in it make a good neighbourhood.
type graph struct {
	model    *milp.Model
	integers []int32
	rowsOf   [][]int32
	// slacks are the integer columns that are in one row alone.
	slacks []int32
}

func newGraph(model *milp.Model) *graph {
	g := &graph{model: model, rowsOf: make([][]int32, len(model.Columns))}
	for i := range model.Rows {
		columns, _ := model.Terms(i)
		for _, j := range columns {
			g.rowsOf[j] = append(g.rowsOf[j], int32(i))
		}
	}
	for j, column := range model.Columns {
		if !column.Kind.Integral() {
			continue
		}
		g.integers = append(g.integers, int32(j))
		if len(g.rowsOf[j]) == 1 {
			g.slacks = append(g.slacks, int32(j))
		}
	}
	return g
}

// neighbourhood returns count integer columns. It begins with the seeds, and keeps adding the column that is tied most
// strongly to those that it has, or a random one if none is. A shared row ties less the longer it is.
func (g *graph) neighbourhood(seeds []int32, count int, random *rand.Rand) (found []int32) {
	ties, taken := make([]float32, len(g.rowsOf)), make([]bool, len(g.rowsOf))
	var frontier []int32 // columns with a tie that are not yet taken
	take := func(j int32) {
		if taken[j] {
			return
		}
		taken[j] = true
		if g.model.Columns[j].Kind.Integral() {
			found = append(found, j)
		}
		for _, i := range g.rowsOf[j] {
			columns, _ := g.model.Terms(int(i))
			if len(columns) > count {
				continue // such a row ties everything together
			}
			for _, k := range columns {
				if ties[k] == 0 && !taken[k] {
					frontier = append(frontier, k)
				}
				ties[k] += 1 / float32(len(columns))
			}
		}
	}
	for _, j := range seeds {
		take(j)
	}
	for len(found) < min(count, len(g.integers)) {
		if len(frontier) == 0 {
			take(g.integers[random.IntN(len(g.integers))])
			continue
		}
		strongest := 0
		for k, j := range frontier {
			if ties[j] > ties[frontier[strongest]] {
				strongest = k
			}
		}
		j := frontier[strongest]
		frontier = slices.Delete(frontier, strongest, strongest+1)
		take(j)
	}
	return found
}

// byDistance yields the columns that a seed is joined to, the nearest first. A row's length is random, in proportion
// to its terms, so that each call takes other paths.
func (g *graph) byDistance(seed int32, random *rand.Rand) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		seen, queued := make([]bool, len(g.rowsOf)), make([]bool, len(g.model.Rows))
		for queue := (&crossings{{columns: []int32{seed}}}); queue.Len() > 0; {
			nearest := heap.Pop(queue).(crossing)
			for _, j := range nearest.columns {
				if seen[j] {
					continue
				}
				seen[j] = true
				if !yield(j) {
					return
				}
				for _, i := range g.rowsOf[j] {
					if !queued[i] {
						queued[i] = true
						columns, _ := g.model.Terms(int(i))
						heap.Push(queue, crossing{columns, nearest.distance + random.ExpFloat64()*float64(len(columns))})
					}
				}
			}
		}
	}
}

// crossing is a row's columns, with the distance at which the row reaches them.
type crossing struct {
	columns  []int32
	distance float64
}

// crossings is a [heap.Interface] with the nearest on top.
type crossings []crossing

func (c *crossings) Len() int           { return len(*c) }
func (c *crossings) Less(a, b int) bool { return (*c)[a].distance < (*c)[b].distance }
func (c *crossings) Swap(a, b int)      { (*c)[a], (*c)[b] = (*c)[b], (*c)[a] }
func (c *crossings) Push(x any)         { *c = append(*c, x.(crossing)) }

func (c *crossings) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}
