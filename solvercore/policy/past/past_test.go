package past

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

func named(names ...string) *milp.Model {
	model := &milp.Model{}
	for _, name := range names {
		model.AddInteger(name, -9, 9, 1)
	}
	return model
}

func numbered(prefix string, count int) *milp.Model {
	model := &milp.Model{}
	for j := range count {
		model.AddBinary(fmt.Sprint(prefix, "[", j, "]"), 1)
	}
	return model
}

func throughJSON(t *testing.T, s Solutions) (read Solutions, size int) {
	t.Helper()
	text, err := json.Marshal(s)
	if err = errors.Join(err, json.Unmarshal(text, &read)); err != nil {
		t.Fatal(err)
	}
	return read, len(text)
}

func TestSolutionsFollowNames(t *testing.T) {
	var archive Archive
	archive.Add(0, "first", named("x[1,2]", "x[-1]", "x[1]", "gone"), []float64{1, -2, 3, 4})
	archive.Add(1, "second", named("x[1]", "late", "x[1,2]", "x[-1]"), []float64{0, 5, 1, 0})
	solutions, _ := throughJSON(t, archive.Solutions(math.MaxInt))
	model := named("new", "x[1]", "x[-1]", "late", "x(1_2)")
	model.AddContinuous("gone", 0, 9, 1)
	matched, err := solutions.Match(model)
	if got, want := fmt.Sprint(matched.Guesses()), "[[NaN 0 0 5 1 NaN] [NaN 3 -2 NaN 1 NaN]]"; err != nil || got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
	if fair := solutions.Without(map[string]bool{"second": true}); len(fair.List) != 1 || fair.List[0].Instance != "first" {
		t.Errorf("got %+v", fair)
	}
	if _, err := solutions.Match(named("late", "a", "b")); !errors.Is(err, ErrOtherColumns) {
		t.Errorf("a model with mostly other columns gave %v", err)
	}
}

func TestRecentWeeksAreKeptWhicheverSolveEndsFirst(t *testing.T) {
	const weeks, oldWeeks = 50, 10
	for seed := range uint64(5) {
		var archive Archive
		for _, week := range rand.New(rand.NewPCG(seed, 0)).Perm(weeks)[:40] {
			model := numbered("site", 100)
			if week < oldWeeks {
				model = numbered("depot", 90)
			}
			archive.Add(week, fmt.Sprint(week), model, slices.Concat(slices.Repeat([]float64{1}, 20+week%3), make([]float64, 100)))
		}
		solutions := archive.Solutions(math.MaxInt)
		matched, err := solutions.Match(numbered("site", 100))
		if err != nil || !solutions.Related() || len(matched.List) < 30 {
			t.Fatalf("seed %d: got %+v, %v", seed, matched, err)
		}
		for k := range matched.List {
			if slices.ContainsFunc(matched.Guess(k), math.IsNaN) {
				t.Errorf("seed %d: week %s, which had other columns, is used", seed, matched.List[k].Instance)
			}
		}
	}
}

func TestLargeSolutionsAreKeptAsFarAsThereIsRoom(t *testing.T) {
	const columns, weeks, room = 200_000, 6, 250 << 10
	model, random := numbered("x", columns), rand.New(rand.NewPCG(1, 0))
	var archive Archive
	values := make([]float64, columns)
	for week := range weeks {
		for j := range values {
			if week == 0 || random.IntN(20) == 0 {
				values[j] = float64(random.IntN(2))
			}
		}
		archive.Add(week, fmt.Sprint(week), model, values)
	}
	if all := archive.Solutions(16 << 20); len(all.List) != weeks || !all.Related() {
		t.Errorf("%d solutions of 100,000 ones were kept", len(all.List))
	}
	few, size := throughJSON(t, archive.Solutions(room))
	matched, err := few.Match(model)
	if err != nil || size > room || len(few.List) < 2 || len(few.List) == weeks || !slices.Equal(matched.Guess(0), values) {
		t.Errorf("%d solutions take %d bytes, %v", len(few.List), size, err)
	}
}

func TestOnlySolutionsThatAgreeBeyondChanceAreRelated(t *testing.T) {
	const columns = 1000
	model := numbered("x", columns)
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		density := 0.05 + 0.9*random.Float64()
		for _, related := range []bool{false, true} {
			var archive Archive
			for week := range 2 + random.IntN(5) {
				values := make([]float64, columns)
				for j := range values {
					draw := random.Float64()
					if related && random.IntN(5) > 0 {
						draw = float64(j) / columns
					}
					if draw < density {
						values[j] = 1
					}
				}
				archive.Add(week, "", model, values)
				solutions := archive.Solutions(math.MaxInt)
				if solutions.Related() != (related && week > 0) {
					t.Errorf("seed %d, density %.2f, %d weeks: want related %v", seed, density, week+1, related)
				}
			}
		}
	}
}

// FuzzValues reaches the varints, which a made-up file would hardly ever get through the compression to.
func FuzzValues(f *testing.F) {
	f.Add([]byte{4, 2, 4, 2, 5, 2, 4})
	model := named("a", "b", "c")
	f.Fuzz(func(t *testing.T, values []byte) {
		text, _ := json.Marshal(stored{
			Names: compressor().EncodeAll([]byte("a\x00b\x00c\x00"), nil), Instances: []string{""}, Values: compressor().EncodeAll(values, nil),
		})
		var s Solutions
		if json.Unmarshal(text, &s) != nil {
			return
		}
		if matched, err := s.Match(model); err == nil && len(matched.Guess(0)) != len(model.Columns) {
			t.Errorf("got %v", matched.Guess(0))
		}
	})
}

func TestInheritedSolutionsGiveWayToCheaperAndLaterOnes(t *testing.T) {
	var first, second Archive
	for week := range MaxSolutions {
		first.Add(week, fmt.Sprint("week", week), named("x"), []float64{5})
	}
	solutions, _ := throughJSON(t, first.Solutions(math.MaxInt))
	// The history has since lost all but two of those weeks, and gained one.
	second.Inherit(solutions, map[string]int{"week30": 0, "week31": 1, "week32": 2})
	if second.Wants(1) || !second.Wants(2) {
		t.Error("only the new week needs solving")
	}
	second.Add(0, "week30", named("x"), []float64{4})
	second.Add(1, "week31", named("x"), []float64{6})
	second.Add(2, "week32", named("x"), []float64{7})
	list := second.Solutions(math.MaxInt).List
	if got := fmt.Sprintf("%v %v %v %s", list[0].Values, list[1].Values, list[2].Values, list[len(list)-1].Instance); got != "[7] [5] [4] week1" {
		t.Errorf("got %s", got)
	}
}
