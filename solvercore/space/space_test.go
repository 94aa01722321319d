package space

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
)

func tableOf(t *testing.T, name string, lines ...string) *Table {
	t.Helper()
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, strings.Split(line, ","))
	}
	table, err := NewTable(name, rows[0], rows[1:])
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func driveTrain(t *testing.T) *Space {
	t.Helper()
	catalog, err := NewCatalog(
		tableOf(t, "motor", "id,mass,maker", "007,1.50,A", "008,,B", "008,,B"),
		tableOf(t, "gear", "ratio,mass", "3,0.2", "5,2e15", "7,0.4"),
	)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(catalog, []Variable{{Name: "gain", Min: 1e-3, Max: 10, Log: true}, {Name: "teeth", Min: -1, Max: 2, Integer: true}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestProductOfTables(t *testing.T) {
	s := driveTrain(t)
	if s.Catalog.Len() != 6 {
		t.Fatalf("%d rows, want 6", s.Catalog.Len())
	}
	want := map[string]any{"id": "008", "motor.mass": nil, "maker": "B", "ratio": 5.0, "gear.mass": 2e15, "gain": 10.0, "teeth": -1.0}
	if diff := cmp.Diff(want, s.Inputs(s.At(s.Catalog.RowAt(4), []float64{1, 0}))); diff != "" {
		t.Error(diff)
	}
}

func TestLocateInvertsInputs(t *testing.T) {
	s, rng := driveTrain(t), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		design := s.Random(rng)
		if got, match := s.Locate(CellsOfInputs(s.Inputs(design))); match != Found || got.Key() != design.Key() {
			t.Fatalf("%v came back as %v, %v", design, got, match)
		}
		if again := s.At(design.Row, s.Unit(design)); math.Abs(again.Values[0]/design.Values[0]-1) > 1e-12 || again.Values[1] != design.Values[1] {
			t.Fatalf("%v came back from the unit box as %v", design, again)
		}
	}
	for name, c := range map[string]struct {
		value any
		want  Match
	}{"maker": {"C", Edited}, "id": {"009", Absent}, "ratio": {4.0, Absent}, "teeth": {0.5, Absent}} {
		inputs := s.Inputs(s.Random(rng))
		inputs[name] = c.value
		if _, got := s.Locate(CellsOfInputs(inputs)); got != c.want {
			t.Errorf("changing %s gave %v, want %v", name, got, c.want)
		}
	}
}

func TestIntegerValuesAreEquallyLikely(t *testing.T) {
	variable, counts := Variable{Min: -1, Max: 2, Integer: true}, map[string]int{}
	for _, point := range LatinHypercube(rand.New(rand.NewPCG(1, 1)), 400, 1) {
		counts[Format(variable.At(point[0]))]++
	}
	if diff := cmp.Diff(map[string]int{"-1": 100, "0": 100, "1": 100, "2": 100}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestSampledIndexesAreDistinct(t *testing.T) {
	sample := SampleIndexes(rand.New(rand.NewPCG(1, 1)), 5, 9)
	if slices.Sort(sample); !slices.Equal(sample, []int{0, 1, 2, 3, 4}) {
		t.Error(sample)
	}
}

func TestBadSpacesAreRefused(t *testing.T) {
	catalog := driveTrain(t).Catalog
	for _, variable := range []Variable{
		{Name: "a", Min: 2, Max: 1}, {Name: "a", Max: 1, Log: true}, {Name: "a", Max: 1.5, Integer: true},
		{Name: "a", Max: math.Inf(1)}, {Max: 1}, {Name: "ratio", Max: 1},
	} {
		if _, err := New(catalog, []Variable{variable}); !input.IsError(err) {
			t.Errorf("%+v gave %v", variable, err)
		}
	}
}

func TestTwentyTablesAreNotMultipliedOut(t *testing.T) {
	var tables []*Table
	for k := range 20 {
		lines := []string{fmt.Sprint("part", k)}
		for part := range 300 {
			lines = append(lines, fmt.Sprint(part))
		}
		tables = append(tables, tableOf(t, "", lines...))
	}
	catalog, err := NewCatalog(tables...)
	if err != nil {
		t.Fatal(err)
	}
	s := &Space{Catalog: catalog}
	used := map[int]bool{}
	for _, row := range catalog.Sample(rand.New(rand.NewPCG(1, 1)), 200) {
		used[row.Part(0)] = true
		row = row.With(19, 0).With(7, 256)
		var decoded Design
		encoded, _ := json.Marshal(Design{Row: row})
		if err := json.Unmarshal(encoded, &decoded); err != nil || decoded.Row != row {
			t.Fatalf("%v came back from %s as %v (%v)", row, encoded, decoded.Row, err)
		}
		inputs := s.Inputs(decoded)
		if found, _ := s.Locate(CellsOfInputs(inputs)); found.Row != row || inputs["part7"] != 256.0 {
			t.Fatalf("%v has the inputs %v, and was located at %v", row, inputs, found.Row)
		}
	}
	if len(used) < 100 {
		t.Errorf("200 rows have only %d parts of the first table", len(used))
	}
}

func TestLevelsAreTheValuesThatWereWritten(t *testing.T) {
	for want, variable := range map[string]Variable{
		"[-0.3 -0.2 -0.1 0 0.1 0.2 0.3]": {Min: -0.3, Max: 0.35, Step: 0.1},
		"[10 15 20]":                     {Min: 10, Max: 24, Step: 5, Integer: true},
		"[1e-09 2.2e-09 4700]":           {Values: []float64{4700, 1e-9, 2.2e-9, 4700}},
	} {
		variable.Name = "x"
		s, err := New(Catalog{}, []Variable{variable})
		if err != nil {
			t.Fatal(err)
		}
		variable = s.Variables[0]
		counts := map[float64]int{}
		for _, point := range LatinHypercube(rand.New(rand.NewPCG(1, 1)), 210, 1) {
			value := variable.At(point[0])
			counts[value]++
			if !variable.Allows(value) || variable.Allows(value*1.01+1e-12) || variable.At(variable.Unit(value)) != value {
				t.Errorf("%s: %v does not come back", want, value)
			}
		}
		if got := fmt.Sprint(slices.Sorted(maps.Keys(counts))); got != want || counts[variable.Max] != 210/len(counts) {
			t.Errorf("the levels are %v, want equal shares of %s", counts, want)
		}
	}
}

func TestASpreadsheetsFileReadsLikeACleanOne(t *testing.T) {
	read := func(text string) map[string]any {
		parts, err := ReadTable("parts", "parts.csv", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return (&Space{Catalog: Catalog{Tables: []*Table{parts}}}).Inputs(Design{Row: RowOf(1)})
	}
	clean := read("code,mass,size\n001,2,big\n002,1.5,\"1,5\"\n")
	if diff := cmp.Diff(map[string]any{"code": "002", "mass": 1.5, "size": "1,5"}, clean); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(clean, read("\ufeff;code;mass;size\r\n0;001;2;big\r\n\r\n1;002;1,5;1,5\r\n")); diff != "" {
		t.Error(diff)
	}
}

func TestAStrayTextAmongNumbersIsNamed(t *testing.T) {
	columns := tableOf(t, "parts", "mass,maker", "1,A", "n/a,3", "2,B").Columns
	if text, found := columns[0].OddText(); !found || text != "n/a" {
		t.Errorf("got %q, %v", text, found)
	}
	if text, found := columns[1].OddText(); found {
		t.Errorf("a text column gave %q", text)
	}
}

func TestFormattedNumbersAreNumbers(t *testing.T) {
	for _, text := range []string{
		"rating;price\n5 700;3,98\n11\u00a0400;1 213,73\n",
		"rating,price\n5700,$3.98\n11400,\"$1,213.73\"\n",
		"rating;price\n5'700;3,98 €\n11'400;1.213,73 €\n",
	} {
		parts, err := ReadTable("parts", "parts.csv", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]Column{{Name: "rating", Numbers: []float64{5700, 11400}}, {Name: "price", Numbers: []float64{3.98, 1213.73}}}, parts.Columns); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
	if _, err := ReadTable("parts", "parts.csv", strings.NewReader("id,price\na,$3\nb,€4\n")); !input.IsError(err) {
		t.Errorf("two currencies gave %v", err)
	}
}

func TestNumbersWithUnitsAreNamed(t *testing.T) {
	columns := tableOf(t, "parts", "bore,share,code", "10 mm,12%,007", "12 mm,5%,008").Columns
	for c, want := range []bool{true, true, false} {
		if text, found := columns[c].OddText(); found != want {
			t.Errorf("column %s gave %q, %v", columns[c].Name, text, found)
		}
	}
}
