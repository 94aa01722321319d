package report

import (
	"fmt"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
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

// plain leaves out the attributes of tables, and the escapes of text.
func plain(page string) string {
	return html.UnescapeString(regexp.MustCompile(`<(t[rdh]) [^>]*>`).ReplaceAllString(page, "<$1>"))
}

func wantInPage(t *testing.T, page string, wants ...string) {
	t.Helper()
	page = plain(page)
	for _, want := range wants {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q:\n%s", want, body(page))
		}
	}
}

func body(page string) string {
	return page[strings.Index(page, "<main>"):strings.Index(page, "</main>")]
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
			if strings.Contains(body(page), "NaN") || len(page) > 100<<10 {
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
		wantInPage(t, render(t, map[string]string{RecordFile: record, EvaluationsFile: table}), want[:]...)
	}
}

func TestLargeResultsGiveSmallPages(t *testing.T) {
	for limit, files := range map[int]map[string]string{
		100 << 10: {RecordFile: `{"kind": "SimulationBatch"}`, EvaluationsFile: evaluations(3*maxSampled, func(i int) float64 { return float64(i) })},
		400 << 10: largeShop(2 * maxBars),
	} {
		if page := render(t, files); len(page) > limit || !strings.Contains(page, "<h2>") {
			t.Errorf("%s has %d bytes", files[RecordFile], len(page))
		}
	}
}
