package plan_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// The schedule of gears, as the first release wrote it.
const (
	gearsCSV = `job,step,operation,machine,start,end
'=gear,1,cut,Säge,5,8
'=gear,2,drill,Press 1,8,12
"shaft, long",1,,Press 1,0,0
`
	gearsJSON = `{"version":1,"makespan":12,"operations":[{"job":"=gear","step":1,"operation":"cut","machine":"Säge","start":5,"end":8},` +
		`{"job":"=gear","step":2,"operation":"drill","machine":"Press 1","start":8,"end":12},` +
		`{"job":"shaft, long","step":1,"machine":"Press 1","start":0,"end":0}]}`
)

func TestAPlainScheduleKeepsItsFirstForm(t *testing.T) {
	p := mustRead(t, gears, plan.Options{})
	for _, text := range []string{gearsCSV, gearsJSON, `{"result": "Optimal", "schedule": ` + gearsJSON + "}"} {
		schedule, notes, err := p.ReadStart(t.Context(), *inline(text))
		if err != nil || notes != nil {
			t.Fatal(err, notes)
		}
		timetable, err := p.Timetable(schedule)
		if err != nil {
			t.Fatal(err)
		}
		if asJSON, _ := json.Marshal(timetable); string(asJSON) != gearsJSON || asCSV(t, p, timetable) != gearsCSV {
			t.Errorf("%s became %s", text, asJSON)
		}
	}
}

// forms returns a timetable in each form that it is written in.
func forms(t *testing.T, p *plan.Plan, timetable *plan.Timetable) map[string]string {
	t.Helper()
	asJSON, _ := json.Marshal(timetable)
	book, err := timetable.Workbook()
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"CSV": asCSV(t, p, timetable), "JSON": string(asJSON), "workbook": string(book)}
}

