package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/study"
)

// workspace is a folder with an evaluator, in which resources run.
type workspace struct {
	*testing.T
	options run.Options
}

// newStudy's evaluator logs each call, and prints the given fields for the integer $x.
func newStudy(t *testing.T, fields string) workspace {
	s := workspace{t, run.Options{Site: inputs.Site{BaseDir: t.TempDir()}, Builtins: builtins}}
	saveText(t, s.path("sim.sh"), `while read -r line; do
  id=${line#*:}; x=${line##*:}; x=${x%%\}*}; echo "$x" >>"$CALLS"
  echo "{\"id\": ${id%%,*}, `+fields+`}"
done`)
	return s
}

func (s workspace) path(name string) string { return filepath.Join(s.options.BaseDir, name) }

func (s workspace) read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		s.Fatal(err)
	}
	return string(data)
}

func (s workspace) calls() int { return strings.Count(s.read(s.path("calls")), "\n") }

func (s workspace) execute(ctx context.Context, kind, spec string, exitCode int) v1alpha1.Resource {
	s.Helper()
	resource := v1alpha1.New(kind)
	if err := yaml.UnmarshalStrict([]byte("{metadata: {name: study}, spec: {output: {uri: out}, "+spec+"}}"), resource); err != nil {
		s.Fatal(err)
	}
	if summary := run.Execute(ctx, resource, s.options); summary.ExitCode != exitCode {
		s.Fatalf("exit code %d, want %d: %s", summary.ExitCode, exitCode, summary.Message)
	}
	return resource
}

func (s workspace) spec(more string) string {
	return fmt.Sprintf("evaluator: {command: [sh, sim.sh], env: {CALLS: %q}}, variables: [{name: x, min: 0, max: 29, type: integer}], %s", s.path("calls"), more)
}

func (s workspace) optimize(more string, exitCode int) v1alpha1.OptimizeRunStatus {
	s.Helper()
	return s.execute(s.Context(), "OptimizeRun", s.spec(more), exitCode).(*v1alpha1.OptimizeRun).Status
}

// Every output must name the same feasible best, though lower objectives are infeasible (optuna/optuna#6825).
func TestEveryOutputNamesTheFeasibleBest(t *testing.T) {
	s := newStudy(t, `\"objective\": $x, \"constraints\": [$((12-x))]`)
	status := s.optimize("workers: 3", wire.ExitDone)
	last := status.Convergence[len(status.Convergence)-1]
	if best := status.Best; best.Objective != 12 || !best.Feasible || string(best.Inputs.Raw) != `{"x":12}` || last.Objective != 12 || last.Evaluations != best.Evaluation {
		t.Errorf("the status has %+v and %+v", best, last)
	}
	if *status.Evaluations != 30 || status.StopReason != "SpaceExhausted" || !*status.Converged || !strings.HasSuffix(status.Conditions[0].Message, "best 12") {
		t.Errorf("the status is %+v", status)
	}
	var best struct {
		Objective float64
		Feasible  bool
	}
	if err := json.Unmarshal([]byte(s.read(filepath.Join(status.Artifacts.URI, study.BestFile))), &best); err != nil || best.Objective != 12 || !best.Feasible {
		t.Errorf("best.json has %+v (%v)", best, err)
	}
	table := s.read(filepath.Join(status.Artifacts.URI, study.EvaluationsFile))
	if !strings.Contains(table, ",12,12,true,0,") || !strings.Contains(table, ",11,11,false,1,") {
		t.Errorf("the export is\n%s", table)
	}
}

func TestNoFeasibleDesignIsSaid(t *testing.T) {
	status := newStudy(t, `\"objective\": $x, \"constraints\": [$((40-x))]`).optimize("direction: maximize", wire.ExitNoSolution)
	if status.Best.Feasible || status.Best.Violation != 11 || len(status.Convergence) > 0 || *status.Converged || status.Conditions[0].Reason != "NoFeasibleDesign" {
		t.Errorf("the status is %+v", status)
	}
}

func TestAFailingEvaluatorShowsItsErrorAndCanBeMended(t *testing.T) {
	s := newStudy(t, `$(cat "$CALLS.licence" || echo '"error": "no licence"')`)
	if status := s.optimize("", wire.ExitNoSolution); status.Failed != 20 || status.LastError != "no licence" || !strings.Contains(status.Conditions[0].Message, "no licence") {
		t.Errorf("the status is %+v", status)
	}
	saveText(t, s.path("calls.licence"), `"objective": 1`)
	if status := s.optimize("", wire.ExitDone); status.Failed != 0 || *status.Evaluations != 30 {
		t.Errorf("after mending, the status is %+v", status)
	}
}

