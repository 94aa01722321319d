package tethernet

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// recordedTicks is the number of ticks between the frames of the built-in's trajectory: four frames a second.
const recordedTicks = 5

// labels follow the order of [Capture.Constraints].
var labels = evaluate.Labels{
	Objective:   "fuel (kg)",
	Constraints: []string{"capture quality over its limit", "tension over its limit", "pairs left open", "enclosure short of its limit"},
}

// Builtin is the evaluator tether-net. Its options are scenarios (1 or 10) and trajectory (best or none).
func Builtin() evaluate.Builtin {
	return evaluate.Builtin{Name: "tether-net", Revision: 2, New: configure}
}

func configure(options map[string]string) (evaluate.Problem, error) {
	targets := Scenarios()[:1]
	problem := evaluate.Problem{Replay: replay, Labels: labels}
	for name, value := range options {
		switch name + "=" + value {
		case "scenarios=1", "trajectory=best":
		case "scenarios=10":
			targets = Scenarios()
		case "trajectory=none":
			problem.Replay = nil
		default:
			return problem, input.Errorf("built-in tether-net: bad option %s=%q: it takes scenarios (1 or 10) and trajectory (best or none)", name, value)
		}
	}
	problem.Simulate = func(ctx context.Context, request evaluate.Request) (evaluate.Response, error) {
		return respond(ctx, request, targets)
	}
	for _, q := range new(Design).variables() {
		problem.Variables = append(problem.Variables, space.Variable{Name: q.name, Min: q.search[0], Max: q.search[1]})
	}
	table, err := catalogTable()
	if err == nil {
		problem.Catalog, err = space.NewCatalog(table)
	}
	return problem, err
}

// quantity ties an input to a field of a design.
type quantity struct {
	name  string
	value *float64
	// valid is what the simulator accepts. It keeps the model meaningful and a capture within a few seconds.
	valid [2]float64
	// search is a variable's range in the co-design study.
	search [2]float64
}

// columns lists the catalogue's numbers, but for the two whole ones.
func (p *Parts) columns() []quantity {
	return []quantity{
		{name: "thrust", value: &p.Thruster.Force, valid: [2]float64{0, 100}},
		{name: "specificImpulse", value: &p.Thruster.SpecificImpulse, valid: [2]float64{10, 10_000}},
		{name: "thrusterMass", value: &p.Thruster.Mass, valid: [2]float64{0, 20}},
		{name: "modulus", value: &p.Fibre.Modulus, valid: [2]float64{5, 500}},
		{name: "density", value: &p.Fibre.Density, valid: [2]float64{800, 10_000}},
	}
}

func (d *Design) variables() []quantity {
	var all []quantity
	perUnit := func(stem string, values *[units]float64, valid, search [2]float64) {
		for i := range values {
			all = append(all, quantity{stem + strconv.Itoa(i+1), &values[i], valid, search})
		}
	}
	perUnit("dx", &d.AimX, [2]float64{-100, 100}, [2]float64{-5, 5})
	perUnit("dy", &d.AimY, [2]float64{-100, 100}, [2]float64{-5, 5})
	perUnit("v", &d.Speed, [2]float64{-10, 10}, [2]float64{-1, 4})
	return append(all,
		quantity{"unitMass", &d.UnitMass, [2]float64{0.5, 20}, [2]float64{2, 3}},
		quantity{"threadRadius", &d.ThreadRadius, [2]float64{1e-4, 5e-3}, [2]float64{5e-4, 1.5e-3}},
		quantity{"cornerRadius", &d.CornerRadius, [2]float64{1e-5, 5e-3}, [2]float64{1e-4, 1.5e-3}},
		quantity{"netSide", &d.NetSide, [2]float64{10, 40}, [2]float64{19, 25}},
		quantity{"cornerLength", &d.CornerLength, [2]float64{0.2, 10}, [2]float64{0.5, 2}},
	)
}

func (d *Design) quantities() []quantity { return append(d.columns(), d.variables()...) }

func catalogTable() (*space.Table, error) {
	header := []string{"id"}
	for _, q := range new(Parts).columns() {
		header = append(header, q.name)
	}
	var rows [][]string
	for id, parts := range Catalog() {
		row := []string{strconv.Itoa(id)}
		for _, q := range parts.columns() {
			row = append(row, space.Format(*q.value))
		}
		rows = append(rows, append(row, strconv.Itoa(parts.Knots), strconv.Itoa(parts.ClosingIndex)))
	}
	return space.NewTable("tether-net", append(header, "knots", "closingIndex"), rows)
}

