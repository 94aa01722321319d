package feature

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func catalogOf(t *testing.T, texts ...string) (catalog space.Catalog) {
	t.Helper()
	for _, text := range texts {
		table, err := space.ReadTable("parts", "parts.csv", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		catalog.Tables = append(catalog.Tables, table)
	}
	return catalog
}

func TestFeaturesOfAProduct(t *testing.T) {
	rows := Of(catalogOf(t, "id,mass,same,maker\n1,1,5,A\n2,10,5,B\n3,100,5,A\n4,,5,A", "teeth\n0\n8"))
	linear, logarithmic := make([]float64, rows.Width), make([]float64, rows.Width)
	rows.Fill(space.RowOf(1, 1), linear, logarithmic)
	if !floats.EqualApprox(linear, []float64{9./99 - 0.5, 0, 0.5, 0.5}, 1e-12) || !floats.EqualApprox(logarithmic, []float64{0, 0, 0.5, 0.5}, 1e-12) {
		t.Errorf("got %v and %v", linear, logarithmic)
	}
	if _, err := Encode(rows.Columns, catalogOf(t, "mass,maker,teeth\nheavy,A,1")); !input.IsError(err) {
		t.Errorf("text for a number gave %v", err)
	}
}

func TestNamesCountOnlyWhenNothingElseTellsRowsApart(t *testing.T) {
	for sizes, width := range map[int]int{100: 1, 10: 1 + codeWidth} {
		text := "name,size"
		for row := range 100 {
			text += fmt.Sprintf("\npart%d,%d", row, row%sizes)
		}
		if got := Of(catalogOf(t, text)).Width; got != width {
			t.Errorf("with %d sizes there are %d features, want %d", sizes, got, width)
		}
	}
}
