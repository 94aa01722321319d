package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/api/wire"
)

const (
	feasibleLP   = "Minimize\n x\nSubject To\n x >= 1\nEnd\n"
	infeasibleLP = "Minimize\n x\nSubject To\n x >= 1\n x <= 0\nEnd\n"
)

// read returns "" for a file that is not there.
func (s *session) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.folder, name))
	return string(data)
}

// storedFigures returns those of the only incumbent in the session's results, or nil.
func (s *session) storedFigures() map[string]any {
	for _, name := range must(filepath.Glob(filepath.Join(s.folder, "results/solvejob/*/incumbents/*.gz"))) {
		return decode(s.t, string(must(wire.ReadIncumbent(must(os.ReadFile(name)))).Report))
	}
	return nil
}

func TestAKilledSolveLosesNeitherItsIncumbentNorItsBound(t *testing.T) {
	needSCIP(t)
	for family, size := range map[string]string{"jobshop": "20x20", "setcover": "2000x1000"} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			s := newSession(t)
			s.run(wire.ExitDone, "generate", family, "--size", size, "--out", "model")
			s.write("plan.json", "yesterday")
			args := []string{"solve", "model", "--threads", "1", "--solution", "plan.json"}
			killed := s.command(args...)
			if err := killed.Start(); err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(2 * time.Minute); s.storedFigures()["objective"] == nil || s.storedFigures()["bound"] == nil; {
				if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
					t.Fatal("nothing was stored")
				}
			}
			_ = killed.Process.Kill()
			_ = killed.Wait()
			if plan := s.read("plan.json"); !strings.HasPrefix(plan, "{") || s.read("plan.json.previous") != "yesterday" {
				t.Errorf("the solution's file holds %.100q", plan)
			}
			stored, got := s.storedFigures(), s.runJSON(append(args, "--time-limit", "1ms")...)
			if got["objective"].(float64) > stored["objective"].(float64) || got["bound"].(float64) < stored["bound"].(float64) {
				t.Errorf("%v became %v", stored, got)
			}
		})
	}
}

func TestAHangUpSavesTheWorkAlthoughThePipesBreak(t *testing.T) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // under nohup, the child would inherit an order to ignore it
	defer signal.Reset(syscall.SIGHUP)
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "20x20", "--out", "model")
	cmd := s.command("solve", "model", "--threads", "1")
	stderr := must(cmd.StderrPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	bufio.NewScanner(stderr).Scan()
	_ = stderr.Close()
	_ = cmd.Process.Signal(syscall.SIGHUP)
	_ = cmd.Process.Signal(syscall.SIGHUP)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wire.ExitInterrupted || s.storedFigures()["result"] != "Interrupted" {
		t.Errorf("ended with %v, and stored %v", err, s.storedFigures())
	}
}

func TestTheSolutionFileNeverHoldsAnOldAnswer(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.write("fine.lp", feasibleLP)
	s.write("infeasible.lp", infeasibleLP)
	s.write("broken.lp", "Minimize\n x +\n")
	for _, step := range []struct {
		args            string
		exitCode        int
		holds, previous string
	}{
		{"fine.lp", wire.ExitDone, "objective value", ""},
		{"infeasible.lp", wire.ExitDone, "infeasible", "yesterday 1"},
		{"broken.lp", wire.ExitBadInput, "", "yesterday 1"},
		{"fine.lp --warm-start plan.sol", wire.ExitDone, "objective value", "x 3"},
	} {
		_ = os.Remove(filepath.Join(s.folder, "plan.sol.previous"))
		s.write("plan.sol", cmp.Or(step.previous, "yesterday 1"))
		s.run(step.exitCode, strings.Fields("solve --solution plan.sol "+step.args)...)
		got := s.read("plan.sol")
		if !strings.Contains(got, step.holds) || strings.Contains(got, "yesterday") || s.read("plan.sol.previous") != step.previous {
			t.Errorf("%s left %q, and %q as the previous file", step.args, got, s.read("plan.sol.previous"))
		}
	}
	if stdout, _ := s.run(wire.ExitDone, "solve", "fine.lp", "--solution", "/dev/stdout"); strings.Count(stdout, "objective value") != 1 {
		t.Errorf("a pipe got %q", stdout)
	}
}

func TestNoCommandOverwritesItsInputOrWorksForAFileThatItCannotWrite(t *testing.T) {
	s := newSession(t)
	const table = "job,machine,duration\na,saw,3\n"
	s.write("plan.csv", table)
	s.write("result.json", "{}")
	if err := os.Symlink("plan.csv", filepath.Join(s.folder, "link.csv")); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"solve plan.csv --solution ./plan.csv":             "is an input",
		"solve plan.csv --solution link.csv":               "is an input",
		"solve . --solution plan.csv":                      "is an input",
		"solve a.lp --policy plan.csv --solution plan.csv": "is an input",
		"train a.lp plan.csv --out plan.csv":               "is an input",
		"train . --out plan.csv":                           "is an input",
		"report . --out result.json":                       "a result's own files",
		"solve plan.csv --solution /proc/plan.csv":         "cannot be written",
		"train . --out plan.csv/policy.safetensors":        "cannot be written",
	} {
		if _, stderr := s.run(wire.ExitBadInput, strings.Fields(args)...); !strings.Contains(stderr, want) {
			t.Errorf("%s printed %q", args, stderr)
		}
	}
	if left := must(os.ReadDir(s.folder)); s.read("plan.csv") != table || len(left) != 3 {
		t.Errorf("the folder now holds %v", left)
	}
}

func TestAnOutputThatFailsAtTheEndCostsNoAnswer(t *testing.T) {
	s := newSession(t)
	s.write("shop.txt", "2 2\n0 3 1 2\n1 4 0 1\n")
	// A limit on a file's size stands in for a full disk. The schedule fits within its 512 bytes, and the report does not.
	cmd := s.command("solve", "shop.txt", "--solution", "plan.csv")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 1; exec "$@"`, "sh"}, cmd.Args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != wire.ExitRetry || !bytes.HasPrefix(stdout, []byte("Optimal: objective 6")) || s.read("plan.csv") == "" {
		t.Errorf("%v, with %q and %q", cmd.ProcessState, stdout, &stderr)
	}
}

func TestLimitsStopTheReading(t *testing.T) {
	s := newSession(t)
	var table strings.Builder
	table.WriteString("job,machine,duration\n")
	for i := range 3_000_000 {
		fmt.Fprintf(&table, "order %d,machine %d,%d\n", i/10, i%97, 1+i%50)
	}
	s.write("plan.csv", table.String())
	for flag, want := range map[string]string{"--time-limit=1ms": "TimeLimit", "--memory-limit=150Mi": "MemoryLimit"} {
		stdout, stderr := s.run(wire.ExitNoSolution, "solve", "plan.csv", flag)
		if !strings.HasPrefix(stdout, want) || !strings.Contains(stderr, "while plan.csv was being read") {
			t.Errorf("%s gave %q and %q", flag, stdout, stderr)
		}
	}
}
