//go:build cgo

package conflict

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/engines"
	"github.com/espalier-ops/espalier/solvercore/milp/milptest"
)

func find(t *testing.T, model *milp.Model, limit time.Duration) Conflict {
	t.Helper()
	for _, engine := range engines.Auto.Engines {
		if _, err := engine.Version(); err != nil {
			t.Skip(err)
		}
	}
	return Find(t.Context(), engines.Auto, model, milp.Limits{Time: limit})
}

func TestConflicts(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"rows":        {"st\n other: x + z <= 50\n demand: x + y >= 10\n capacity: x + y <= 8\nend", []string{"demand", "capacity"}},
		"bounds":      {"st\n demand: x + y >= 10\n other: z >= 1\nbounds\n x <= 3\n y <= 4.5\n z <= 2\nend", []string{"demand", "x <= 3", "y <= 4.5"}},
		"one column":  {"st\n other: x + y >= 1\nbounds\n 5 <= y <= 2\nend", []string{"y >= 5", "y <= 2"}},
		"integrality": {"st\n other: x + y >= 1\n odd: 2 x + 2 y = 7\ngen\n x y\nend", []string{"odd"}},
		"a set":       {"st\n a: x >= 1\n b: y >= 1\n c: x + y <= 9\nsos\n s: S1:: x:1 y:2\nend", []string{"a", "b", "s"}},
		"indicators":  {"st\n on: b = 1 -> x >= 5\n off: b = 0 -> x >= 6\n other: y - x >= 0\nbounds\n x <= 4\nbin\n b\nend", []string{"on", "off", "x <= 4"}},
		"a big M":     {"st\n link: x - 1e9 b <= 0\n shut: b <= 0\n demand: x >= 0.5\n other: y >= 1\nbin\n b\nend", []string{"link", "shut", "demand"}},
	} {
		model, err := milp.Read(strings.NewReader("min\n x\n"+c.text), name)
		if err != nil {
			t.Fatal(err)
		}
		if got := find(t, model, time.Minute); !slices.Equal(got.Names, c.want) || !got.Irreducible {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestRowsAreIrreducibleByBruteForce(t *testing.T) {
	var checked int
	for seed := uint64(0); checked < 25; seed++ {
		model := milptest.Random(seed)
		model.Sets = nil
		if milptest.BruteForce(model) != nil {
			continue
		}
		checked++
		names := find(t, model, time.Minute).Names
		feasibleWithout := func(omitted string) bool {
			variant := model.Variant()
			for i := range variant.Rows {
				if name := model.RowName(i); name == omitted || !slices.Contains(names, name) {
					variant.Rows[i].Lower, variant.Rows[i].Upper = -milp.Inf, milp.Inf
				}
			}
			return milptest.BruteForce(variant) != nil
		}
		if feasibleWithout("") {
			t.Errorf("seed %d: %q can hold together", seed, names)
		}
		for i := range model.Rows {
			if name := model.RowName(i); slices.Contains(names, name) && !feasibleWithout(name) {
				t.Errorf("seed %d: %q does not need %s", seed, names, name)
			}
		}
	}
}

// chain has many rows, of which the last few cannot hold with the bounds at their ends.
func chain(length int) *milp.Model {
	m := &milp.Model{}
	m.AddContinuous("", 0, milp.Inf, 0)
	for j := range length {
		m.AddRow("", 1, milp.Inf, milp.Term{Column: m.AddContinuous("", 0, milp.Inf, 0), Value: 1}, milp.Term{Column: j, Value: -1})
	}
	m.Columns[length-3].Lower, m.Columns[length].Upper = 10000, 10002
	return m
}

func TestHiGHSNarrowsALargeModelDown(t *testing.T) {
	model := chain(3000)
	want := []string{"c2997", "c2998", "c2999", "x2997 >= 10000", "x3000 <= 10002"}
	if got := find(t, model, time.Minute); !slices.Equal(got.Names, want) {
		t.Errorf("got %+v, want %q", got, want)
	}
	hint := askEngine(t.Context(), engines.Auto, model, time.Minute)
	if len(hint) != 3 {
		t.Errorf("the engine's finder gave %d rows, want 3", len(hint))
	}
}

func TestNoTimeGivesNoConflict(t *testing.T) {
	if got := find(t, chain(3000), 1); got.Names != nil || got.Irreducible {
		t.Errorf("got %d names, irreducible %v", len(got.Names), got.Irreducible)
	}
}
