package tethernet

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func problemWith(t *testing.T, options map[string]string) (evaluate.Problem, *space.Space) {
	t.Helper()
	problem, err := Builtin().New(options)
	if err != nil {
		t.Fatal(err)
	}
	designs, err := space.New(problem.Catalog, problem.Variables)
	if err != nil {
		t.Fatal(err)
	}
	return problem, designs
}

// middle is the first row of the catalogue, with every variable at the middle of its range.
func middle(designs *space.Space) evaluate.Request {
	return evaluate.Request{ID: 1, Seed: 7, Inputs: designs.Inputs(designs.At(space.Row{}, slices.Repeat([]float64{0.5}, 17)))}
}

func TestEveryDesignOfTheStudyIsValid(t *testing.T) {
	_, designs := problemWith(t, nil)
	if designs.Catalog.Len() != 180 || len(designs.Variables) != 17 {
		t.Fatalf("%d rows and %d variables", designs.Catalog.Len(), len(designs.Variables))
	}
	ranges := map[int][]int{}
	for row, parts := range Catalog() {
		for _, bound := range []float64{0, 1} {
			design, err := DesignOf(evaluate.Request{Inputs: designs.Inputs(designs.At(space.RowOf(row), slices.Repeat([]float64{bound}, 17)))})
			if err != nil || design.Parts != parts {
				t.Fatalf("row %d gives %+v, %v", row, design.Parts, err)
			}
		}
		if row < 12 {
			ranges[parts.Knots] = append(ranges[parts.Knots], parts.ClosingIndex)
		}
	}
	if diff := cmp.Diff(map[int][]int{9: {-2, -1, 0}, 11: {-2, -1, 0, 1}, 13: {-3, -2, -1, 0, 1}}, ranges); diff != "" {
		t.Error(diff)
	}
}

func TestReplayRepeatsTheEvaluation(t *testing.T) {
	problem, designs := problemWith(t, map[string]string{"trajectory": "best"})
	response, err := problem.Simulate(t.Context(), middle(designs))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	var trajectory Trajectory
	if err := problem.Replay(middle(designs), &file); err != nil || json.Unmarshal(file.Bytes(), &trajectory) != nil {
		t.Fatal(err, "or the JSON is bad")
	}
	if trajectory.Capture.Fuel != response.Objective || !slices.Equal(trajectory.Capture.Constraints(), response.Constraints) {
		t.Errorf("recorded %+v, but answered %+v", trajectory.Capture, response)
	}
	last := trajectory.Frames[len(trajectory.Frames)-1]
	if trajectory.Version != 1 || len(trajectory.Frames) != 141 || last.Time != 35 || len(last.Bodies) != 86 || len(trajectory.Threads) != 149 {
		t.Errorf("version %d, %d frames, %d threads, and %d bodies at %g s",
			trajectory.Version, len(trajectory.Frames), len(trajectory.Threads), len(last.Bodies), last.Time)
	}
}

func TestTenScenariosAddFuelAndTakeTheWorstConstraints(t *testing.T) {
	one, designs := problemWith(t, nil)
	ten, _ := problemWith(t, map[string]string{"scenarios": "10"})
	first, _ := one.Simulate(t.Context(), middle(designs))
	all, err := ten.Simulate(t.Context(), middle(designs))
	if ratio := all.Objective / first.Objective; err != nil || ratio < 8 || ratio > 13 || all.Metrics["captures"] < 8 {
		t.Errorf("one scenario gives %+v and ten give %+v, %v", first, all, err)
	}
	for k := range first.Constraints {
		if all.Constraints[k] < first.Constraints[k] {
			t.Errorf("constraint %d is %g over ten scenarios, and %g in the first", k+1, all.Constraints[k], first.Constraints[k])
		}
	}
}

func TestBadInput(t *testing.T) {
	if _, err := Builtin().New(map[string]string{"scenarios": "3"}); !input.IsError(err) {
		t.Errorf("three scenarios: %v", err)
	}
	problem, designs := problemWith(t, nil)
	for name, value := range map[string]float64{"knots": 10, "closingIndex": 0.5, "netSide": -1, "modulus": 1e9, "unitMass": 0.6} {
		request := middle(designs)
		request.Inputs[name] = value
		if response, err := problem.Simulate(t.Context(), request); err != nil || !strings.Contains(response.Error, name) {
			t.Errorf("%s = %g gives %+v, %v", name, value, response, err)
		}
	}
	request := middle(designs)
	delete(request.Inputs, "v3")
	if _, err := problem.Simulate(t.Context(), request); !input.IsError(err) || !strings.Contains(err.Error(), "v3") {
		t.Errorf("without v3: %v", err)
	}
}

func TestCornersOfTheValidRangeStayStable(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for flown := 0; flown < 12; {
		design := Design{Parts: Parts{Knots: minKnots + 2*rng.IntN(2), ClosingIndex: -1}}
		for _, q := range design.quantities() {
			*q.value = q.valid[rng.IntN(2)]
		}
		design.AimX, design.AimY = [units]float64{}, [units]float64{} // so that it meets the target
		if design.Validate() != nil {
			continue
		}
		flown++
		// Nothing can travel a kilometre on the fuel that it has, unless the integrator blows up.
		if c := Simulate(design, nominal); !(c.Quality < 1000 && c.Fuel <= 2*design.UnitMass) {
			t.Errorf("%+v ends as %+v", design, c)
		}
	}
}
