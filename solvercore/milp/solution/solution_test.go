package solution_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
)

func example() (*milp.Model, milp.Result) {
	m := &milp.Model{Maximize: true, Offset: 1}
	m.AddContinuous("x[a,b]", 0, 9, 2)
	m.AddContinuous("=y", 0, 9, -1)
	m.AddRow("cap", -milp.Inf, 5, milp.Term{Column: 0, Value: 2})
	m.AddRow("x[a,b]", 1, 3, milp.Term{Column: 0, Value: 1}, milp.Term{Column: 1, Value: 1})
	return m, milp.Result{
		Outcome: milp.Outcome{Status: milp.Optimal, Progress: milp.Progress{Objective: 6, Bound: 6}},
		Values:  []float64{2.5, 0}, Duals: []float64{1, 0}, ReducedCosts: []float64{0, -1},
	}
}

// files returns the .sol, JSON and CSV files.
func files(t testing.TB, m *milp.Model, result milp.Result) (texts []string) {
	t.Helper()
	s := solution.New(m, result)
	for _, write := range []func(io.Writer) error{func(w io.Writer) error { return m.WriteResult(w, result) }, s.WriteJSON, s.WriteCSV} {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text.String())
	}
	return texts
}

func TestFilesHoldTheWholeAnswer(t *testing.T) {
	m, result := example()
	want := []string{
		"solution status: optimal solution found\nobjective value:                                    6\n" +
			"x[a,b]                                            2.5 \t(obj:2)\n",
		`{"formatVersion":1,"result":"Optimal","objective":6,"bound":6,` +
			`"columns":{"name":["x[a,b]","=y"],"value":[2.5,0],"reducedCost":[0,-1]},` +
			`"rows":{"name":["cap","x[a,b]"],"activity":[5,2.5],"slack":[0,0.5],"dual":[1,0]}}` + "\n",
		"name,value,type,slack,dual\nOptimal,6,result,,\n\"x[a,b]\",2.5,column,,0\n'=y,0,column,,-1\ncap,5,row,0,1\n\"x[a,b]\",2.5,row,0.5,0\n",
	}
	if got := files(t, m, result); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryFileIsAWarmStart(t *testing.T) {
	m, result := example()
	result.Values[1] = 1.0 / 3
	for _, text := range append(files(t, m, result), "Plan\r\nName;Value\r\nx[a,b];2,5\r\n=y;0,3333333333333333\r\n") {
		got, notes, err := solution.ReadStart(m, strings.NewReader(text), "start")
		if err != nil || notes != nil || !slices.Equal(got, result.Values) {
			t.Errorf("%q gave %v, %q, %v", text, got, notes, err)
		}
	}
}

func TestFilesWithNoSolutionSayWhyAndStartNothing(t *testing.T) {
	m, _ := example()
	for _, text := range files(t, m, milp.Result{Outcome: milp.Outcome{Status: milp.Infeasible, Progress: milp.Progress{Bound: math.Inf(-1)}}}) {
		got, notes, err := solution.ReadStart(m, strings.NewReader(text), "start")
		if !strings.Contains(strings.ToLower(text), "infeasible") || got != nil || len(notes) != 1 || err != nil {
			t.Errorf("%q gave %v, %q, %v", text, got, notes, err)
		}
	}
}

func TestBadStartsAreRefused(t *testing.T) {
	m, _ := example()
	for text, want := range map[string]string{
		`{"formatVersion":2,"columns":[]}`:         "format version 2",
		`{"x":1}`:                                  "not a solution",
		`{"columns":{"name":["x"],"value":[1,2]}}`: "differ in length",
		"name,value\n=y,one\n":                     "one",
	} {
		if _, _, err := solution.ReadStart(m, strings.NewReader(text), "start"); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAMPLReply(t *testing.T) {
	m, result := example()
	var reply bytes.Buffer
	if err := solution.New(m, result).WriteAMPL(&reply, "first\n\nsecond\n", "b3 0 1 0\t# problem\n"); err != nil {
		t.Fatal(err)
	}
	if want := "first\nsecond\n\nOptions\n3\n0\n1\n0\n2\n2\n2\n2\n1\n0\n2.5\n0\nobjno 0 0\n"; reply.String() != want {
		t.Errorf("got %q, want %q", &reply, want)
	}
}

// FuzzReadStart covers all three formats.
func FuzzReadStart(f *testing.F) {
	m, result := example()
	for _, text := range files(f, m, result) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values, _, err := solution.ReadStart(m, strings.NewReader(text), "start")
		if err != nil && !input.IsError(err) || values != nil && len(values) != len(m.Columns) {
			t.Fatal(values, err)
		}
	})
}
