// Package near finds integer columns that lie close together in a model's rows, which make a good sub-MIP.
package near

import (
	"math/rand/v2"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Graph joins the columns that share a row.
type Graph struct {
	// Integers lists the integer columns.
	Integers []int32

	model  *milp.Model
	rowsOf [][]int32
}

// NewGraph reads a model, which must not change afterwards.
func NewGraph(model *milp.Model) *Graph {
	g := &Graph{model: model, rowsOf: make([][]int32, len(model.Columns))}
	for i := range model.Rows {
		columns, _ := model.Terms(i)
		for _, j := range columns {
			g.rowsOf[j] = append(g.rowsOf[j], int32(i))
		}
	}
	for j, column := range model.Columns {
		if column.Kind.Integral() {
			g.Integers = append(g.Integers, int32(j))
		}
	}
	return g
}

// Around returns count integer columns. It begins with the first ones, and keeps adding the column that is tied most
// strongly to those that it has, or a random one if none is. A shared row ties less the longer it is.
func (g *Graph) Around(first []int32, count int, random *rand.Rand) (found []int32) {
	ties, taken := make([]float32, len(g.rowsOf)), make([]bool, len(g.rowsOf))
	var tied []int32 // columns with a tie that are not yet taken
	take := func(j int32) {
		if taken[j] {
			return
		}
		if taken[j] = true; g.model.Columns[j].Kind.Integral() {
			found = append(found, j)
		}
		for _, i := range g.rowsOf[j] {
			columns, _ := g.model.Terms(int(i))
			if len(columns) > count {
				continue // it ties everything together
			}
			for _, k := range columns {
				if ties[k] == 0 && !taken[k] {
					tied = append(tied, k)
				}
				ties[k] += 1 / float32(len(columns))
			}
		}
	}
	for _, j := range first {
		take(j)
	}
	for len(found) < min(count, len(g.Integers)) {
		if len(tied) == 0 {
			take(g.Integers[random.IntN(len(g.Integers))])
			continue
		}
		strongest := 0
		for k, j := range tied {
			if ties[j] > ties[tied[strongest]] {
				strongest = k
			}
		}
		j := tied[strongest]
		tied = slices.Delete(tied, strongest, strongest+1)
		take(j)
	}
	return found
}
