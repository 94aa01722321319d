package report

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
)

func render(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var page strings.Builder
	if err := Write(&page, func(name string) (io.ReadCloser, error) { return folder.Open(name) }); err != nil {
		t.Fatal(err, files)
	}
	return page.String()
}

func evaluations(count int, objective func(i int) float64) string {
	var text strings.Builder
	text.WriteString("evaluation,seed,part,objective,feasible,error\n")
	for i := range count {
		fmt.Fprintf(&text, "%d,0,p%d,%v,%v,\n", i+1, i%3, objective(i), i%3 != 2)
	}
	return text.String()
}

func TestNumbersOfAnySizeAndSpreadAreDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		middle := math.Pow(10, float64(random.IntN(600)-300)) * float64(random.IntN(3)-1)
		spread := max(math.Abs(middle), 1e-200) * math.Pow(10, -float64(random.IntN(20)))
		value := func(int) float64 { return middle + spread*random.Float64() }
		curve := fmt.Sprintf(`{"curve": [{"seconds": 0, "objective": %v}, {"seconds": 1e-9, "objective": %v, "bound": %v}]}`, value(0), value(0), value(0))
		for _, kind := range []string{"SolveJob", "OptimizeRun", "SimulationBatch"} {
			page := render(t, map[string]string{
				RecordFile: fmt.Sprintf(`{"kind": %q, "details": %s}`, kind, curve), EvaluationsFile: evaluations(1+random.IntN(9), value),
			})
			if strings.Contains(page, "NaN") || len(page) > 100<<10 {
				t.Fatalf("%s around %v, give or take %v, has %d bytes or a NaN", kind, middle, spread, len(page))
			}
		}
	}
}

func TestTheBestDesignsAndRowsFollowTheDirection(t *testing.T) {
	table := evaluations(30, func(i int) float64 { return float64(i) })
	for maximize, want := range map[bool][2]string{
		false: {"<td>objective<td>0<td>1<td>2\n", "<td>0<td>10<td>10<td>p0\n<tr><td>1<td>10<td>10<td>p1\n<tr><td>none<td>10<td>0<td>p2"},
		true:  {"<td>objective<td>28<td>27<td>29\n", "<td>28<td>10<td>10<td>p1\n<tr><td>27<td>10<td>10<td>p0"},
	} {
		record := fmt.Sprintf(`{"kind": "OptimizeRun", "details": {"maximize": %v, "catalogColumns": ["part"]}}`, maximize)
		if page := render(t, map[string]string{RecordFile: record, EvaluationsFile: table}); !strings.Contains(page, want[0]) || !strings.Contains(page, want[1]) {
			t.Errorf("maximize %v: want %q in %s", maximize, want, page[strings.Index(page, "<table"):])
		}
	}
}

func TestLargeResultsGiveSmallPages(t *testing.T) {
	var operations []string
	for i := range 4 * mostBars {
		operations = append(operations, fmt.Sprintf(`{"job": "%d", "machine": "%d", "start": %d, "end": %d}`, i, i%20, i, i+19))
	}
	for _, files := range []map[string]string{
		{RecordFile: `{"kind": "SimulationBatch"}`, EvaluationsFile: evaluations(3*maxSampled, func(i int) float64 { return float64(i) })},
		{RecordFile: `{"kind": "SolveJob"}`, ScheduleFile: fmt.Sprintf(`{"makespan": %d, "operations": [%s]}`, 5*mostBars, strings.Join(operations, ","))},
	} {
		if page := render(t, files); len(page) > 100<<10 || !strings.Contains(page, "<h2>") {
			t.Errorf("%s has %d bytes", files[RecordFile], len(page))
		}
	}
}
