package jobshop_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/shoptest"
)

func at(machine, start int) jobshop.Placement {
	return jobshop.Placement{Machine: machine, Start: start}
}

func TestCheckNamesTheBrokenRule(t *testing.T) {
	shop := mustRead(t, "job,machine,duration,release\nA,x,3,1\nA,y,2,\nB,x,4,\nB,y,0,\n")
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

const planCSV = `job,step,operation,machine,start,end
'=gear,1,cut,Säge,5,8
'=gear,2,drill,Press 1,8,12
"shaft, long",1,,Press 1,0,0
`

func TestTimetableIsReadBack(t *testing.T) {
	shop := mustRead(t, plan)
	schedule, _ := shop.Dispatch()
	timetable, err := shop.Timetable(schedule)
	if err != nil {
		t.Fatal(err)
	}
	var asCSV bytes.Buffer
	if err := timetable.WriteCSV(&asCSV); err != nil || asCSV.String() != planCSV {
		t.Fatalf("%v\n%s", err, &asCSV)
	}
	asJSON, _ := json.Marshal(timetable)
	for _, text := range []string{planCSV, string(asJSON), `{"result": "Optimal", "schedule": ` + string(asJSON) + "}"} {
		got, err := shop.ReadSchedule("start", strings.NewReader(text))
		if diff := cmp.Diff(schedule, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", text, err, diff)
		}
	}
}

func TestForeignTimetablesAreRefused(t *testing.T) {
	shop := mustRead(t, plan)
	for text, want := range map[string]string{
		planCSV + "axle,1,,Säge,0,1\n":                 "not in the shop",
		planCSV + "'=gear,1,,Säge,0,1\n":               "twice",
		planCSV[:strings.Index(planCSV, `"shaft`)]:     "missing",
		strings.Replace(planCSV, "Press 1", "Säge", 1): "cannot run on",
		`{"version": 2}`:                               "format version 2",
		`{"version": `:                                 "not a schedule",
	} {
		if _, err := shop.ReadSchedule("start", strings.NewReader(text)); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzReadSchedule(f *testing.F) {
	f.Add(planCSV)
	f.Add(`{"operations": [{"job": "=gear", "step": 1, "start": -4}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		shop := mustRead(t, plan)
		if schedule, err := shop.ReadSchedule("start", strings.NewReader(text)); err == nil {
			if _, err := shop.Check(schedule); err != nil {
				t.Fatal(err)
			}
		}
	})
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
