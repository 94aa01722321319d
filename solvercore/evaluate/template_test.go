package evaluate

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
)

var wing = Request{ID: 7, Seed: 42, Inputs: map[string]any{
	"span": 2.5e-9, "ribs": 1200000.0, "R1.value": 4700.0, "skin alloy": "7075-T6", "maker": `A "B"; $(touch x) @span@`, "spare": nil,
}}

func TestPlaceholders(t *testing.T) {
	for template, want := range map[string]string{
		"@span@ @ribs@ @R1@ @skin alloy@ [@spare@]": "2.5e-09 1200000 4700 7075-T6 []",
		"@evaluation@/@seed@":                       "7/42",
		"@ribs:%10.2E@|@R1:%06d@|@R1:%-8.1f@|":      "  1.20E+06|004700|4700.0  |",
		"print @m1[id]+@m2[id] a@b.org @ribs@":      "print @m1[id]+@m2[id] a@b.org 1200000",
		"@@span@@ @":                                "@span@ @",
		"@maker@":                                   `A "B"; $(touch x) @span@`,
	} {
		if got, err := fill(template, wing, false); err != nil || got != want {
			t.Errorf("%s gave %q, %v", template, got, err)
		}
	}
	if _, err := fill("title\nR1 a b @spam@", wing, false); err == nil || !strings.Contains(err.Error(), `line 2: there is no input called "spam"`) {
		t.Errorf("a misspelt name gave %v", err)
	}
	if _, err := fill("@x@", Request{Inputs: map[string]any{"x": "1\nshell touch x"}}, false); err == nil {
		t.Error("a value added a line to a deck")
	}
}

func FuzzFill(f *testing.F) {
	f.Add("@span:%8.3f@ @@ @skin alloy@ @x[1]@")
	f.Fuzz(func(t *testing.T, template string) {
		if got, err := fill(template, wing, true); err == nil && strings.Contains(got, "touch x") && !strings.Contains(template, "touch") {
			t.Errorf("code got the text in %q", got)
		}
	})
}

func templated(t *testing.T, command []string, templates map[string]string, outputs ...Output) *Templated {
	t.Helper()
	evaluator, err := NewTemplated(Program{Command: command, Home: t.TempDir(), TimeLimit: time.Minute}, templates, outputs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { evaluator.Close() })
	return evaluator
}

