// Package decompose bounds and solves a large model through its blocks, by Dantzig-Wolfe decomposition (1960).
//
// Many large models are small ones side by side, such as one for each site, joined by a few long linking rows. With a
// multiplier on each linking row in place of the row itself, the blocks can be solved one by one, and their optima add up
// to a bound on the whole (Lagrangian relaxation; Geoffrion, 1974). The bound holds for any multipliers, and with good
// ones it is tighter than the LP's.
package decompose

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	// No block has more than 1/minBlocks of the columns, or more than maxBlockColumns.
	minBlocks, maxBlockColumns = 8, 4000
	// minBlockColumns gathers tiny blocks, since each solve has a fixed cost.
	minBlockColumns = 100
	// The linking rows are at most one row in rowsPerLink, and at most maxLinks.
	rowsPerLink, maxLinks = 50, 500
)

// Blocks is a model taken apart. Its costs are minimised, whatever the model's sense.
type Blocks struct {
	model  *milp.Model
	links  []int // the linking rows
	blocks []block
	loose  []int         // the columns that only linking rows have, such as their slacks
	uses   [][]milp.Term // by column of the model: its coefficient in each linking row that has it
}

type block struct {
	*milp.Model
	columns []int // where its columns are in the whole model
}

// Find returns a model's blocks, or nil if a few rows do not separate it.
func Find(model *milp.Model) *Blocks {
	if len(model.Sets) > 0 || len(model.Indicators) > 0 {
		return nil
	}
	groups, links := join(model)
	if len(links) > min(len(model.Rows)/rowsPerLink, maxLinks) {
		return nil
	}
	b := &Blocks{model: model, links: links, uses: make([][]milp.Term, len(model.Columns))}
	for k, i := range links {
		columns, coefficients := model.Terms(i)
		for at, j := range columns {
			b.uses[j] = append(b.uses[j], milp.Term{Column: k, Value: coefficients[at]})
		}
	}
	b.fill(groups)
	if len(b.blocks) < minBlocks {
		return nil
	}
	return b
}

// LinkingRows returns the rows that join the blocks, in the order of their multipliers.
func (b *Blocks) LinkingRows() []int { return b.links }

// groups is a union-find forest over the columns. A root holds its group's size, negated.
type groups []int32

func (g groups) root(j int32) int32 {
	for g[j] >= 0 {
		if g[g[j]] >= 0 {
			g[j] = g[g[j]]
		}
		j = g[j]
	}
	return j
}

// join groups the columns row by row, shortest first. A row that would make a group too large is a linking row.
func join(model *milp.Model) (g groups, links []int) {
	order := make([]int, len(model.Rows))
	for i := range order {
		order[i] = i
	}
	length := func(i int) int32 { return model.Start[i+1] - model.Start[i] }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(a), length(b)) })
	g = slices.Repeat(groups{-1}, len(model.Columns))
	largest := min(len(model.Columns)/minBlocks, maxBlockColumns)
	var roots []int32
	for _, i := range order {
		columns, _ := model.Terms(i)
		roots = roots[:0]
		for _, j := range columns {
			roots = append(roots, g.root(j))
		}
		slices.Sort(roots)
		roots = slices.Compact(roots)
		var size int32
		for _, root := range roots {
			size -= g[root]
		}
		if int(size) > largest {
			links = append(links, i)
			continue
		}
		for _, root := range roots {
			g[root] = roots[0]
		}
		if len(roots) > 0 {
			g[roots[0]] = -size
		}
	}
	slices.Sort(links)
	return g, links
}

// fill makes the blocks' models.
func (b *Blocks) fill(g groups) {
	blockOf := map[int32]int{} // by root
	var rows []int
	size := minBlockColumns // of the last block
	for i := range b.model.Rows {
		columns, _ := b.model.Terms(i)
		if _, isLink := slices.BinarySearch(b.links, i); isLink || len(columns) == 0 {
			continue
		}
		rows = append(rows, i)
		root := g.root(columns[0])
		if _, placed := blockOf[root]; !placed {
			if size >= minBlockColumns {
				b.blocks = append(b.blocks, block{Model: &milp.Model{}})
				size = 0
			}
			blockOf[root] = len(b.blocks) - 1
			size -= int(g[root])
		}
	}
	places := make([]int, len(b.model.Columns))
	for j, column := range b.model.Columns {
		if k, placed := blockOf[g.root(int32(j))]; placed {
			column.Cost *= b.model.Sense()
			places[j] = b.blocks[k].AddColumn(column)
			b.blocks[k].columns = append(b.blocks[k].columns, j)
		} else {
			b.loose = append(b.loose, j)
		}
	}
	var terms []milp.Term
	for _, i := range rows {
		columns, coefficients := b.model.Terms(i)
		terms = terms[:0]
		for k, j := range columns {
			terms = append(terms, milp.Term{Column: places[j], Value: coefficients[k]})
		}
		b.blocks[blockOf[g.root(columns[0])]].AddRow("", b.model.Rows[i].Lower, b.model.Rows[i].Upper, terms...)
	}
}

// lagrangianCost is a column's cost with its use of the linking rows paid for.
func (b *Blocks) lagrangianCost(column int, multipliers []float64) float64 {
	cost := b.model.Sense() * b.model.Columns[column].Cost
	for _, use := range b.uses[column] {
		cost += multipliers[use.Column] * use.Value
	}
	return cost
}

// pricingProblem returns a block's model under the multipliers.
func (b *Blocks) pricingProblem(block block, multipliers []float64) *milp.Model {
	model := block.Variant()
	for k, j := range block.columns {
		model.Columns[k].Cost = b.lagrangianCost(j, multipliers)
	}
	return model
}

// constantTerm is what the bound has beside the blocks' optima: the offset, the linking rows' sides, and the loose columns
// at their best. A positive multiplier stands for a row's upper side, and a negative one for its lower side.
func (b *Blocks) constantTerm(multipliers []float64) float64 {
	total := b.model.Sense() * b.model.Offset
	for k, i := range b.links {
		total += milp.Cheapest(-multipliers[k], b.model.Rows[i].Lower, b.model.Rows[i].Upper)
	}
	for _, j := range b.loose {
		lower, upper := b.model.Columns[j].Hull()
		total += milp.Cheapest(b.lagrangianCost(j, multipliers), lower, upper)
	}
	return total
}
