package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

func formatsFile(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "formats", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAwkwardFilesGetTheirAuthorsOptimumAndTheReadersNote(t *testing.T) {
	s := newSession(t)
	for _, test := range []struct {
		file      string
		objective float64
		note      string
	}{
		{"column-named-bin.lp", 45, `"bin" was read as a column`},
		{"column-named-end.lp", 13, `"end" was read as a column`},
		{"no-break-spaces.lp", 4750, "U+00A0"},
		{"unused-column.mps", 42, `"unused"`},
		{"pulp-maximise.mps", 9, "the objective is maximised"},
		{"sos-among-rows.lp", 6, ""},
		{"star-comment.mps", 2, ""},
	} {
		got := s.runJSON("solve", formatsFile(t, test.file))
		objective, _ := got["objective"].(float64)
		if got["result"] != "Optimal" || math.Abs(objective-test.objective) > 1e-6 || !strings.Contains(fmt.Sprint(got["notes"]), test.note) {
			t.Errorf("%s: got %v, want %v and the note %q", test.file, got, test.objective, test.note)
		}
	}
}

func TestAmbiguousFilesAreRefused(t *testing.T) {
	s := newSession(t)
	for file, want := range map[string]string{
		"text-after-end.lp":        `text-after-end.lp:6: "b: x <= 2" stands after End`,
		"semi-continuous-zero.mps": `semi-continuous-zero.mps:12: the file is ambiguous`,
	} {
		if _, stderr := s.run(wire.ExitBadInput, "solve", formatsFile(t, file)); !strings.Contains(stderr, want) {
			t.Errorf("got %q, want %q", stderr, want)
		}
	}
}

func (s *session) contents(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.folder, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func TestTheSolutionsEndingChoosesItsFormat(t *testing.T) {
	s := newSession(t)
	s.write("plan.lp", "max\n 3 x\nst\n cap: 2 x <= 7\ngeneral\n x\nend\n")
	s.write("none.lp", "max\n 3 x\nst\n cap: 2 x <= -7\nend\n")
	for file, want := range map[string]string{"a.sol": "solution status: optimal solution found\n", "a.CSV": "cap,6,row,1,", "a.json": `"slack":[1]`} {
		_, stderr := s.run(wire.ExitDone, "solve", "plan.lp", "--solution", file)
		if got := s.contents(file); !strings.Contains(got, want) || !strings.Contains(stderr, "read: maximize; rows 1, columns 1, integers 1") {
			t.Errorf("%s is %q, after %q", file, got, stderr)
		}
		s.run(wire.ExitDone, "solve", "plan.lp", "--warm-start", file)
		s.run(wire.ExitDone, "solve", "none.lp", "--solution", file)
		if got := s.contents(file); !strings.Contains(strings.ToLower(got), "infeasible") {
			t.Errorf("after an infeasible model, %s is %q", file, got)
		}
	}
}

func TestAMPLProtocol(t *testing.T) {
	const stub = "g3 1 1 0\n 1 1 1 0 0\n 0 0\n 0 0\n 0 0 0\n 0 0 0 1\n 0 1 0 0 0\n 1 1\n 0 0\n 0 0 0 0 0\n" +
		"C0\nn0\nO0 1\nn0\nr\n1 7\nb\n2 0\nJ0 1\n0 2\nG0 1\n0 3\n"
	s := newSession(t)
	s.env = []string{amplOptionsEnv + `=time_limit 60 output="my results"`}
	if stdout, _ := s.run(wire.ExitDone, "-v"); !regexp.MustCompile(`^solvercore \d+\.\d+\.\d+\n$`).MatchString(stdout) {
		t.Errorf("-v printed %q", stdout)
	}
	s.write("stub.nl", stub)
	s.run(wire.ExitDone, "stub", "-AMPL", "gap=1%")
	if reply := s.contents("stub.sol"); !strings.HasSuffix(reply, "\n3\nobjno 0 0\n") {
		t.Errorf("got %q", reply)
	}
	if _, err := os.Stat(filepath.Join(s.folder, "my results", "solvejob")); err != nil {
		t.Error(err)
	}
	s.write("stub.nl", strings.Replace(stub, "1 7", "1 -7", 1))
	s.run(wire.ExitDone, "stub.nl", "-AMPL")
	if reply := s.contents("stub.sol"); !strings.HasSuffix(reply, "\n1\n0\n1\n0\nobjno 0 200\n") {
		t.Errorf("got %q", reply)
	}
	if _, stderr := s.run(wire.ExitBadInput, "stub", "-AMPL", "timelimit=5"); !strings.Contains(stderr, `no option "timelimit"`) {
		t.Errorf("got %q", stderr)
	}
	if _, err := os.Stat(filepath.Join(s.folder, "stub.sol")); err == nil {
		t.Error("the last reply outlived a failure")
	}
}
