package main

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/report/browsertest"
)

// markup would add an element to a page that took it for HTML.
const markup = `</script></svg><img src=x onerror=alert(1)>`

func resource(kind, spec string) string {
	return fmt.Sprintf("apiVersion: espalier.dev/v1alpha1\nkind: %s\nmetadata: {name: shown}\nspec: {%s}\n", kind, spec)
}

func TestEachKindsPageRendersInABrowser(t *testing.T) {
	// The evaluator fails every fourth design.
	evaluator := fmt.Sprintf(`evaluator: {command: [sh, evaluate.sh]}, variables: [{name: x, min: 0, max: 1}], catalog: {inline: "part,size\n%s,1\nb,2\n"}`, markup)
	const script = `while read -r line; do
  id=${line#*\"id\":} id=${id%%,*}
  if [ $((id % 4)) = 0 ]; then echo "{\"id\":$id,\"error\":\"MARKUP\"}"
  else echo "{\"id\":$id,\"objective\":$((id % 7)),\"constraints\":[$((id % 3 - 1))],\"metrics\":{\"MARKUP\":$id}}"; fi
done`
	for name, c := range map[string]struct {
		yaml   string
		charts int
		want   []string
	}{
		"solve": {
			resource("SolveJob", fmt.Sprintf(`model: {inline: "job,machine,duration\n%[1]s,%[1]s,3\n%[1]s,M2,2\nb,M2,4\nb,%[1]s,1\n"}`, markup)),
			0, []string{"All work ends at 6.", markup, `class="bar"`},
		},
		"training": {
			resource("TrainJob", "branching: {instances: {generate: {family: jobshop, size: 6x4, count: 12}}, method: paper}, budget: 12s"),
			2, []string{"validation accuracy", "separating/maxrounds"},
		},
		"search":  {resource("OptimizeRun", evaluator+", maxEvaluations: 16"), 1, []string{"Convergence", "The best designs", "rows compare", "Failures", markup}},
		"batch":   {resource("SimulationBatch", evaluator+", sample: {count: 20}"), 3, []string{"Distributions", "Failures", markup}},
		"capture": {resource("SimulationBatch", "evaluator: {builtin: tether-net}, sample: {count: 1}"), 0, []string{" pairs locked</output>"}},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "training" {
				needSCIP(t)
			}
			s := newSession(t)
			s.write("evaluate.sh", strings.ReplaceAll(script, "MARKUP", markup))
			s.write("run.yaml", c.yaml)
			s.run(wire.ExitDone, "run", "run.yaml")
			s.run(wire.ExitDone, "report", "results", "--out", "page.html")
			saved := must(filepath.Glob(filepath.Join(s.folder, "results/*/shown/*/*/report.html")))
			if len(saved) != 1 || !bytes.Equal(must(os.ReadFile(saved[0])), must(os.ReadFile(filepath.Join(s.folder, "page.html")))) {
				t.Fatalf("the rebuilt page differs from %v", saved)
			}
			document := browsertest.Document(t, filepath.Join(s.folder, "page.html"))
			if got := strings.Count(document, "<canvas "); got < c.charts {
				t.Errorf("it has %d charts, want %d", got, c.charts)
			}
			if strings.Contains(document, `<img src="x"`) {
				t.Error("a user's name became an element")
			}
			for _, want := range c.want {
				if !strings.Contains(html.UnescapeString(document), want) {
					t.Errorf("it lacks %q", want)
				}
			}
		})
	}
}

func TestAFolderOfResultsGivesATrendOrAnIndex(t *testing.T) {
	s := newSession(t)
	solve := func(name string, duration int) {
		s.write(name, fmt.Sprintf("job,machine,duration\na,saw,%d\n", duration))
		s.run(wire.ExitDone, "solve", name)
	}
	want := func(texts ...string) string {
		t.Helper()
		s.run(wire.ExitDone, "report", "results", "--out", "page.html")
		page := string(must(os.ReadFile(filepath.Join(s.folder, "page.html"))))
		for _, text := range texts {
			if !strings.Contains(html.UnescapeString(page), text) {
				t.Errorf("the page lacks %q", text)
			}
		}
		return page
	}
	solve("week-1.csv", 31)
	solve("week-1.csv", 32)
	want("All work ends at 32.", "This job's runs", ">31\n")

	solve("week-2.csv", 33)
	solve("other.csv", 34)
	broken := filepath.Join(s.folder, "results", "broken")
	if err := errors.Join(os.Mkdir(broken, 0o700), os.WriteFile(filepath.Join(broken, "result.json"), []byte("{"), 0o600)); err != nil {
		t.Fatal(err)
	}
	page := want("Solve: week-*", ">other<", "1 of 5 results cannot be read")
	links := regexp.MustCompile(`href="(.*?)"`).FindAllStringSubmatch(page, -1)
	if len(links) != 5 {
		t.Errorf("it has %d links, want those of 2 jobs and 3 weeks", len(links))
	}
	for _, link := range links {
		if _, err := os.Stat(filepath.Join(s.folder, link[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestAFoldersModelsBelongToItsJob(t *testing.T) {
	s := newSession(t)
	s.write("a.csv", "job,machine,duration\na,saw,31\n")
	s.write("b.csv", "job,machine,duration\na,saw,32\n")
	s.run(wire.ExitDone, "solve", "a.csv", "b.csv")
	s.run(wire.ExitDone, "report", "results", "--out", "page.html")
	page := html.UnescapeString(string(must(os.ReadFile(filepath.Join(s.folder, "page.html")))))
	if !strings.Contains(page, "2 of 2 models") || !strings.Contains(page, "This job's runs") || strings.Count(page, ">b.csv<") != 2 {
		t.Errorf("want the folder's page, with each model in its table and in its trend: %s", page[strings.Index(page, "<main>"):][:3000])
	}
}

func TestAReportOfNoResultOrADamagedOneIsRefused(t *testing.T) {
	s := newSession(t)
	for record, want := range map[string]string{
		`{"kind": "SolveJob"`:                      "result.json is damaged",
		`{"kind": "SolveJob", "formatVersion": 2}`: "format version 2",
		`{}`: "not the record of a run",
	} {
		s.write("result.json", record)
		if _, stderr := s.run(wire.ExitBadInput, "report", "result.json", "--out", "page.html"); !strings.Contains(stderr, want) {
			t.Errorf("%s gave %q", record, stderr)
		}
	}
	if _, stderr := s.run(wire.ExitBadInput, "report", t.TempDir(), "--out", "page.html"); !strings.Contains(stderr, "holds no result.json") {
		t.Errorf("an empty folder gave %q", stderr)
	}
}
