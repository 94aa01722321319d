package report

import (
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/report/browsertest"
)

// markup would add an element to a page that took it for HTML.
const markup = `</script><img src=x onerror=alert(1)>`

// timetable spans a night in which the clocks go forward. The saw is closed from 22:00 until 06:00, which is 7 hours.
const timetable = `{"version": 2, "makespan": 900, "minimized": "tardiness", "objective": 540, "unit": "min",
"origin": "2027-03-27T18:00:00+01:00", "timeZone": "Europe/Berlin", "now": 0,
"operations": [
 {"job": "WO-2416 ` + markup + `", "step": 1, "machine": "Saw", "start": 0, "end": 100},
 {"job": "WO-2417 Müller", "step": 1, "machine": "Saw", "start": 120, "end": 840, "setup": 30, "changeover": 20, "pauses": [[240, 660]],
  "waitedFor": {"cause": "machine", "operation": 0}},
 {"job": "WO-2417 Müller", "step": 2, "machine": "Drill", "start": 840, "end": 900, "waitedFor": {"cause": "step", "operation": 1}}],
"jobs": [{"job": "WO-2416 ` + markup + `", "end": 100, "due": 360, "weight": 1},
 {"job": "WO-2417 Müller", "end": 900, "due": 360, "weight": 1, "lateness": 540, "chain": [0, 1, 2], "reason": "it queued"}],
"closed": [{"machine": "Saw", "intervals": [[240, 660]]}]}`

func solved(reason, figures string) map[string]string {
	return map[string]string{RecordFile: fmt.Sprintf(`{"kind": "SolveJob", "name": "week", "finished": "2027-03-01T05:30:00Z", "reason": %q, "report": {%s},
		"details": {"curve": [{"seconds": 0, "objective": 50, "bound": 2000}, {"seconds": 1, "objective": 100, "bound": 514}]}}`, reason, figures)}
}

func trained(details string) map[string]string {
	return map[string]string{RecordFile: `{"kind": "TrainJob", "reason": "Trained", "details": {"summary": "In short.", "trials": [
		{"instance": "mon", "runs": {"default": {"result": "Optimal", "seconds": 4}, "settings": {"result": "Optimal", "seconds": 2}}},
		{"instance": "tue", "runs": {"default": {"result": "TimeLimit", "seconds": 9, "gap": 0.04}, "settings": {"result": "Optimal", "seconds": 3}}}],
		` + details + `}}`}
}

func with(files map[string]string, name, content string) map[string]string {
	files[name] = content
	return files
}

