package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// watchEvents is what kubectl prints as a SolveJob of generation 1 goes through the statuses.
func watchEvents(statuses ...string) string {
	var events strings.Builder
	for _, status := range statuses {
		fmt.Fprintf(&events, `{"type":"MODIFIED","object":{"kind":"SolveJob","metadata":{"name":"week","generation":1},"status":{"runHash":"now",%s}}}`, status)
	}
	return events.String()
}

func state(state, reason, more string) string {
	return fmt.Sprintf(`"observedGeneration":1,"state":%q,"conditions":[{"type":"Ready","reason":%q,"message":"words"}]%s`, state, reason, more)
}

func TestWaitReturnsOnEitherEnding(t *testing.T) {
	outdated := `"observedGeneration":0,"state":"Succeeded"`
	for name, test := range map[string]struct {
		events string
		code   int
	}{
		"success":           {watchEvents(state("Running", "Running", ""), state("Succeeded", "Optimal", "")), 0},
		"bad input":         {watchEvents(outdated, state("Failed", "BadInput", `,"attempt":{"exitCode":2}`)), 2},
		"one bad model":     {watchEvents(state("Succeeded", "SomeFailed", `,"models":{"failures":[{"exitCode":2}]}`)), 2},
		"no solution":       {watchEvents(state("Failed", "TimeLimit", `,"attempt":{"exitCode":3}`)), 3},
		"bad settings":      {watchEvents(state("Failed", "InvalidSchedule", "")), 2},
		"no retries left":   {watchEvents(state("Failed", "OutOfMemory", "")), 1},
		"past the deadline": {watchEvents(state("Failed", "DeadlineExceeded", "")), 4},
		"deleted":           {`{"type":"DELETED","object":{}}`, 1},
		"never ends":        {watchEvents(outdated, state("Pending", "Queued", "")), 4},
	} {
		timeout := "--timeout=0"
		if name == "never ends" {
			timeout = "--timeout=50ms"
		}
		f := newFakeCluster(map[string]string{"solvejob.espalier.dev/week": test.events})
		if code, out := f.run(t.Context(), "wait", "solvejob/week", timeout); code != test.code {
			t.Errorf("%s: got %d, %q and %q", name, code, out, f.said.String())
		}
	}
}

func TestWaitOutlastsABrokenConnection(t *testing.T) {
	s := newSolvingCluster(nil,
		func() string { return watchEvents(state("Running", "Running", "")) + `{"type":"MODI` },
		goesThrough(state("Succeeded", "Optimal", "")))
	if code, out := s.run(t.Context(), "wait", "solvejob/week"); code != 0 {
		t.Errorf("got %d, %q and %q", code, out, s.said.String())
	}
}

// solvingCluster keeps what is created, and answers each watch with the next of the events.
type solvingCluster struct {
	*fakeCluster
	job     v1alpha1.SolveJob
	uploads corev1.ConfigMap
}

func newSolvingCluster(answers map[string]string, watches ...func() string) *solvingCluster {
	s := &solvingCluster{fakeCluster: newFakeCluster(answers)}
	others := s.kubectl
	s.kubectl = func(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
		if slices.Contains(args, "--watch") {
			next := watches[0]
			watches = watches[1:]
			_, err := io.WriteString(out, next())
			return err
		}
		if in == nil {
			return others(ctx, in, out, args...)
		}
		manifest, _ := io.ReadAll(in)
		var created any = &s.job
		if bytes.Contains(manifest, []byte(`"kind":"ConfigMap"`)) {
			created = &s.uploads
		}
		if err := json.Unmarshal(manifest, created); err != nil {
			return err
		}
		return others(ctx, bytes.NewReader(manifest), out, args...)
	}
	return s
}

func goesThrough(statuses ...string) func() string {
	return func() string { return watchEvents(statuses...) }
}

