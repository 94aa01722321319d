package main

import (
	"bytes"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

// markup would add an element to a page that took it for HTML.
const markup = `</script></svg><img src=x onerror=alert(1)>`

// render returns a page's document after a browser has run it for two seconds.
func (s *session) render(page string) string {
	s.t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		s.t.Skip("put chromium on the PATH to test the pages in a browser")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + s.t.TempDir(), "--enable-logging=stderr", "--virtual-time-budget=2000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it refuses to start as root without this
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), browser, append(args, "file://"+filepath.Join(s.folder, page))...)
	cmd.Stderr = &log
	document, err := cmd.Output()
	if err != nil || strings.Contains(log.String(), ":CONSOLE") {
		s.t.Fatalf("the browser failed or complained: %v\n%s", err, &log)
	}
	return string(document)
}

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
			1, []string{"Optimal: objective 6", "Schedule", markup, "left:66.667%;width:33.333%"},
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
			document := s.render("page.html")
			if got := strings.Count(document, "<svg "); got < c.charts {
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
