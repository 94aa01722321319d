package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

func TestAPlanIsSolvedAndThenRescheduled(t *testing.T) {
	t.Parallel()
	s, example := newSession(t), must(filepath.Abs(filepath.Join(root, "examples", "factory")))
	tables := []string{"--time-zone", "Europe/Berlin", "--solution", "plan.xlsx"}
	for _, name := range []string{"setups", "calendar", "resources"} {
		tables = append(tables, "--"+name, filepath.Join(example, name+".csv"))
	}
	monday := s.runJSON(append([]string{"solve", filepath.Join(example, "operations.csv"), "--now", "2027-01-04 06:00"}, tables...)...)
	if monday["result"] != "Optimal" || monday["unit"] != "min" || monday["lateJobs"] == nil || monday["makespan"] == monday["objective"] {
		t.Errorf("got %v", monday)
	}
	if stdout, _ := s.run(wire.ExitDone, "run", filepath.Join(example, "factory.yaml")); !strings.Contains(stdout, fmt.Sprintf("Optimal: objective %v,", monday["objective"])) {
		t.Errorf("the flags gave %v, and the resource %s", monday["objective"], stdout)
	}
	if books := must(filepath.Glob(filepath.Join(s.folder, "results/solvejob/factory/*/*/schedule.xlsx"))); len(books) != 1 {
		t.Errorf("the result has the workbooks %q", books)
	}
	tuesday := s.runJSON(append([]string{"solve", filepath.Join(example, "tuesday.csv"), "--now", "2027-01-05 06:00", "--warm-start", "plan.xlsx"}, tables...)...)
	if tuesday["result"] != "Optimal" || tuesday["moved"] == nil || tuesday["objective"].(float64) < monday["objective"].(float64) {
		t.Errorf("got %v", tuesday)
	}
}

func TestAnImpossiblePlanSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.write("plan.csv", "job,machine,duration,deadline\nA,x,4,5\nB,x,3,6\nC,x,1,20\n")
	got := s.runJSON("solve", "plan.csv")
	if got["result"] != "Infeasible" || fmt.Sprint(got["conflict"]) != `[job "A" must end by 5 job "B" must end by 6]` {
		t.Errorf("got %v", got)
	}
}

func TestAPlansFlagsAreNeverIgnored(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.write("shop.txt", "2 2\n0 3 1 2\n1 4 0 1\n")
	s.write("model.lp", "Minimize\n x\nSubject To\n x >= 1\nEnd\n")
	s.write("plan.csv", "job,machine,duration,due\nA,x,4,5\n")
	for command, want := range map[string]string{
		"shop.txt --now 3":                "not a planner's table",
		"model.lp --objective tardiness":  "not a planner's table",
		"plan.csv --objective early":      "--objective",
		"plan.csv --column family=Colour": "--column",
		"plan.csv --engine scip":          "use the jobshop engine",
	} {
		if _, stderr := s.run(wire.ExitBadInput, strings.Fields("solve "+command)...); !strings.Contains(stderr, want) {
			t.Errorf("%s: %s", command, stderr)
		}
	}
}
