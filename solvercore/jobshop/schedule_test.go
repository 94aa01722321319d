package jobshop_test

import (
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

func at(machine, start int) jobshop.Placement {
	return jobshop.Placement{Machine: machine, Start: start}
}

func TestCheckNamesTheBrokenRule(t *testing.T) {
	shop := mustRead(t, "2 2\n0 3 1 2\n0 4 1 0\n")
	shop.Machines, shop.Jobs[0].Operations[0].Release = []string{"x", "y"}, 1
	if makespan, err := shop.Check(jobshop.Schedule{{at(0, 1), at(1, 7)}, {at(0, 4), at(1, 8)}}); err != nil || makespan != 9 {
		t.Errorf("an operation of length zero needs no free machine, but got %d, %v", makespan, err)
	}
	for want, schedule := range map[string]jobshop.Schedule{
		"before its release":     {{at(0, 0), at(1, 4)}, {at(0, 4), at(1, 8)}},
		"before the step before": {{at(0, 1), at(1, 3)}, {at(0, 4), at(1, 8)}},
		`overlap on machine "x"`: {{at(0, 1), at(1, 4)}, {at(0, 3), at(1, 8)}},
		"cannot run it":          {{at(1, 1), at(1, 4)}, {at(0, 4), at(1, 8)}},
		"1 operations":           {{at(0, 1)}, {at(0, 4), at(1, 8)}},
		"0 jobs":                 {},
	} {
		if _, err := shop.Check(schedule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCompactRepairsAnyTimesAndLengthensNoSchedule(t *testing.T) {
	for seed := range uint64(300) {
		shop := shoptest.Odd(seed, 6, 5, 4)
		schedule, makespan := shop.Dispatch()
		if checked, err := shop.Check(schedule); err != nil || checked != makespan {
			t.Fatalf("seed %d: dispatched %d, checked %d: %v", seed, makespan, checked, err)
		}
		if _, length, _ := shop.Compact(schedule); length > makespan {
			t.Fatalf("seed %d: %d grew to %d", seed, makespan, length)
		}
		for j := range schedule {
			for k := range schedule[j] {
				schedule[j][k].Start = (j*7 + k*int(seed)) % 5
			}
		}
		compact, length, _ := shop.Compact(schedule)
		if checked, err := shop.Check(compact); err != nil || checked != length {
			t.Fatalf("seed %d: compacted to %d, checked %d: %v", seed, length, checked, err)
		}
	}
}

func TestManneStartIsFeasibleAndMapsBack(t *testing.T) {
	for seed := range uint64(300) {
		shop := shoptest.Odd(seed, 6, 5, 4)
		manne, err := jobshop.NewManne(shop)
		if err != nil {
			t.Fatal(err)
		}
		values, err := manne.Start(nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := manne.Model.Check(values); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if _, makespan, err := manne.Schedule(values); err != nil || float64(makespan) > manne.Model.Objective(values) {
			t.Fatalf("seed %d: makespan %d from objective %v: %v", seed, makespan, manne.Model.Objective(values), err)
		}
	}
}

func TestManneRefusesAHugeShop(t *testing.T) {
	routes := make([][]jobshop.Choice, 2100)
	for j := range routes {
		routes[j] = []jobshop.Choice{{Duration: 1}}
	}
	if _, err := jobshop.NewManne(jobshop.FromRoutes(1, routes)); !input.IsError(err) {
		t.Errorf("got %v", err)
	}
}
