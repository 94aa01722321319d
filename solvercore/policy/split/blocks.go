// Package split bounds a large model through its blocks.
//
// Many large models are small ones side by side, such as one for each site, that a few long rows link. With a price on
// each link in place of the link itself, the blocks can be solved one by one, and their optima add up to a bound on the
// whole (Lagrangian relaxation). It holds for any prices, and with good ones it is tighter than the LP's.
package split

import (
	"cmp"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

const (
	// No block has more than 1/fewestBlocks of the columns, or more than mostBlockColumns.
	fewestBlocks, mostBlockColumns = 8, 4000
	// fewestBlockColumns gathers tiny blocks, since each solve has a fixed cost.
	fewestBlockColumns = 100
	// The links are at most one row in rowsPerLink, and at most mostLinks.
	rowsPerLink, mostLinks = 50, 500
)

// Blocks is a model taken apart. Its costs are minimised, whatever the model's sense.
type Blocks struct {
	model  *milp.Model
	links  []int
	blocks []block
	loose  []int         // the columns that only links have, such as their slacks
	uses   [][]milp.Term // by column of the model: its coefficient in each link that has it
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
	if len(links) > min(len(model.Rows)/rowsPerLink, mostLinks) {
		return nil
	}
	b := &Blocks{model: model, links: links, uses: make([][]milp.Term, len(model.Columns))}
	for k, i := range links {
		columns, coefficients := model.Terms(i)
		for at, j := range columns {
			b.uses[j] = append(b.uses[j], milp.Term{Column: k, Value: coefficients[at]})
		}
	}
	if b.fill(groups); len(b.blocks) < fewestBlocks {
		return nil
	}
	return b
}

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

// join groups the columns row by row, shortest first. A row that would make a group too large is a link.
func join(model *milp.Model) (g groups, links []int) {
	order := make([]int, len(model.Rows))
	for i := range order {
		order[i] = i
	}
	length := func(i int) int32 { return model.Start[i+1] - model.Start[i] }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(a), length(b)) })
	g, largest := slices.Repeat(groups{-1}, len(model.Columns)), min(len(model.Columns)/fewestBlocks, mostBlockColumns)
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
		for k, root := range roots {
			if g[root] = roots[0]; k == 0 {
				g[root] = -size
			}
		}
	}
	slices.Sort(links)
	return g, links
}

// fill makes the blocks' models.
func (b *Blocks) fill(g groups) {
	blockOf := map[int32]int{} // by root
	var rows []int
	size := fewestBlockColumns // of the last block
	for i := range b.model.Rows {
		columns, _ := b.model.Terms(i)
		if _, isLink := slices.BinarySearch(b.links, i); isLink || len(columns) == 0 {
			continue
		}
		rows = append(rows, i)
		root := g.root(columns[0])
		if _, placed := blockOf[root]; !placed {
			if size >= fewestBlockColumns {
				b.blocks, size = append(b.blocks, block{Model: &milp.Model{}}), 0
			}
			blockOf[root], size = len(b.blocks)-1, size-int(g[root])
		}
	}
	places := make([]int, len(b.model.Columns))
	for j, column := range b.model.Columns {
		if k, placed := blockOf[g.root(int32(j))]; placed {
			column.Cost *= b.model.Sense()
			places[j], b.blocks[k].columns = b.blocks[k].AddColumn(column), append(b.blocks[k].columns, j)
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

// pricedCost is a column's cost with its use of the links paid for.
func (b *Blocks) pricedCost(column int, prices []float64) float64 {
	cost := b.model.Sense() * b.model.Columns[column].Cost
	for _, use := range b.uses[column] {
		cost += prices[use.Column] * use.Value
	}
	return cost
}

// priced returns a block's model under the prices.
func (b *Blocks) priced(block block, prices []float64) *milp.Model {
	model := block.Variant()
	for k, j := range block.columns {
		model.Columns[k].Cost = b.pricedCost(j, prices)
	}
	return model
}

// rest is what the bound has beside the blocks' optima: the offset, the links' sides, and the loose columns at their best.
// A positive price stands for a link's upper side, and a negative one for its lower side.
func (b *Blocks) rest(prices []float64) float64 {
	total := b.model.Sense() * b.model.Offset
	for k, i := range b.links {
		total += milp.Cheapest(-prices[k], b.model.Rows[i].Lower, b.model.Rows[i].Upper)
	}
	for _, j := range b.loose {
		lower, upper := b.model.Columns[j].Hull()
		total += milp.Cheapest(b.pricedCost(j, prices), lower, upper)
	}
	return total
}
