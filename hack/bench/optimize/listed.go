package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// frame is a pin-jointed truss of aluminium whose groups of bars take their areas from a list. Units are inches and kips.
type frame struct {
	name string
	// The first fixed nodes are supports.
	nodes [][]float64
	fixed int
	// bars holds two nodes and a group.
	bars [][3]int
	// loads has, for each case, the forces at some nodes.
	loads         []map[int][]float64
	maxDeflection float64
	areas         []float64
	// bestKnown is the areas of the lightest design in the literature.
	bestKnown []float64
}

const youngsModulus, poundsPerCubicInch, maxStress = 1e4, 0.1, 25

// tenBars is the cantilever of Rajeev and Krishnamoorthy (1992), with 42 standard sections.
var tenBars = frame{
	name:  "10-bar truss",
	nodes: [][]float64{{0, 360}, {0, 0}, {360, 360}, {360, 0}, {720, 360}, {720, 0}}, fixed: 2,
	bars:  [][3]int{{0, 2, 0}, {2, 4, 1}, {1, 3, 2}, {3, 5, 3}, {2, 3, 4}, {4, 5, 5}, {0, 3, 6}, {1, 2, 7}, {2, 5, 8}, {3, 4, 9}},
	loads: []map[int][]float64{{3: {0, -100}, 5: {0, -100}}}, maxDeflection: 2,
	areas: []float64{
		1.62, 1.8, 1.99, 2.13, 2.38, 2.62, 2.63, 2.88, 2.93, 3.09, 3.13, 3.38, 3.47, 3.55, 3.63, 3.84, 3.87, 3.88, 4.18, 4.22, 4.49,
		4.59, 4.8, 4.97, 5.12, 5.74, 7.22, 7.97, 11.5, 13.5, 13.9, 14.2, 15.5, 16, 16.9, 18.8, 19.9, 22, 22.9, 26.5, 30, 33.5,
	},
	bestKnown: []float64{33.5, 1.62, 22.9, 14.2, 1.62, 1.62, 7.97, 22.9, 22, 1.62},
}

// tower is the 72-bar truss of Wu and Chow (1995): four storeys, each with four groups of bars, and 32 areas.
func tower() frame {
	f := frame{
		name: "72-bar truss", fixed: 4, maxDeflection: 0.25,
		loads:     []map[int][]float64{{16: {5, 5, -5}}, {16: {0, 0, -5}, 17: {0, 0, -5}, 18: {0, 0, -5}, 19: {0, 0, -5}}},
		bestKnown: []float64{1.9, 0.5, 0.1, 0.1, 1.4, 0.5, 0.1, 0.1, 0.5, 0.5, 0.1, 0.1, 0.2, 0.6, 0.4, 0.6},
	}
	for tenths := range 32 {
		f.areas = append(f.areas, float64(tenths+1)/10)
	}
	for level := range 5 {
		z := 60 * float64(level)
		f.nodes = append(f.nodes, []float64{0, 0, z}, []float64{120, 0, z}, []float64{120, 120, z}, []float64{0, 120, z})
	}
	for low := 0; low < 16; low += 4 {
		high, group := low+4, low
		for corner := range 4 {
			next := (corner + 1) % 4
			f.bars = append(f.bars, [3]int{low + corner, high + corner, group}, [3]int{low + corner, high + next, group + 1},
				[3]int{low + next, high + corner, group + 1}, [3]int{high + corner, high + next, group + 2})
		}
		f.bars = append(f.bars, [3]int{high, high + 2, group + 3}, [3]int{high + 1, high + 3, group + 3})
	}
	return f
}