// DesignOf reads a request's inputs. A missing one is an [input.Error]; any other error is a design that cannot be flown.
func DesignOf(request evaluate.Request) (Design, error) {
	var d Design
	var knots, closingIndex float64
	for _, q := range append(d.quantities(), quantity{name: "knots", value: &knots}, quantity{name: "closingIndex", value: &closingIndex}) {
		var err error
		if *q.value, err = request.Number(q.name); err != nil {
			return d, err
		}
	}
	d.Knots, d.ClosingIndex = int(knots), int(closingIndex)
	if float64(d.Knots) != knots || float64(d.ClosingIndex) != closingIndex {
		return d, fmt.Errorf("knots and closingIndex must be small whole numbers, not %v and %v", knots, closingIndex)
	}
	return d, d.Validate()
}

// Validate reports a design that is outside what the simulator models.
func (d Design) Validate() error {
	for _, q := range d.quantities() {
		if math.IsNaN(*q.value) || *q.value < q.valid[0] || *q.value > q.valid[1] {
			return fmt.Errorf("%s is %v, and must be from %v to %v", q.name, *q.value, q.valid[0], q.valid[1])
		}
	}
	if d.Knots < minKnots || d.Knots > maxKnots || d.Knots%2 == 0 {
		return fmt.Errorf("knots is %d, and must be odd and from %d to %d", d.Knots, minKnots, maxKnots)
	}
	if lowest, highest := closingIndexRange(d.Knots); d.ClosingIndex < lowest || d.ClosingIndex > highest {
		return fmt.Errorf("closingIndex is %d, and with %d knots must be from %d to %d", d.ClosingIndex, d.Knots, lowest, highest)
	}
	if most := d.Thruster.Force * thrustTicks * tick / (d.Thruster.SpecificImpulse * standardGravity); most > d.UnitMass/2 {
		return fmt.Errorf("the thruster could burn %.3g kg, which is over half of unitMass", most)
	}
	return nil
}

func flightOptions(request evaluate.Request, scenario int, target r3.Vec) Options {
	return Options{Target: target, Seed: uint64(request.Seed) + uint64(scenario)<<32}
}

// respond flies every scenario. Fuel adds up, and each constraint takes its worst value.
func respond(ctx context.Context, request evaluate.Request, targets []r3.Vec) (evaluate.Response, error) {
	design, err := DesignOf(request)
	if input.IsError(err) {
		return evaluate.Response{}, err
	} else if err != nil {
		return evaluate.Failure(request.ID, "%v", err), nil
	}
	worst := Capture{LockedPairs: closingPairs, Enclosure: math.Inf(1)}
	var penalized, captures float64
	for scenario, target := range targets {
		if err := ctx.Err(); err != nil {
			return evaluate.Response{}, err
		}
		c := Simulate(design, flightOptions(request, scenario, target))
		worst = Capture{
			Fuel: worst.Fuel + c.Fuel, Impulse: worst.Impulse + c.Impulse,
			Quality: max(worst.Quality, c.Quality), TensionRatio: max(worst.TensionRatio, c.TensionRatio),
			LockedPairs: min(worst.LockedPairs, c.LockedPairs), Enclosure: min(worst.Enclosure, c.Enclosure),
			Penetration: max(worst.Penetration, c.Penetration),
		}
		penalized += c.Penalized()
		if c.Succeeded() {
			captures++
		}
	}
	return evaluate.Response{Objective: worst.Fuel, Constraints: worst.Constraints(), Metrics: map[string]float64{
		"penalized": penalized, "captures": captures, "impulse": worst.Impulse, "cqi": worst.Quality, "tensionRatio": worst.TensionRatio,
		"lockedPairs": float64(worst.LockedPairs), "enclosure": worst.Enclosure, "penetration": worst.Penetration,
	}}, nil
}

// replay writes the trajectory of a request's first scenario.
func replay(request evaluate.Request, w io.Writer) error {
	design, err := DesignOf(request)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(Record(design, flightOptions(request, 0, Scenarios()[0]), recordedTicks))
}
