package milp_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func rewritten(t *testing.T, model *milp.Model) *milp.Model {
	t.Helper()
	var file bytes.Buffer
	if err := model.WriteMPS(&file); err != nil {
		t.Fatal(err)
	}
	again, err := milp.Read(bytes.NewReader(file.Bytes()), "written")
	if err != nil {
		t.Fatalf("%v\n%s", err, &file)
	}
	return again
}

func TestWrittenModelsReadBackExactly(t *testing.T) {
	awkward := &milp.Model{Offset: 1.0 / 3}
	awkward.AddInteger("RHS", 0, milp.Inf, 1e-17)
	awkward.AddInteger("a_rather_long_name", -milp.Inf, -3, 0)
	awkward.AddContinuous("BOUND", 0, -1, 0.1+0.2)
	awkward.AddColumn(milp.Column{Name: "S1", Kind: milp.SemiContinuous, Upper: milp.Inf})
	awkward.AddRow("obj", -1e18, 1, terms(0, 1e15, 2, -1)...)
	awkward.AddRow("empty", -milp.Inf, 0)
	awkward.Sets = []milp.SOS{{Name: "S1", Type: 1, Members: terms(3, 1, 0, 2)}}
	models := []*milp.Model{{}, sample(), awkward}
	for seed := range uint64(300) {
		models = append(models, milptest.Random(seed))
	}
	for k, model := range models {
		again := rewritten(t, model)
		for j, column := range model.Columns {
			if column.Kind.Semi() && column.Upper == 0 { // written as the ordinary column with the same values
				model.Columns[j].Kind -= milp.SemiContinuous
				model.Columns[j].Lower = min(column.Lower, 0)
			}
		}
		if diff := cmp.Diff(model, again, sameMeaning); diff != "" {
			t.Fatalf("model %d: %s", k, diff)
		}
	}
}

func TestUnwritableNamesAreNumbered(t *testing.T) {
	model := sample()
	model.Columns[1].Name, model.Rows[0].Name = "two words", "tie"
	again := rewritten(t, model)
	if again.Columns[1].Name != "x1" || again.Rows[2].Name != "c2" || !cmp.Equal(again.Value, model.Value) {
		t.Errorf("got %+v", again)
	}
}
