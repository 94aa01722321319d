package plan_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/jobshop/engine"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// file is a file in testdata, or else a table's own text.
func file(nameOrText string) *plan.File {
	if extension := filepath.Ext(nameOrText); extension == ".csv" || extension == ".xlsx" {
		return &plan.File{Name: nameOrText, Open: func() (io.ReadCloser, error) { return os.Open(filepath.Join("testdata", nameOrText)) }}
	}
	return inline(nameOrText)
}

func inline(text string) *plan.File {
	return &plan.File{Name: "plan.txt", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

func mustRead(t *testing.T, nameOrText string, options plan.Options) *plan.Plan {
	t.Helper()
	p, err := plan.Read(t.Context(), *file(nameOrText), options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// solved returns a plan's optimal timetable.
func solved(t *testing.T, p *plan.Plan) *plan.Timetable {
	t.Helper()
	result, err := engine.Solve(t.Context(), p.Shop, engine.Options{Threads: 1})
	if err != nil || result.Status != milp.Optimal {
		t.Fatalf("%+v: %v", result, err)
	}
	timetable, err := p.Timetable(result.Schedule)
	if err != nil {
		t.Fatal(err)
	}
	return timetable
}

func asCSV(t *testing.T, p *plan.Plan, timetable *plan.Timetable) string {
	t.Helper()
	var text strings.Builder
	if err := p.WriteCSV(&text, timetable); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

const twoByTwo = "2 2\n0 3 1 2\n1 4 0 1\n"

var spellings = map[string]string{
	"layout":           twoByTwo,
	"table":            "job,machine,duration\nA,saw,3\nB,drill,4\nA,drill,2\nB,saw,1\n",
	"table of numbers": "Job\tMachine\tDuration\n1\t1\t3\n1\t2\t2\n2\t2\t4\n2\t1\t1\n",
	"export":           "Week 37\n\nWork Order;Op. No;Work centre;Run time (min);Notes\nA;10;saw;3,0;rush\nB;20;saw;1\n;;;\nA;20;drill;2\nB;10;drill;4\n",
	"h:mm":             "job,machine,duration\r\nA,saw,3:00\r\nA,drill,2:00\r\nB,drill,4:00\r\nB,saw,1:00\r\n",
	"units in cells":   "job,machine,duration\nA,saw,3 h\nA,drill,120 min\nB,drill,3h 60min\nB,saw,PT1H\n",
	"per piece":        "job,qty,machine,setup (h),run time (h/pc)\nA,4,saw,1,0.5\nA,,drill,,0.5\nB,2,drill,0,2\nB,2,saw,0.5,0.25\n",
	"finished rows":    "job,machine,duration,status\nA,lathe,9,Complete\nA,saw,3,Open\nA,drill,2,\nB,drill,4,\nB,saw,1,\n",
}

func TestSpellingsOfOneShop(t *testing.T) {
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			if err := mustRead(t, text, plan.Options{}).Shop.WriteStandard(&got); err != nil || got.String() != twoByTwo {
				t.Errorf("%v: read as\n%s", err, &got)
			}
		})
	}
}

const gears = `job,step,operation,machine,duration,release
=gear,2,drill,Press 1,4,
=gear,1,cut,Säge,3,5
=gear,2,drill,Press 2,6,
"shaft, long",1,,Press 1,0,
`

func TestPlanKeepsNamesChoicesAndReleases(t *testing.T) {
	want := &jobshop.Shop{Machines: []string{"Press 1", "Säge", "Press 2"}, Jobs: []jobshop.Job{
		{Name: "=gear", Operations: []jobshop.Operation{
			{Step: 1, Name: "cut", Release: 5, Choices: []jobshop.Choice{{Machine: 1, Duration: 3}}},
			{Step: 2, Name: "drill", Choices: []jobshop.Choice{{Machine: 0, Duration: 4}, {Machine: 2, Duration: 6}}},
		}},
		{Name: "shaft, long", Operations: []jobshop.Operation{{Step: 1, Choices: []jobshop.Choice{{}}}}},
	}}
	p := mustRead(t, gears, plan.Options{})
	if diff := cmp.Diff(want, p.Shop); diff != "" {
		t.Error(diff)
	}
	if len(p.Notes) != 1 || !strings.Contains(p.Notes[0], "choices of machine, for 1 operation") {
		t.Errorf("the notes are %q", p.Notes)
	}
}

// Each optimum is worked out on paper.
func TestTablesMeanWhatTheySay(t *testing.T) {
	const monday = "2027-01-04 06:00"
	shifts := file("machine,days,open from,open until\n,Mon-Fri,06:00,14:00\n")
	for name, c := range map[string]struct {
		table   string
		options plan.Options
		want    float64
	}{
		"both rows of a step":  {"machine-and-setter.csv", plan.Options{SameStep: "both"}, 480},
		"either row of a step": {"machine-and-setter.csv", plan.Options{SameStep: "either"}, 60},
		"parallel work":        {"two-jobs-one-step.csv", plan.Options{SameStep: "both"}, 360},
		"mixed units":          {"mixed-units.csv", plan.Options{}, 10},
		"a choice in a cell":   {"either-machine.csv", plan.Options{}, 60},
		"day numbers":          {"date-numbers.csv", plan.Options{Columns: []string{"release (date)=earliest start"}}, 24*60 + 60},
		"large numbers":        {"date-numbers.csv", plan.Options{Columns: []string{"release (min)=earliest start"}}, 46391 + 150},
		"times of day":         {"job,machine,duration (min),release\nA,x,1,06:00\nB,x,1,08:00\n", plan.Options{}, 8*60 + 1},
		"SAP's headings":       {"headings-1.csv", plan.Options{}, 30},
		"Odoo's headings":      {"headings-2.csv", plan.Options{}, 30},
		"other headings":       {"Auftrag;Platz;Zeit\nA;x;1,5\nB;x;2\n", plan.Options{Columns: []string{"job=Auftrag", "machine=Platz", "duration=Zeit"}}, 3.5},
		"tardiness":            {"job,machine,duration,due,weight\nA,x,4,4,1\nB,x,3,4,2.5\n", plan.Options{}, 3},
		"a mass is no weight":  {"job,machine,duration,due,Weight (kg)\nA,Q/A,4,1,70\n", plan.Options{}, 3},
		"late jobs":            {"job,machine,duration,due\nA,x,6,6\nB,x,2,7\nC,x,2,7\n", plan.Options{Objective: "late-jobs"}, 1},
		"makespan, though due": {"job,machine,duration,due\nA,x,4,1\nB,x,3,1\n", plan.Options{Objective: "makespan"}, 7},
		"a deadline":           {"job,machine,duration,due,deadline\nA,x,4,,4\nB,x,3,3,\n", plan.Options{}, 4},
		"an assembly":          {"job,machine,duration,after,wait\nA,x,4,,\nB,y,5,,\nC,z,1,A; B,2\nC,x,1,,\n", plan.Options{}, 9},
		"a fixed start":        {"job,machine,duration,fixed start\nA,x,4,2\nB,x,3,\n", plan.Options{}, 9},
		"one operator":         {"job,machine,duration,operator\nA,x,4,Al\nB,y,3,Al\nC,z,3,Al | Bo\n", plan.Options{}, 7},
		"a pool":               {"job,machine,duration,operator\nA,x,4,T\nB,y,3,T\nC,z,3,T\n", plan.Options{Resources: file("name,count\nT,2\n")}, 6},
		"set-ups of neighbours": {
			"job,machine,duration,family\nA,x,1,a\nB,x,1,b\nC,x,1,c\n",
			plan.Options{Setups: file("from,to,duration\na,b,1\nb,c,1\na,c,50\nb,a,50\nc,a,50\nc,b,50\n")}, 5,
		},
		"a machine's own set-up": {
			"job,machine,duration,family\nA,x,1,a\nB,x,1,b\n", plan.Options{Setups: file("from,to,duration,machine\na,b,9,\nb,a,9,\nb,a,2,x\n")}, 4,
		},
		"a pause":  {"job,machine,duration\nA,x,5\n", plan.Options{Calendar: file("machine,closed from,closed until\nx,3,10\n")}, 12},
		"no pause": {"job,machine,duration,pause\nA,x,5,no\n", plan.Options{Calendar: file("machine,closed from,closed until\n,3,10\n")}, 15},
		"shifts":   {"job,machine,duration (h)\nA,x,41.5\n", plan.Options{Calendar: shifts, Now: monday}, 7*24 + 1.5},
		"the clocks go forward": {
			"job,machine,duration (h)\nA,x,9\n", plan.Options{Calendar: shifts, Now: "2027-03-26 06:00", TimeZone: "Europe/Berlin"}, 3*24 - 1 + 1,
		},
		"due by the end of the day": {"job,machine,duration (h),due\nA,x,20,04.01.2027\n", plan.Options{Now: monday}, 2},
		"month first":               {"job,machine,duration (h),due\nA,x,20,1/4/2027 6:00 PM\n", plan.Options{Now: monday, DateOrder: "mdy"}, 8},
		"offsets":                   {"job,machine,duration (h),release,due\nA,x,3,2027-01-04T06:00:00+01:00,2027-01-04T07:00Z\n", plan.Options{}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			timetable := solved(t, mustRead(t, c.table, c.options))
			got := timetable.Makespan
			if timetable.Objective != nil {
				got = *timetable.Objective
			}
			if math.Abs(got-c.want) > 1e-9 {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

var refused = map[string]string{
	"machine-and-setter.csv": "either row or both",
	"two-jobs-one-step.csv":  "either row or both",
	"per-piece.csv":          "there is no column quantity",
	"date-numbers.csv":       "may be a date that a spreadsheet wrote as a number",
	"clock-times.csv":        "may be a time of day or a number",

	"job,machine\nA,saw\n":                                    `no column "duration"`,
	"job,machine,duration\n":                                  "no operations",
	"job,machine,duration,Max wait\nA,saw,5,3\n":              "looks like a rule that is not supported",
	"job,machine,duration,dedline\nA,saw,5,3\n":               "looks like a rule that is not supported",
	"job,machine,duration,run time\nA,saw,5,3\n":              "both give the duration",
	"job,machine,duration\nA,saw,1\n,saw,2\n":                 "every row needs its job",
	"job,machine,duration\nA,saw,1\nB,Saw,2\n":                `"saw" and "Saw"`,
	"job,machine,duration\nA,saw,-1\n":                        "less than 0",
	"job,machine,duration\nA,x,1\nB,y,1\nC,x + y,1\n":         "several machines at once",
	"job,machine,duration\nA,CNC-1/2,1\n":                     "may be one machine or a choice",
	"job,machine,duration\nA,\"Mill A, Mill B\",1\n":          "may mean either or both",
	"job,task,machine,duration\nA,cut,x,1\nA,cut,y,2\n":       "second step or a choice",
	"job,step,machine,time,release\nA,1,x,1,2\nA,1,y,1,3\n":   "one step has one release",
	"job,step,task,machine,time\nA,1,weld,x,1\nA,1,cut,y,1\n": "either row or both",
	"job,machine,duration,due\nA,x,1,2\nA,y,1,3\n":            "one job has one due",
	"job,machine,duration,after\nA,x,1,B\nB,y,1,A\n":          "wait",
	"job,machine,duration,after\nA,x,1,Z\n":                   `there is no job "Z"`,
	"job,machine,duration,release\nA,x,1,2027-01-04\n":        "needs a unit",
	"job,machine,hours,due\nA,x,1,2027-01-04\n":               "give --now",
	"job,machine,hours,release\nA,x,1,01/02/2027\n":           "--date-order",
	"job,machine,hours,release\nA,x,1,2027-02-30\n":           "no day 30 in month 2",
	"job,machine,hours,release,due\nA,x,1,2027-01-04,5\n":     "is a number, and the plan's other times are dates",
}

func TestDoubtfulTablesAreRefusedWithTheCause(t *testing.T) {
	for table, want := range refused {
		f := file(table)
		_, err := plan.Read(t.Context(), *f, plan.Options{})
		if !input.IsError(err) || errors.Is(err, jobshop.ErrNotShop) || !strings.HasPrefix(err.Error(), f.Name+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", table, err, want)
		}
	}
}

func TestAllFaultsAreListedAtOnce(t *testing.T) {
	options := plan.Options{Calendar: file("machine,closed from,closed until\nx,9,3\n"), Setups: file("from,to\na,b\n")}
	_, err := plan.Read(t.Context(), *file("job,machine,duration,overlap\n" + strings.Repeat("A,x,soon,5\n", 200) + "B,,1,\n"), options)
	for _, want := range []string{`"overlap"`, `line 2, column "duration"`, `line 202, column "machine"`, "190 more", "3 is before 9", `no column "duration" among "from, to"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is not in %v", want, err)
		}
	}
}

func TestOtherTextIsNotAPlan(t *testing.T) {
	for _, text := range []string{"", "NAME\nROWS\n N 1\n", "\\ job, machine, duration\nMinimize\n x\nEnd\n", "a,b\n1,2\n", "\x00\xff"} {
		if _, err := plan.Read(t.Context(), *inline(text), plan.Options{}); !errors.Is(err, jobshop.ErrNotShop) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAnExportReadsAlikeAsTextAndAsAWorkbook(t *testing.T) {
	text, book := mustRead(t, "erp.csv", plan.Options{}), mustRead(t, "erp.xlsx", plan.Options{})
	if text.Shop.OperationCount() != 42 || len(text.Shop.Jobs) != 12 || text.Shop.Objective != jobshop.Tardiness {
		t.Fatalf("read as %+v", text.Shop)
	}
	if diff := cmp.Diff(text.Shop, book.Shop); diff != "" {
		t.Error(diff)
	}
	first := solved(t, book).Operations[0]
	if first.End-first.Start != 1.75 || !cmp.Equal(first.Cells, []string{"Acme", "P-400", "10", "1", "Released"}) {
		t.Errorf("the first operation is %+v", first)
	}
}

func TestAWorkbookHoldsAllTheTables(t *testing.T) {
	var book bytes.Buffer
	err := workbook.Write(&book, []workbook.Sheet{
		{Name: "Calendar", Columns: []string{"machine", "closed from", "closed until"}, Rows: [][]any{{nil, 1, 11}}},
		{Name: "Operations", Columns: []string{"job", "machine", "duration", "family", "operator"}, Rows: [][]any{{"A", "x", 2, "a", "T"}, {"B", "x", 2, "b", "T"}, {"C", "y", 7, nil, "T"}}},
		{Name: "Set-ups", Columns: []string{"from", "to", "duration"}, Rows: [][]any{{"a", "b", 4}, {"b", "a", 5}}},
		{Name: "Resources", Columns: []string{"name", "count"}, Rows: [][]any{{"T", 2}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := solved(t, mustRead(t, book.String(), plan.Options{})).Makespan; got != 18 {
		t.Errorf("the makespan is %v", got)
	}
	if _, err := plan.Read(t.Context(), *inline(book.String()[:book.Len()/2]), plan.Options{}); !input.IsError(err) {
		t.Errorf("half a workbook gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(gears, "", "")
	f.Add("job,machine,hours,due,family,operator\nA,x,1.5,2027-01-05,a,Al\n", "machine,days,open from,open until\n,Mon-Fri,6,14\n", "2027-01-04")
	for _, text := range spellings {
		f.Add(text, "machine,closed from,closed until\n,1,2\n", "1")
	}
	for text := range refused {
		f.Add(text, "", "")
	}
	f.Fuzz(func(t *testing.T, text, calendar, now string) {
		options := plan.Options{Now: now}
		if calendar != "" {
			options.Calendar = inline(calendar)
		}
		p, err := plan.Read(context.Background(), *inline(text), options)
		if err != nil {
			if !input.IsError(err) {
				t.Fatal(err)
			}
			return
		}
		result, err := engine.Solve(context.Background(), p.Shop, engine.Options{Threads: 1, Limits: milp.Limits{Nodes: 100}})
		if err != nil {
			t.Fatal(err)
		}
		if result.Schedule != nil {
			timetable, err := p.Timetable(result.Schedule)
			if err != nil {
				t.Fatal(err)
			}
			asCSV(t, p, timetable)
		}
	})
}