func TestAJournalServesOnlyItsOwnEvaluator(t *testing.T) {
	s := newStudy(t, `\"objective\": $x`)
	s.optimize("maxEvaluations: 5, workers: 2", wire.ExitDone)
	if status := s.optimize("maxEvaluations: 12", wire.ExitDone); s.calls() != 12 || *status.Evaluations != 12 || status.BatchSize != 2 {
		t.Errorf("a raised budget took %d calls in all, for %+v", s.calls(), status.OptimizeReport)
	}
	saveText(t, s.path("sim.sh"), strings.Replace(s.read(s.path("sim.sh")), ": $x", ": $((x+100))", 1))
	if status := s.optimize("maxEvaluations: 12", wire.ExitDone); s.calls() != 24 || status.Best.Objective < 100 || len(status.Notes) != 1 {
		t.Errorf("an edited evaluator took %d calls in all, for %+v", s.calls(), status.Best)
	}
}

func TestAnInterruptedSearchResumes(t *testing.T) {
	s := newStudy(t, `\"objective\": $(if [ "${id%%,*}" = 4 ] && [ ! -e "$CALLS.go" ]; then sleep 600; fi; echo "$x")`)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.options.Progress = func(progress run.Progress) {
		if strings.HasPrefix(progress.Text, "3 evaluations") {
			interrupt()
		}
	}
	s.execute(ctx, "OptimizeRun", s.spec("maxEvaluations: 6"), wire.ExitInterrupted)
	saveText(t, s.path("calls.go"), "")
	saveText(t, s.path("calls"), "")
	if status := s.optimize("maxEvaluations: 6", wire.ExitDone); s.calls() != 3 || *status.Evaluations != 6 || status.Failed != 0 {
		t.Errorf("the resume took %d calls, for %+v", s.calls(), status.OptimizeReport)
	}
}

func TestARecommenderLearnsFromOneRunAndServesAnother(t *testing.T) {
	s := newStudy(t, "")
	first := s.execute(t.Context(), "OptimizeRun", "evaluator: {builtin: psig20}, method: navco, maxEvaluations: 600, navco: {contexts: 20}", wire.ExitDone)
	stored := first.RunStatus().Artifacts.URI
	trained := s.execute(t.Context(), "TrainJob", fmt.Sprintf("recommender: {builtin: psig20, epochs: 60, evaluations: {uri: %q}}", stored), wire.ExitDone)
	report := trained.(*v1alpha1.TrainJob).Status
	if report.Samples != 600 || *report.Accuracy < 0.75 {
		t.Fatalf("the training gave %+v, with accuracy %v", report.TrainReport, *report.Accuracy)
	}
	s.options.Policy = report.Artifacts.Policy()
	second := s.execute(t.Context(), "OptimizeRun", "evaluator: {builtin: psig20}, policyRef: {name: study}, maxEvaluations: 2500", wire.ExitDone)
	if status := second.(*v1alpha1.OptimizeRun).Status; status.Method != "navco" || status.Recommender.SignAccuracy != *report.Accuracy || status.Best.Objective > 95 {
		t.Errorf("the search gave %+v and %+v", status.Recommender, status.Best)
	}
	s.execute(t.Context(), "OptimizeRun", s.spec("policyRef: {name: study}"), wire.ExitBadInput)
}

func TestBadSearchesAreRefused(t *testing.T) {
	s := newStudy(t, "")
	for _, spec := range []string{
		"evaluator: {}",
		"evaluator: {command: [sh]}",
		"evaluator: {builtin: psig20, options: {row: 3}}",
		"evaluator: {builtin: psig20}, variables: [{name: x1, min: 1, max: 2}]",
		"evaluator: {command: [sh], files: [{name: ../up, inline: x}]}, catalog: {inline: \"a\\n1\"}",
		s.spec("catalog: {inline: \"x\\n1\"}"),
		s.spec("startFrom: [{inline: \"y,objective\\n1,2\"}]"),
	} {
		s.execute(t.Context(), "OptimizeRun", spec, wire.ExitBadInput)
	}
}