// endingsShown has a result for each kind of ending, and what its page must say.
var endingsShown = map[string]struct {
	files map[string]string
	wants []string
}{
	"optimal": {
		solved("Optimal", `"objective": 12345.5, "engine": "highs", "exact": true, "appliedPolicy": {"name": "p", "sha256": "0123456789", "parts": ["start"]}`),
		[]string{`"verdict good"`, "Proved optimal: the objective is 12,345.5.", "exact arithmetic", "HiGHS", "p (01234567): start", "1 Mar 2027, 05:30 UTC"},
	},
	"maximised": {
		solved("TimeLimit", `"objective": 100, "bound": 514, "gap": 4.14, "model": {"sense": "maximize"}`),
		[]string{`"verdict doubtful"`, "not proved optimal", "No solution is higher than 514, which leaves a gap of 414%.", "<dt>Gap<dd>414%"},
	},
	"no solution": {solved("TimeLimit", `"bound": 3`), []string{`"verdict bad"`, "Stopped at the time limit, with no solution."}},
	"infeasible":  {solved("Infeasible", `"conflict": ["demand", "`+markup+`"]`), []string{`"verdict bad"`, "Why it is infeasible", "<td>demand", markup}},
	"folder": {
		with(solved("Completed", `"models": {"total": 2, "solved": 1, "failed": 1}`), ModelsFile,
			`{"models": [{"name": "a.lp", "result": "Optimal", "objective": 3}, {"name": "b.lp", "state": "failed", "exitCode": 2, "message": "line 4"}]}`),
		[]string{`"verdict bad"`, "1 of 2 models", "<td>b.lp<td>Failed<td><td>yes<td>line 4\n<tr><td>a.lp<td>Proved optimal"},
	},
	"plan": {
		with(solved("TimeLimit", `"objective": 540, "bound": 500, "engine": "jobshop"`), ScheduleFile, timetable),
		[]string{
			"1 of 2 orders will be late.", "The bottleneck is Saw", "no plan can have less than 500 min", "Bars leave out “WO-”.",
			"<td>WO-2417 Müller<td>9 h<td>Saw<td>end of Sat 27 Mar<td>Sun 28 Mar 10:00",
			"<td>Saw<td>88%<td>2<td>6 h 10 min<td>50 min", // 420 of its 480 open minutes
		},
	},
	"first release's shop": {
		with(solved("Optimal", `"objective": 6`), ScheduleFile, `{"version": 1, "makespan": 6, "operations": [{"job": "0", "machine": "1", "end": 6}]}`),
		[]string{`"verdict good"`, "All work ends at 6.", "in the unit of the durations"},
	},
	"gain": {
		trained(`"parts": ["settings"], "speedUp": {"ratio": 2.4, "low": 1.3, "high": 4, "instances": 2}`),
		[]string{"Use this policy: it is 2.40× as fast as SCIP's default.", "between 1.30× and 4.00×", "<td>unfinished after 9 s, at a gap of 4%", `"style":"rings"`},
	},
	"unsure":  {trained(`"parts": ["settings"], "speedUp": {"ratio": 1.1, "low": 0.8, "high": 1.5}`), []string{`"verdict doubtful"`, "not clearly faster"}},
	"no gain": {trained(`"gains": {"settings": {"ratio": 1}}`), []string{"Solve without a policy", "<td>settings<td>no<td>1.00×"}},
	"batch": {
		map[string]string{RecordFile: `{"kind": "SimulationBatch", "reason": "Completed"}`, EvaluationsFile: bracketTable},
		[]string{`"verdict doubtful"`, "Of 6 designs: 3 feasible, 2 infeasible and 1 failed."},
	},
	"search": {
		map[string]string{RecordFile: `{"kind": "OptimizeRun", "reason": "BudgetSpent", "report": {"converged": false}}`, EvaluationsFile: bracketTable},
		[]string{"The lowest feasible mass is 7", "The search used all its evaluations.", "more evaluations may find a better design"},
	},
	"failed": {
		map[string]string{RecordFile: `{"kind": "OptimizeRun", "reason": "EvaluatorFailing", "exitCode": 3, "message": "no licence"}`},
		[]string{`"verdict bad"`, "the evaluator kept failing", "No licence."},
	},
}

func TestEachEndingIsSaidInPlainWords(t *testing.T) {
	for name, c := range endingsShown {
		t.Run(name, func(t *testing.T) {
			page := render(t, c.files)
			wantInPage(t, page, c.wants...)
			for _, raw := range []string{"TimeLimit", "BudgetSpent", "EvaluatorFailing", "%!", "ZgotmplZ"} {
				if strings.Contains(page, raw) {
					t.Errorf("the page has %q", raw)
				}
			}
		})
	}
}

// weeks are three of one model, the last two under a policy, and two runs each of two lines.
func weeks(t *testing.T) (runs []Run) {
	t.Helper()
	for i, name := range []string{"week-1", "week-2", "line-1", "line-2", "line-1", "line-2", "week-3"} {
		reason, policy := "Optimal", `{"name": "weekly", "sha256": "ab"}`
		if i == 0 {
			reason, policy = "TimeLimit", "null"
		}
		run, err := ReadRun(strings.NewReader(fmt.Sprintf(
			`{"kind": "SolveJob", "name": %q, "reason": %q, "report": {"seconds": %d, "objective": 5, "gap": 0, "appliedPolicy": %s}}`, name, reason, 60-i, policy)))
		if err != nil {
			t.Fatal(err)
		}
		run.Finished = time.Date(2027, 1, 4+7*i, 0, 0, 0, 0, time.UTC)
		runs = append(runs, run)
	}
	return runs
}

