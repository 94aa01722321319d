package evaluate

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTableOfEvaluationsRoundTrips(t *testing.T) {
	request := Request{Inputs: map[string]any{"seed": 1e-7, "maker": "=A1"}}
	responses := []Response{
		{Objective: -7.5e-05, Constraints: []float64{888, -1}, Equalities: []float64{0.1}, Metrics: map[string]float64{"mass": 1.234}},
		{Error: "mesh failed:\n\"twice\""},
	}
	columns := Columns{Inputs: []string{"maker", "seed"}}
	columns.Include(responses[0])
	var file bytes.Buffer
	writer, err := NewTableWriter(&file, columns)
	write := func(response Response) error {
		return writer.Write(request, response, new(Goal{}.Judge(response, Shape{})))
	}
	if err != nil || write(responses[0]) != nil || write(responses[1]) != nil || writer.Flush() != nil {
		t.Fatal("writing failed", err)
	}
	if !strings.Contains(file.String(), "'=A1") {
		t.Errorf("a formula is not guarded in\n%s", &file)
	}
	reader, err := NewTableReader("evaluations.csv", &file, Goal{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range responses {
		stored, err := reader.Next()
		if diff := cmp.Diff(&want, stored.Response); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		seed, _ := stored.Inputs("seed", true)
		if maker, _ := stored.Inputs("maker", false); seed != "1e-07" || maker != "=A1" {
			t.Errorf("the inputs came back as %q and %q", seed, maker)
		}
	}
}

func TestAUsersTableMayHeadAMetricByItsName(t *testing.T) {
	goal := Goal{Objectives: []Objective{{Metric: "mass"}}}
	reader, err := NewTableReader("tests.csv", strings.NewReader("width,Mass\n1,2.5\n2,\n3,heavy\n"), goal)
	if err != nil {
		t.Fatal(err)
	}
	if stored, err := reader.Next(); err != nil || goal.Judge(*stored.Response, Shape{}).Costs[0] != 2.5 {
		t.Errorf("got %+v, %v", stored.Response, err)
	}
	if stored, err := reader.Next(); err != nil || stored.Response != nil {
		t.Errorf("a design that is yet to be evaluated gave %+v, %v", stored.Response, err)
	}
	if _, err := reader.Next(); err == nil || !strings.Contains(err.Error(), "line 4") {
		t.Errorf("a text gave %v", err)
	}
}