func TestOutputsAreReadByPatternCellAndPath(t *testing.T) {
	evaluator := templated(t, []string{"cat", "log.txt"}, map[string]string{
		"log.txt":     "lift = 1\r\nuplift = 9\r\nlift = @ribs@ at= 3\r\nFLUTTER SPEED  1.5D+02 m/s\r\nobjective: -3",
		"out/run.csv": "Results\ntime;drag\n0;1,5\n1;2,5\n2;3,5\n",
		"run.json":    `{"modes": [{"hz": 3}, {"hz": @R1@}], "a.b": true, "residual": NaN}`,
	},
		Output{Name: "lift"}, Output{Name: "objective"}, Output{Name: "flutter", Pattern: `^FLUTTER SPEED +(\S+)`},
		Output{Name: "last", File: "out/run.csv", Column: "drag"}, Output{Name: "first", File: "out/run.csv", Column: "Drag", Row: 1},
		Output{Name: "second", File: "out/run.csv", Column: "drag", Row: -2},
		Output{Name: "hz", File: "run.json", Path: "$.modes[1].hz"}, Output{Name: "ok", File: "run.json", Path: `["a.b"]`},
	)
	response, err := evaluator.Evaluate(t.Context(), wing)
	want := Response{ID: 7, Objective: -3, Metrics: map[string]float64{"lift": 1200000, "flutter": 150, "last": 3.5, "first": 1.5, "second": 2.5, "hz": 4700, "ok": 1}}
	if diff := cmp.Diff(want, response); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestACommandsFaultsAreFailuresNeverZeros(t *testing.T) {
	for _, c := range []struct {
		script string
		output Output
		want   string
	}{
		{"echo x = 1; echo singular >&2; exit 3", Output{}, "(exit status 3); its last output: x = 1\nsingular"},
		{"echo x = failed", Output{}, `output x: stdout.txt: "failed" is not a number`},
		{"echo x = nan", Output{}, "not a finite number"},
		{"echo x = 4.7k", Output{}, "is not a number"},
		{"echo y = 1", Output{}, "nothing matches; its last output: y = 1"},
		{"true", Output{File: "out.csv", Column: "x"}, "the command wrote no out.csv"},
		{"echo x", Output{Column: "x"}, "there is no row -1"},
		{`echo '{"a": [1]}'`, Output{Path: "a[1]"}, `leads nowhere at "1"`},
		{`echo '{"a": "1"}'`, Output{Path: "a"}, "not a finite number"},
		{"exit 75", Output{}, "exit status 75"},
	} {
		c.output.Name = "x"
		response, err := templated(t, []string{"sh", "-c", c.script}, nil, c.output).Evaluate(t.Context(), wing)
		if err != nil || !strings.Contains(response.Error, c.want) || response.Retry != (c.script == "exit 75") {
			t.Errorf("%s gave %+v, %v", c.script, response, err)
		}
	}
}

func TestValuesStayText(t *testing.T) {
	evaluator := templated(t, []string{"sh", "-c", `printf %s "$1" >got; echo "count = $#"`, "sh", "--maker=@maker@"}, nil, Output{Name: "count"})
	var got []byte
	evaluator.Keep = func(_ context.Context, _ Response, folder string) (err error) {
		got, err = os.ReadFile(filepath.Join(folder, "got"))
		return err
	}
	if response, err := evaluator.Evaluate(t.Context(), wing); err != nil || response.Metrics["count"] != 1 || string(got) != "--maker="+wing.Inputs["maker"].(string) {
		t.Errorf("the command got %q, and gave %+v, %v", got, response, err)
	}
	for _, code := range []*Templated{
		templated(t, []string{"sh", "-c", "echo x = 1 @maker@"}, nil, Output{Name: "x"}),
		templated(t, []string{"sh", "-ec", "@maker@"}, nil, Output{Name: "x"}),
		templated(t, []string{"sh", "run.sh"}, map[string]string{"run.sh": "echo x = 1 '@maker@'"}, Output{Name: "x"}),
	} {
		if _, err := code.Evaluate(t.Context(), wing); !input.IsError(err) || !strings.Contains(err.Error(), "run as code") {
			t.Errorf("%q gave %v", code.program.Command, err)
		}
	}
}

func TestEachEvaluationStartsClean(t *testing.T) {
	home := t.TempDir()
	writeFile(t, filepath.Join(home, "out.txt"), "x = 99") // from a run by hand
	program := Program{Command: []string{"sh", "-c", `[ @evaluation@ != 1 ] || echo x = 1 >"$0"`, "out.txt"}, Home: home}
	evaluator, err := NewTemplated(program, nil, []Output{{Name: "x", File: "out.txt"}})
	if err != nil {
		t.Fatal(err)
	}
	defer evaluator.Close()
	for id := 1; id <= 2; id++ {
		if response, err := evaluator.Evaluate(t.Context(), Request{ID: id}); err != nil || response.Failed() != (id == 2) {
			t.Errorf("evaluation %d gave %+v, %v", id, response, err)
		}
	}
}

func TestACommandIsEndedAtItsTimeLimit(t *testing.T) {
	evaluator := templated(t, []string{"sleep", "600"}, nil, Output{Name: "x"})
	evaluator.program.TimeLimit = 50 * time.Millisecond
	if response, err := evaluator.Evaluate(t.Context(), wing); err != nil || !strings.Contains(response.Error, "time limit") {
		t.Errorf("got %+v, %v", response, err)
	}
}