func index(t *testing.T) string {
	t.Helper()
	var page strings.Builder
	if err := WriteIndex(&page, "results", weeks(t), nil); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestTheIndexFollowsEachJobAndMarksAChangeOfPolicy(t *testing.T) {
	page := index(t)
	wantInPage(t, page, "<td>week-*<td>Solve<td>3<td>15 Feb 2027", "<td>line-1<td>Solve<td>2<", "<td>week-1<td>Stopped at the time limit<td>60 s")
	if marked := strings.Count(page, "to weekly (ab), on 11 Jan 2027"); marked != 3 {
		t.Errorf("the change is marked in %d charts, want those of time, gap and objective", marked)
	}
}

// largeShop has the given number of operations, 5 to an order, on 20 machines.
func largeShop(size int) map[string]string {
	operations := make([]string, size)
	for i := range operations {
		operations[i] = fmt.Sprintf(`{"job": "WO-%d", "machine": "M%d", "start": %d, "end": %d}`, i/5, i%20, i, i+19)
	}
	return with(solved("Optimal", ""), ScheduleFile, fmt.Sprintf(`{"version": 1, "makespan": %d, "operations": [%s]}`, size+19, strings.Join(operations, ",")))
}

// TestPagesServeOnAPhoneADeskAndPaper has testdata/reader.js use each page in a frame of each width.
func TestPagesServeOnAPhoneADeskAndPaper(t *testing.T) {
	reader, err := os.ReadFile("testdata/reader.js")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{"index": index(t), "past the limit": render(t, largeShop(maxBars+1))}
	for name, c := range endingsShown {
		pages[name] = render(t, c.files)
	}
	for _, size := range []float64{1e-300, 1e-9, 1e14, 1e300} {
		table := evaluations(9, func(i int) float64 { return size * (1 + float64(i)*1e-8) })
		pages[fmt.Sprint("numbers near ", size)] = render(t, map[string]string{RecordFile: `{"kind": "SimulationBatch"}`, EvaluationsFile: table})
	}
	asPrinted := strings.NewReplacer("@media print", "@media all", "@media screen", "@media print")
	var frames strings.Builder
	frames.WriteString(`<meta charset="utf-8"><script>let read = 0; onmessage = () => document.title = "read " + ++read</script>`)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		for medium, width := range map[string]int{"phone": 390, "desk": 1280, "paper": 718} {
			page := fmt.Sprintf("%s<script>{const name = %q, medium = %q;\n%s}</script>", pages[name], name, medium, reader)
			if medium == "paper" {
				page = asPrinted.Replace(page)
			}
			fmt.Fprintf(&frames, `<iframe width="%d" height="900" scrolling="no" srcdoc="%s"></iframe>`, width, html.EscapeString(page))
		}
	}
	file := filepath.Join(t.TempDir(), "frames.html")
	if err := os.WriteFile(file, []byte(frames.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if want := fmt.Sprintf("<title>read %d</title>", 3*len(pages)); !strings.Contains(browsertest.Document(t, file), want) {
		t.Errorf("the document lacks %s", want)
	}
}

func TestBarsLeaveOutOnlyWhatNamesShare(t *testing.T) {
	for names, want := range map[string]string{
		"WO-2417 Müller,WO-2418 Meier": "WO-", "job 1,job 12": "job ", "J1,J2": "J", "gear,gearbox": "", "2027-11,2027-12": "2027-", "WO-1": "", "A-,A-1": "",
	} {
		var orders []order
		for name := range strings.SplitSeq(names, ",") {
			orders = append(orders, order{})
			orders[len(orders)-1].Job = name
		}
		if got := sharedPrefix(orders); got != want {
			t.Errorf("%s share %q, want %q", names, got, want)
		}
	}
}

func TestNumbersAreWrittenForReading(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 3743: "3743", -1234567.8: "-1,234,568", 0.00123456789: "0.00123457", 9999.9999: "10,000", 1e-7: "1e-07", 100: "100", 2.5e20: "2.5e+20",
	} {
		if got := number(value); got != want {
			t.Errorf("%v is written %s, want %s", value, got, want)
		}
	}
}