// analyse is the direct stiffness method. For each load case, the constraints are the greatest deflection and the greatest stress.
func (f frame) analyse(areas []float64) (response evaluate.Response) {
	dimensions := len(f.nodes[0])
	size := (len(f.nodes) - f.fixed) * dimensions
	stiffness := mat.NewSymDense(size, nil)
	var strains []*mat.VecDense // each bar's, by the displacements
	for _, bar := range f.bars {
		span := floats.SubTo(make([]float64, dimensions), f.nodes[bar[1]], f.nodes[bar[0]])
		length, strain := floats.Norm(span, 2), mat.NewVecDense(size, nil)
		for end, sign := range []float64{-1, 1} {
			for axis := 0; axis < dimensions && bar[end] >= f.fixed; axis++ {
				strain.SetVec((bar[end]-f.fixed)*dimensions+axis, sign*span[axis]/(length*length))
			}
		}
		stiffness.SymRankOne(stiffness, youngsModulus*areas[bar[2]]*length, strain)
		strains = append(strains, strain)
		response.Objective += poundsPerCubicInch * areas[bar[2]] * length
	}
	var factor mat.Cholesky
	factor.Factorize(stiffness)
	for _, load := range f.loads {
		forces, displacements := make([]float64, size), mat.NewVecDense(size, nil)
		for node, force := range load {
			copy(forces[(node-f.fixed)*dimensions:], force)
		}
		check(factor.SolveVecTo(displacements, mat.NewVecDense(size, forces)))
		stress := 0.0
		for _, strain := range strains {
			stress = max(stress, youngsModulus*math.Abs(mat.Dot(strain, displacements)))
		}
		response.Constraints = append(response.Constraints, mat.Norm(displacements, math.Inf(1))-f.maxDeflection, stress-maxStress)
	}
	return response
}

func (f frame) instance() instance {
	var variables []space.Variable
	for group := range f.bestKnown {
		variables = append(variables, space.Variable{Name: fmt.Sprint("area", group+1), Values: f.areas})
	}
	best := f.analyse(f.bestKnown)
	if slices.Max(best.Constraints) > 0 {
		check(fmt.Errorf("%s: the best known design has the constraints %v", f.name, best.Constraints))
	}
	s := must(space.New(space.Catalog{}, variables))
	return instance{
		Problem: search.Problem{Space: s}, name: f.name, optimum: best.Objective, relative: true,
		simulate: func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
			areas := make([]float64, len(variables))
			for group, v := range variables {
				areas[group] = request.Inputs[v.Name].(float64)
			}
			return f.analyse(areas), nil
		},
	}
}

// chain picks the cheapest parts whose losses sum to no more than a limit, one from each of twenty tables of fifty.
// It is a multiple-choice knapsack of our own, and dynamic programming gives its optimum.
func chain() instance {
	const tables, parts, maxLoss = 20, 50, 700
	r := dice{rand.New(rand.NewPCG(1, 1))}
	cheapest := make([]float64, maxLoss+1) // for each allowance of loss
	var catalog []*space.Table
	for t := range tables {
		var rows [][]string
		next := slices.Repeat([]float64{math.Inf(1)}, len(cheapest))
		scale := r.logBetween(200, 2000)
		for range parts {
			loss := int(r.logBetween(10, 200))
			price := math.Round(100*r.about(scale/float64(loss), 0.25)) / 100
			rows = append(rows, []string{fmt.Sprint(loss), fmt.Sprint(price)})
			for allowed := loss; allowed <= maxLoss; allowed++ {
				next[allowed] = min(next[allowed], cheapest[allowed-loss]+price)
			}
		}
		cheapest = next
		catalog = append(catalog, must(space.NewTable(fmt.Sprint("stage", t), []string{"loss", "price"}, rows)))
	}
	return instance{
		Problem: search.Problem{Space: must(space.New(must(space.NewCatalog(catalog...)), nil))},
		name:    "20 tables of 50 parts", optimum: cheapest[maxLoss], relative: true,
		simulate: func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
			var price, loss float64
			for _, table := range catalog {
				price += request.Inputs[table.Name+".price"].(float64)
				loss += request.Inputs[table.Name+".loss"].(float64)
			}
			return outcome(price, loss-maxLoss), nil
		},
	}
}
