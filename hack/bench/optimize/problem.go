package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/internal/fixture"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/optimize/search"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// instance is a problem with a known optimum.
type instance struct {
	search.Problem
	// name identifies the problem and its catalogue.
	name     string
	simulate evaluate.Func
	optimum  float64
	// relative makes errors shares of the optimum.
	relative bool
	// reference is the costs from which a hypervolume is measured, if there are several objectives.
	reference []float64
}

// errorOf is how far a feasible objective is from the optimum.
func (in instance) errorOf(objective float64, found bool) float64 {
	if !found {
		return math.Inf(1)
	}
	gap := in.Aims()[0].Cost(objective - in.optimum)
	if in.relative {
		gap /= math.Abs(in.optimum)
	}
	return max(gap, 0)
}

// thesisCase is one row of the thesis's Table 3.1.
type thesisCase struct {
	builtin string
	rows    int
	optimum float64
	// swarmError and networkError are the thesis's means for MDPSO and for its best GNN-MDPSO.
	swarmError, networkError float64
	// autoError is auto's target after autoEvaluations, if it has one.
	autoError       float64
	autoEvaluations int
}

var thesisCases = []thesisCase{
	{"psig20", 101, 93.811387665, 1.930, 0.044, 0.01, 200},
	{"psig20", 501, 93.811387665, 3.029, 0.446, 0, 0},
	{"psig20", 1001, 93.811387665, 0.595, 0.777, 0.01, 200},
	{"psig40", 101, 85.495767639, 48.398, 9.918, 0.05, 300},
	{"normcon40", 101, -32.629669717, 6.75, 5.651, 0.005, 300},
}

func (c thesisCase) String() string { return fmt.Sprintf("%s, %d rows", c.builtin, c.rows) }

// instance uses the public catalogue for an odd seed, if the data folder is there, and otherwise draws a fresh one.
func (c thesisCase) instance(seed int) instance {
	var problem evaluate.Problem
	for _, builtin := range evaluate.TestProblems() {
		if builtin.Name == c.builtin {
			problem = must(builtin.New(map[string]string{"rows": strconv.Itoa(c.rows), "catalogSeed": strconv.Itoa(seed)}))
		}
	}
	name := fmt.Sprintf("%s_cat%d", c.builtin, c.rows)
	if data := os.Getenv(fixture.DataEnv); data != "" && seed%2 == 1 {
		name += ".csv"
		file := must(os.Open(filepath.Join(data, "catalogs", name)))
		defer file.Close()
		problem.Catalog = must(space.NewCatalog(must(space.ReadTable(c.builtin, name, file))))
	}
	s := must(space.New(problem.Catalog, problem.Variables))
	return instance{Problem: search.Problem{Space: s}, name: name, simulate: problem.Simulate, optimum: c.optimum}
}

// engineering is a design problem in closed form. Its formula takes the catalogue's columns z, in
// order and with a text as the number of its level, and the variables x.
type engineering struct {
	name            string
	traits          string
	maximize, rough bool
	tables          []partsTable
	variables       []space.Variable
	formula         func(z, x []float64) evaluate.Response
	// balance sets one variable so that the equality holds. Only the reference solver may use it.
	balance func(z, x []float64)
}

// partsTable draws a table. A column whose name ends in $ is text.
type partsTable struct {
	columns string
	rows    int
	draw    func(r dice) []float64
}

type dice struct{ *rand.Rand }

func (r dice) between(low, high float64) float64    { return low + (high-low)*r.Float64() }
func (r dice) logBetween(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
func (r dice) about(value, spread float64) float64  { return value * math.Exp(spread*r.NormFloat64()) }
func (r dice) level(count int) float64              { return float64(r.IntN(count)) }

const levelPrefix = "kind-"

func (e engineering) space() *space.Space {
	var tables []*space.Table
	for t, parts := range e.tables {
		r, header := dice{rand.New(rand.NewPCG(uint64(parts.rows), uint64(t)))}, strings.Fields(parts.columns)
		rows := make([][]string, parts.rows)
		for i := range rows {
			for c, value := range parts.draw(r) {
				cell := strconv.FormatFloat(value, 'g', 4, 64)
				if strings.HasSuffix(header[c], "$") {
					cell = levelPrefix + cell
				}
				rows[i] = append(rows[i], cell)
			}
		}
		tables = append(tables, must(space.NewTable(header[0], header, rows)))
	}
	return must(space.New(must(space.NewCatalog(tables...)), e.variables))
}

// vectors turns named inputs into the formula's arguments.
func (e engineering) vectors(names []string, inputs map[string]any) (z, x []float64) {
	all := make([]float64, len(names))
	for i, name := range names {
		if level, isText := inputs[name].(string); isText {
			all[i] = must(strconv.ParseFloat(strings.TrimPrefix(level, levelPrefix), 64))
		} else {
			all[i] = inputs[name].(float64)
		}
	}
	split := len(all) - len(e.variables)
	return all[:split], all[split:]
}

func (e engineering) instance() instance {
	s := e.space()
	names := s.Names()
	return instance{
		Problem: search.Problem{Space: s, Goal: evaluate.Goal{Objectives: []evaluate.Objective{{Metric: evaluate.ObjectiveName, Maximize: e.maximize}}}}, name: e.name, relative: true,
		simulate: func(_ context.Context, request evaluate.Request) (evaluate.Response, error) {
			return e.formula(e.vectors(names, request.Inputs)), nil
		},
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
