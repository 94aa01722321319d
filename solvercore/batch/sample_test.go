package batch

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSpace(rows int, variables ...space.Variable) *space.Space {
	var cells [][]string
	for row := range rows {
		cells = append(cells, []string{strconv.Itoa(row)})
	}
	return must(space.New(must(space.NewCatalog(must(space.NewTable("parts", []string{"part"}, cells)))), variables))
}

func column(designs Designs, name string) []float64 {
	values := make([]float64, designs.Len())
	for i := range values {
		values[i] = must(designs.Request(i)).Inputs[name].(float64)
	}
	return values
}

func checkOnePerSlice(t *testing.T, points Points, count, dimensions int) {
	t.Helper()
	for dimension := range dimensions {
		taken := make([]bool, count)
		for point := range count {
			taken[int(points(point, dimension)*float64(count))] = true
		}
		if empty := slices.Index(taken, false); empty >= 0 {
			t.Fatalf("of %d points, none is in slice %d of dimension %d", count, empty, dimension)
		}
	}
}

func TestLatinHypercubeFillsEverySlice(t *testing.T) {
	for _, count := range []int{1, 2, 3, 16, 17, 200, 1025} {
		checkOnePerSlice(t, LatinHypercube(count, 6, int64(count)), count, 6)
	}
}

func TestLatinHypercubeAxesAndSeedsAreIndependent(t *testing.T) {
	const count = 2500 // so a correlation's standard deviation is 0.02
	var axes [][]float64
	for seed := range int64(4) {
		for dimension := range 5 {
			points, axis := LatinHypercube(count, 5, seed), make([]float64, count)
			for point := range axis {
				axis[point] = points(point, dimension)
			}
			for _, other := range axes {
				if r := stat.Correlation(axis, other, nil); math.Abs(r) > 0.08 {
					t.Errorf("seed %d, dimension %d has a correlation of %g with an earlier axis", seed, dimension, r)
				}
			}
			axes = append(axes, axis)
		}
	}
}

func TestSobolStartsWithThePublishedPolynomialsAndPoints(t *testing.T) {
	var polynomials []uint32
	for p := uint32(3); p < 64; p += 2 {
		if isPrimitive(p) {
			polynomials = append(polynomials, p)
		}
	}
	if diff := cmp.Diff([]uint32{3, 7, 11, 13, 19, 25, 37, 41, 47, 55, 59, 61}, polynomials); diff != "" {
		t.Error(diff)
	}
	second := sobolMatrices(2)[1]
	for k, m := range []uint32{1, 3, 5, 15, 17, 51} { // Pascal's triangle, modulo 2
		if second[k] != m<<(31-k) {
			t.Errorf("direction number %d is %#x", k, second[k])
		}
	}
}

func TestSobolIsEven(t *testing.T) {
	const dimensions, count = 18, 1024
	points := Sobol(count, dimensions, 5)
	checkOnePerSlice(t, points, count, dimensions)
	// Every pair of dimensions puts exactly its share in each cell of a 4 by 4 grid, and nearly every pair in 8 by 8.
	for cells, allowed := range map[int]int{4: 0, 8: 3} {
		uneven := 0
		for a := range dimensions {
			for b := range a {
				counts := make([]int, cells*cells)
				for point := range count {
					counts[int(points(point, a)*float64(cells))*cells+int(points(point, b)*float64(cells))]++
				}
				if slices.Max(counts) != count/cells/cells {
					uneven++
				}
			}
		}
		if uneven > allowed {
			t.Errorf("%d pairs of dimensions are uneven on a grid of %d by %[2]d", uneven, cells)
		}
	}
}

func TestSobolReachesTheLimitOnVariables(t *testing.T) {
	checkOnePerSlice(t, Sobol(256, space.MaxVariables+1, 1), 256, space.MaxVariables+1)
}

func TestSampleUsesTheRowsEqually(t *testing.T) {
	uses := map[float64]int{}
	for _, row := range column(must(Sample(newSpace(7, space.Variable{Name: "x", Max: 1}), LatinHypercube, 70, 1, 3)), "part") {
		uses[row]++
	}
	if diff := cmp.Diff(map[float64]int{0: 10, 1: 10, 2: 10, 3: 10, 4: 10, 5: 10, 6: 10}, uses); diff != "" {
		t.Error(diff)
	}
}

func TestRowsPerPointShareTheirVariables(t *testing.T) {
	s := newSpace(9, space.Variable{Name: "x", Max: 1})
	designs := must(Sample(s, Sobol, 38, 4, 3))
	rowsAt := map[float64][]float64{}
	rows := column(designs, "part")
	for i, x := range column(designs, "x") {
		if slices.Contains(rowsAt[x], rows[i]) {
			t.Errorf("row %g is repeated at x = %g", rows[i], x)
		}
		rowsAt[x] = append(rowsAt[x], rows[i])
	}
	if len(rowsAt) != 10 {
		t.Errorf("%d points, want 10", len(rowsAt))
	}
	if _, err := Sample(s, Sobol, 38, 10, 3); !input.IsError(err) {
		t.Errorf("more rows than there are: %v", err)
	}
}

func TestGrid(t *testing.T) {
	s := newSpace(2,
		space.Variable{Name: "log", Min: 1, Max: 100, Log: true}, space.Variable{Name: "few", Min: -1, Max: 0, Integer: true},
		space.Variable{Name: "many", Min: 0, Max: 10, Integer: true}, space.Variable{Name: "fixed", Min: 0.5, Max: 0.5})
	designs := must(Grid(s, 3, 0))
	distinct := map[string]bool{}
	for i := range designs.Len() {
		distinct[fmt.Sprint(must(designs.Request(i)).Inputs)] = true
	}
	if designs.Len() != 2*3*2*3 || len(distinct) != designs.Len() {
		t.Errorf("%d designs, %d of them distinct", designs.Len(), len(distinct))
	}
	for name, want := range map[string]string{"log": "[1 10 100]", "few": "[-1 0]", "many": "[0 5 10]", "fixed": "[0.5]"} {
		if got := fmt.Sprintf("%.6g", slices.Compact(slices.Sorted(slices.Values(column(designs, name))))); got != want {
			t.Errorf("%s takes %s, want %s", name, got, want)
		}
	}
	wide := newSpace(2, space.Variable{Name: "x", Max: 1}, space.Variable{Name: "y", Max: 1})
	if _, err := Grid(wide, 100_000, 0); !input.IsError(err) {
		t.Errorf("a grid past the limit: %v", err)
	}
}

func TestASampleHasItsCountOfLegalDesigns(t *testing.T) {
	s := newSpace(2, space.Variable{Name: "x", Max: 1})
	s.Rules = []space.Rule{{Excess: func(design space.Design) float64 { return design.Values[0] - 0.01 }}}
	for _, sampler := range []Sampler{LatinHypercube, Sobol} {
		values := column(must(Sample(s, sampler, 200, 1, 3)), "x")
		if mean := stat.Mean(values, nil); len(values) != 200 || slices.Max(values) > 0.01 || math.Abs(mean-0.005) > 0.0005 {
			t.Errorf("%d designs reach %v, with a mean of %v", len(values), slices.Max(values), mean)
		}
	}
}
