package milp_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/espalier-ops/espalier/solvercore/input"
)

func TestSolutionsReadBackExactly(t *testing.T) {
	m, unknown := sample(), math.NaN()
	m.Columns[0].Name, m.Columns[2].Name = "two words", "#b"
	var file bytes.Buffer
	if err := m.WriteSolution(&file, []float64{10.0 / 3, 0, 1, 0, 0}); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		file.String(),
		"solution status: optimal solution found\r\n" + file.String() + "n unknown\r\n",
		"# Objective value = 1\n=obj= 1\n\ntwo words\t10/3\n#b 1",
	} {
		got, notes, err := m.ReadSolution(strings.NewReader(text), "start")
		if err != nil || notes != nil || !cmp.Equal(got, []float64{10.0 / 3, unknown, 1, unknown, unknown}, cmpopts.EquateNaNs()) {
			t.Errorf("%q gave %v, %q, %v", text, got, notes, err)
		}
	}
}

func TestSolutionFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "start: the solution file is empty",
		"x 1\nn one\n":        `start:2: "one" is not a number`,
		"x 1\nx 2\n":          `start:2: column "x" is given two different values`,
		"x\n":                 "start:1: expected a column's name and then its value",
		"apples 1\npears 2\n": `none of its 2 names, such as "apples"`,
	} {
		if _, _, err := sample().ReadSolution(strings.NewReader(text), "start"); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	_, notes, err := sample().ReadSolution(strings.NewReader("x 1\ngone 2\n"), "start")
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], `"gone"`) {
		t.Errorf("got %q, %v", notes, err)
	}
}