func TestEachFormOfADatedScheduleIsReadBack(t *testing.T) {
	p := mustRead(t, "erp.xlsx", plan.Options{TimeZone: "America/New_York", Calendar: file("days,open from,open until\nMon-Fri,06:00,14:00\n"), Objective: "makespan"})
	want := solved(t, p)
	for name, text := range forms(t, p, want) {
		schedule, _, err := p.ReadStart(t.Context(), *inline(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, err := p.Timetable(schedule)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestForeignSchedulesAreRefused(t *testing.T) {
	p := mustRead(t, gears, plan.Options{})
	for text, want := range map[string]string{
		"job,step,start\naxle,1,0\n":           "none of the plan's operations",
		"job,step,start\n=gear,1,2027-01-04\n": "has dates",
		gearsCSV + "'=gear,1,,Säge,0,1\n":      "twice",
		`{"version": 3}`:                       "format version 3",
		`{"version": `:                         "not a schedule",
	} {
		if _, _, err := p.ReadStart(t.Context(), *inline(text)); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

const orders = `job,machine,duration (h),due,customer
A,Saw,2,2027-01-04 08:00,=1+1
B,Saw,2,2027-01-04 10:00,Acme
B,Drill,1.5,2027-01-04 10:00,Acme
`

func TestALateOrderNamesItsChain(t *testing.T) {
	p := mustRead(t, orders, plan.Options{Now: "2027-01-04 06:00", Calendar: file("machine,closed from,closed until\nDrill,2027-01-04 10:30,2027-01-04 11:00\n")})
	timetable := solved(t, p)
	const want = `job,step,operation,machine,start,end,due,lateness (h),customer
A,1,,Saw,2027-01-04 06:00,2027-01-04 08:00,2027-01-04 08:00,0,'=1+1
B,1,,Saw,2027-01-04 08:00,2027-01-04 10:00,2027-01-04 10:00,2,Acme
B,2,,Drill,2027-01-04 10:00,2027-01-04 12:00,2027-01-04 10:00,2,Acme
`
	// With B first, A is as late as B is here, and the shorter makespan breaks the tie.
	if late := timetable.LateJobs(); len(late) != 1 || late[0].Job != "A" || *timetable.Objective != 2 {
		t.Errorf("the tie went to %+v", late)
	}
	schedule, _, _ := p.ReadStart(t.Context(), *inline(want))
	timetable, err := p.Timetable(schedule)
	if err != nil {
		t.Fatal(err)
	}
	if asCSV(t, p, timetable) != want {
		t.Fatal(asCSV(t, p, timetable))
	}
	const reason = "B is 2 h late, after this chain of work: A step 1 on Saw (free to start at 2027-01-04 06:00); " +
		"then B step 1 on Saw; then B step 2 on Drill (paused for 0.5 h)"
	if late := timetable.LateJobs()[0]; late.Reason != reason || !slices.Equal(late.Chain, []int{0, 1, 2}) {
		t.Errorf("got %+v", late)
	}

	book, err := workbook.Open("schedule", []byte(forms(t, p, timetable)["workbook"]))
	if err != nil || !slices.Equal(book.Sheets(), []string{"Schedule", "Orders", "Drill", "Saw"}) {
		t.Fatal(err, book.Sheets())
	}
	summary, _ := book.Table(t.Context(), "Orders")
	if diff := cmp.Diff([]string{"B", "2027-01-04 12:00:00", "2027-01-04 10:00:00", "", "1", "2", reason}, summary.Rows[1].Cells); diff != "" {
		t.Error(diff)
	}
	if saw, _ := book.Table(t.Context(), "Saw"); len(saw.Rows) != 2 || saw.Rows[0].Cells[8] != "=1+1" {
		t.Errorf("the saw's list is %v", saw.Rows)
	}
}

func TestAnImpossiblePlanNamesWhatClashes(t *testing.T) {
	for rows, want := range map[string][]string{
		"A,x,4,5,,\nB,x,3,,2,\nC,x,1,20,,\nD,y,1,,0,\n": {`job "A" must end by 5`, `job "B", step 1 is fixed at 2 on x`},
		"A,x,4,,2,3\n": {`job "A", step 1 is fixed at 2 on x, before its release`},
		"A,x,4,,55,\n": {`job "A", step 1 is fixed at 55 on x, in closed time`},
	} {
		p := mustRead(t, "job,machine,duration,deadline,fixed start,release\n"+rows, plan.Options{Calendar: file("closed from,closed until\n50,60\n")})
		result, err := engine.Solve(t.Context(), p.Shop, engine.Options{Threads: 1})
		if err != nil || result.Status != milp.Infeasible {
			t.Fatal(result, err)
		}
		if diff := cmp.Diff(want, p.DescribeConflict(result.Conflict.Deadlines, result.Conflict.Fixed)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReschedulingKeepsWhatHasStartedAndMovesLittle(t *testing.T) {
	const yesterday = "job,step,machine,start\nDone,1,x,0\nA,1,x,2\nB,1,x,6\nC,1,x,9\nD,1,x,14\nE,1,y,7\n"
	// The rush order fits only in B's place. B can go to the end, or push C along.
	const today = "job,machine,duration,due\nA,x,4,99\nB,x,3,99\nC,x,3,99\nD,x,2,99\nE,y,2,99\nRush,x,3,7\n"
	timetable := solved(t, mustRead(t, today, plan.Options{Now: "3", WarmStart: inline(yesterday)}))
	var starts []float64
	for _, entry := range timetable.Operations {
		starts = append(starts, entry.Start)
	}
	if !slices.Equal(starts, []float64{2, 16, 9, 14, 7, 6}) || *timetable.Moved != 1 || *timetable.Objective != 2 {
		t.Errorf("the starts are %v, with %d moved", starts, *timetable.Moved)
	}
}

func TestAnUnchangedPlanIsRescheduledWithNoMove(t *testing.T) {
	options := plan.Options{Calendar: file("days,open from,open until\nMon-Fri,06:00,22:00\n")}
	p := mustRead(t, "erp.csv", options)
	before := solved(t, p)
	for name, text := range forms(t, p, before) {
		options.Now, options.WarmStart = "2027-01-04 13:10", inline(text)
		if after := solved(t, mustRead(t, "erp.csv", options)); *after.Moved != 0 || *after.Objective != *before.Objective {
			t.Errorf("from %s, %d moved and %v became %v", name, *after.Moved, *before.Objective, *after.Objective)
		}
	}
}

func TestFractionsOfASecondDoNotUnsettleASchedule(t *testing.T) {
	const table = "job,machine,duration (h)\nA,x,0.333\nA,x,0.333\nA,x,0.333\nA,x,0.333\n"
	p := mustRead(t, table, plan.Options{Now: "2027-01-04 06:00"})
	again := mustRead(t, table, plan.Options{Now: "2027-01-04 06:45", WarmStart: inline(asCSV(t, p, solved(t, p)))})
	if moved := *solved(t, again).Moved; moved != 0 || !slices.Contains(p.Notes, "times are rounded to 1s, and durations upwards") {
		t.Errorf("%d moved, with the notes %q", moved, p.Notes)
	}
}

func FuzzReadStart(f *testing.F) {
	f.Add(gearsCSV)
	f.Add(`{"operations": [{"job": "=gear", "step": 1, "start": -4}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p := mustRead(t, gears, plan.Options{})
		if schedule, _, err := p.ReadStart(t.Context(), *inline(text)); err == nil {
			if err := p.Shop.Fits(schedule); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := plan.Read(t.Context(), *inline(gears), plan.Options{Now: "6", WarmStart: inline(text)}); err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
	})
}