func writeModel(t *testing.T, name, text string) (model, solution string) {
	dir := t.TempDir()
	model = filepath.Join(dir, name)
	if err := os.WriteFile(model, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return model, filepath.Join(dir, "answer.sol")
}

func TestSolveUploadsFollowsAndFetches(t *testing.T) {
	model, solution := writeModel(t, "Week 37.mps", strings.Repeat("a model that is large, but repeats itself\n", 100_000))
	s := newSolvingCluster(map[string]string{"configmap/result": configMap("solution.sol", "x 1")}, goesThrough(
		state("Running", "Running", `,"objective":20,"gap":0.5`),
		state("Succeeded", "Optimal", `,"result":"Optimal","objective":21,"artifacts":{"configMap":"result",`+files("x 1")+`}`)))
	code, out := s.run(t.Context(), "solve", model, "--solution", solution, "--policy=research/plans", "--gap=1%", "--threads=2", "--json", "--rm", "--spec={deadline: 1h}")

	written, _ := os.ReadFile(solution)
	if code != 0 || string(written) != "x 1" || !strings.Contains(out, `"result":"Optimal","objective":21`) || !strings.Contains(s.said.String(), "objective 20, gap 50%") {
		t.Errorf("got %d, %q, %q and %q", code, written, out, s.said.String())
	}
	spec := s.job.Spec
	cores := spec.Pod.Resources.Requests["cpu"]
	if got := fmt.Sprint(spec.Model.ConfigMap.Key, " ", *spec.PolicyRef, " ", spec.GapLimit, " ", cores.String(), " ", spec.Deadline); got != "1-Week_37.mps.gz {plans research } 0.01 2 1h" {
		t.Errorf("the spec has %s", got)
	}
	if s.uploads.Name != spec.Model.ConfigMap.Name || len(s.uploads.BinaryData[spec.Model.ConfigMap.Key]) == 0 {
		t.Errorf("the upload is %s", s.uploads.Name)
	}
	if got := strings.Join(s.verbs, " "); got != "create create patch get delete delete" {
		t.Errorf("kubectl ran %s", got)
	}
}

func TestAFailedSolveLeavesNoStaleAnswer(t *testing.T) {
	model, solution := writeModel(t, "week.lp", "nonsense")
	if err := os.WriteFile(solution, []byte("yesterday"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newSolvingCluster(nil, goesThrough(state("Failed", "BadInput", `,"attempt":{"exitCode":2}`)))
	code, out := s.run(t.Context(), "solve", model, "--solution", solution, "--json")
	if written, _ := os.ReadFile(solution); code != 2 || string(written) == "yesterday" || !strings.Contains(out, `"error":"words"`) {
		t.Errorf("got %d, %q and %q", code, written, out)
	}
}

func TestCtrlCSuspendsAndFetches(t *testing.T) {
	model, solution := writeModel(t, "week.lp", "a model")
	incumbent, err := wire.Incumbent{RunHash: "now", Report: json.RawMessage(`{"objective":12}`), Files: map[string][]byte{"solution.sol": []byte("best")}}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	s := newSolvingCluster(map[string]string{"configmap/kept": configMap(wire.IncumbentFile, string(incumbent))},
		func() string { interrupt(); return "" },
		goesThrough(state("Suspended", "Suspended", `,"incumbentConfigMap":"kept"`)))
	code, out := s.run(ctx, "solve", model, "--solution", solution)
	if written, _ := os.ReadFile(solution); code != 4 || string(written) != "best" || !strings.HasPrefix(out, "Interrupted: objective 12") {
		t.Errorf("got %d, %q, %q and %q", code, written, out, s.said.String())
	}
}

func TestSolveRefusesBeforeItLeavesAnything(t *testing.T) {
	noise := make([]byte, 2*maxConfigMapBytes)
	_, _ = rand.Read(noise)
	large, _ := writeModel(t, "large.mps", string(noise))
	for words, test := range map[string]struct {
		args  []string
		verbs string
	}{
		"no such file":      {[]string{"absent.lp"}, ""},
		"is a folder":       {[]string{filepath.Dir(large)}, ""},
		"for one model":     {[]string{"s3://plans/incoming/", "--solution=plan.sol"}, ""},
		"--gap":             {[]string{large, "--gap=5"}, ""},
		"--spec":            {[]string{large, "--spec={deadlin: 1h}"}, ""},
		"overwritten":       {[]string{large, "--solution", large}, ""},
		"one with --output": {[]string{large}, "create delete delete"},
	} {
		s := newSolvingCluster(nil, goesThrough(state("Suspended", "Suspended", "")))
		code, _ := s.run(t.Context(), append([]string{"solve"}, test.args...)...)
		if code != 2 || !strings.Contains(s.said.String(), words) || strings.Join(s.verbs, " ") != test.verbs {
			t.Errorf("%v: got %d and %q, after %v", test.args, code, s.said.String(), s.verbs)
		}
	}
}
