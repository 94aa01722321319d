package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

const mixLP = "Maximize\n 3 x + 2 y + 5 b\nSubject To\n cap: x + y + 2 b <= 6\n limit: x <= 3\nBinary\n b\nEnd\n"

func misleadingModel(name string) string {
	return must(filepath.Abs(filepath.Join("../../solvercore/milp/engines/testdata", name)))
}

func TestAnInfeasibleModelNamesItsConflict(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.write("day.lp", "Minimize\n x\nSubject To\n demand: x + y >= 10\n other: x - y <= 50\nBounds\n x <= 3\n y <= 4\nEnd\n")
	const want = "[demand x <= 3 y <= 4]"
	got := s.runJSON("solve", "day.lp", "--solution", "day.json")
	if fmt.Sprint(got["conflict"]) != want || fmt.Sprint(decode(t, s.read("day.json"))["conflict"]) != want {
		t.Errorf("got %v and %s", got, s.read("day.json"))
	}
}

func TestASolutionHasDualsWhicheverEngineFoundIt(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.write("mix.lp", mixLP)
	for _, flag := range []string{"--engine=scip", "--engine=highs", "--exact"} {
		got := s.runJSON("solve", "mix.lp", flag, "--solution", "mix.json")
		if solution := s.read("mix.json"); !strings.Contains(solution, `"dual":[2,1]`) || !strings.Contains(solution, `"reducedCost":[0,0,1]`) {
			t.Errorf("%s: got %s", flag, solution)
		}
		if exact := got["exact"] == true; exact != (flag == "--exact") {
			t.Errorf("%s: got %v", flag, got)
		}
	}
}

func TestParametersAndTheLog(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.write("mix.lp", mixLP)
	got := s.runJSON("solve", "mix.lp", "--set", "presolve=off", "--log", "highs.log")
	if log := s.read("highs.log"); got["engine"] != "highs" || !strings.Contains(log, "Presolve is switched off") {
		t.Errorf("got %v and the log\n%s", got, log)
	}
	for _, args := range [][]string{{"--set", "numerics/feastol=0.5"}, {"--set", "presolve"}, {"--log", "mix.lp"}, {"--log", "a", "--solution", "a"}} {
		s.run(wire.ExitBadInput, append([]string{"solve", "mix.lp"}, args...)...)
	}
	s.write("job.yaml", `{apiVersion: espalier.dev/v1alpha1, kind: SolveJob, metadata: {name: mix},
spec: {model: {uri: mix.lp}, log: true, parameters: {presolving/maxrounds: "0"}, threads: 1, output: {uri: out}}}`)
	s.run(wire.ExitDone, "run", "job.yaml")
	logs := must(filepath.Glob(filepath.Join(s.folder, "out/solvejob/mix/*/*/engine.log")))
	if len(logs) != 1 || !strings.Contains(s.read(must(filepath.Rel(s.folder, logs[0]))), "presolving (0 rounds") {
		t.Errorf("the result's logs are %q", logs)
	}
}

func TestAnAbsoluteGapEndsASolve(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "20x20", "--out", "shop")
	s.run(wire.ExitDone, "generate", "setcover", "--size", "1000x1000", "--out", "cover")
	for model, gap := range map[string]float64{"shop": 300, "cover": 100} {
		got := s.runJSON("solve", model, "--abs-gap", fmt.Sprint(gap), "--threads", "1")
		if got["result"] != "GapLimit" || got["objective"].(float64)-got["bound"].(float64) > gap {
			t.Errorf("%s: got %v", model, got)
		}
	}
}

func TestAKnapsackWithLargeWeightsKeepsToItsMemory(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	// A process's peak also counts the mapped code of the program and both engines, which is what version needs.
	peakMiB := func(args ...string) (int64, []byte) {
		cmd := s.command(args...)
		output := must(cmd.Output())
		return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10, output
	}
	code, _ := peakMiB("version")
	peak, output := peakMiB("solve", misleadingModel("memory.lp"), "--memory-limit", "100Mi", "--json")
	if got := decode(t, string(output)); got["result"] != "Optimal" || got["objective"] != 352.0 || peak-code > 100 {
		t.Errorf("got %v, with a peak of %d MiB, of which %d is code", got, peak, code)
	}
}

func TestALargeObjectiveIsPrintedToTheUnit(t *testing.T) {
	needSCIP(t)
	if stdout, _ := newSession(t).run(wire.ExitDone, "solve", misleadingModel("large-costs.lp")); !strings.Contains(stdout, "Optimal: objective 8000000000083,") {
		t.Errorf("got %q", stdout)
	}
}
