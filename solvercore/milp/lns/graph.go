package lns

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// graph joins the columns that share a row. Integer columns that lie close together in it make a good neighbourhood.
type graph struct {
	model    *milp.Model
	integers []int32
	rowsOf   [][]int32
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
		if column.Kind.Integral() {
			g.integers = append(g.integers, int32(j))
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
