package decompose

import (
	"math"
	"slices"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// proposal is a solution of one block, which is a column of the master problem.
type proposal struct {
	values []float64
	cost   float64
	use    []milp.Term // of the linking rows
}

func (p proposal) lagrangianCost(multipliers []float64) float64 {
	cost := p.cost
	for _, use := range p.use {
		cost += multipliers[use.Column] * use.Value
	}
	return cost
}

// pool holds the known proposals of each block.
type pool struct {
	*Blocks
	proposals [][]proposal
}

func (b *Blocks) newPool() *pool { return &pool{b, make([][]proposal, len(b.blocks))} }

func (b *pool) add(block int, values []float64) {
	if values == nil || slices.ContainsFunc(b.proposals[block], func(p proposal) bool { return slices.Equal(p.values, values) }) {
		return
	}
	p := proposal{values: values, cost: b.blocks[block].Objective(values)}
	use := make([]float64, len(b.links))
	for k, j := range b.blocks[block].columns {
		for _, term := range b.uses[j] {
			use[term.Column] += term.Value * values[k]
		}
	}
	for link, amount := range use {
		if amount != 0 {
			p.use = append(p.use, milp.Term{Column: link, Value: amount})
		}
	}
	b.proposals[block] = append(b.proposals[block], p)
}

// addWhole takes each block's proposal from a guess at the whole model, where that settles the block and solves it.
func (b *pool) addWhole(guess []float64) {
	for k, block := range b.blocks {
		values := make([]float64, len(block.columns))
		for at, j := range block.columns {
			values[at] = guess[j]
		}
		if part := block.Fix(values); len(part.Columns) == 0 && part.Violated == nil {
			b.add(k, part.Whole(nil))
		}
	}
}

// cheapest returns a block's best known proposal under the multipliers, or the zero proposal.
func (b *pool) cheapest(block int, multipliers []float64) (best proposal) {
	for _, p := range b.proposals[block] {
		if best.values == nil || p.lagrangianCost(multipliers) < best.lagrangianCost(multipliers) {
			best = p
		}
	}
	return best
}

// dualMaster returns the dual of the restricted master problem, stabilised by a box round the centre (the boxstep method of
// Marsten, Hogan and Blankenship, 1975). Its first columns are the multipliers, and its optimum is the bound that they
// would give if the known proposals were all there are.
func (b *pool) dualMaster(centre, radius []float64) *milp.Model {
	lp := &milp.Model{Maximize: true, Offset: b.model.Sense() * b.model.Offset}
	for k := range b.links {
		lp.AddContinuous("", centre[k]-radius[k], centre[k]+radius[k], 0)
	}
	// under keeps a column at most the constant plus scale times the use times the multipliers.
	under := func(column int, constant, scale float64, use []milp.Term) {
		terms := []milp.Term{{Column: column, Value: 1}}
		for _, term := range use {
			terms = append(terms, milp.Term{Column: term.Column, Value: -scale * term.Value})
		}
		lp.AddRow("", -milp.Inf, scale*constant, terms...)
	}
	// atBest adds a column for the minimum of a Lagrangian cost times x, between two bounds.
	atBest := func(cost float64, use []milp.Term, lower, upper float64) {
		column := lp.AddContinuous("", -milp.Inf, milp.Inf, 1)
		if math.IsInf(lower, 0) && math.IsInf(upper, 0) {
			lp.Columns[column].Upper = 0
		}
		for _, end := range []float64{lower, upper} {
			if math.IsInf(end, 0) {
				under(lp.AddContinuous("", 0, 0, 0), cost, math.Copysign(1, end), use)
			} else {
				under(column, cost, end, use)
			}
		}
	}
	for k, i := range b.links {
		atBest(0, []milp.Term{{Column: k, Value: -1}}, b.model.Rows[i].Lower, b.model.Rows[i].Upper)
	}
	for _, j := range b.loose {
		lower, upper := b.model.Columns[j].Hull()
		atBest(b.model.Sense()*b.model.Columns[j].Cost, b.uses[j], lower, upper)
	}
	for _, proposals := range b.proposals {
		column := lp.AddContinuous("", -milp.Inf, milp.Inf, 1)
		for _, p := range proposals {
			under(column, p.cost, 1, p.use)
		}
	}
	return lp
}

// integerMaster returns the restricted master problem as a MILP, which picks one proposal for each block so that the linking
// rows hold, and a function that turns its solutions into points of the whole model.
func (b *pool) integerMaster() (model *milp.Model, whole func(choice []float64) []float64) {
	model = &milp.Model{Offset: b.model.Sense() * b.model.Offset}
	links := make([][]milp.Term, len(b.links))
	enter := func(column int, use []milp.Term) milp.Term {
		for _, term := range use {
			links[term.Column] = append(links[term.Column], milp.Term{Column: column, Value: term.Value})
		}
		return milp.Term{Column: column, Value: 1}
	}
	for _, j := range b.loose {
		column := b.model.Columns[j]
		column.Cost *= b.model.Sense()
		enter(model.AddColumn(column), b.uses[j])
	}
	for _, proposals := range b.proposals {
		var one []milp.Term
		for _, p := range proposals {
			one = append(one, enter(model.AddBinary("", p.cost), p.use))
		}
		model.AddRow("", 1, 1, one...)
	}
	for k, i := range b.links {
		model.AddRow("", b.model.Rows[i].Lower, b.model.Rows[i].Upper, links[k]...)
	}
	return model, func(choice []float64) []float64 {
		point := make([]float64, len(b.model.Columns))
		for k, j := range b.loose {
			point[j] = choice[k]
		}
		choice = choice[len(b.loose):]
		for k, proposals := range b.proposals {
			for at, value := range proposals[slices.Index(choice[:len(proposals)], 1)].values {
				point[b.blocks[k].columns[at]] = value
			}
			choice = choice[len(proposals):]
		}
		return point
	}
}
