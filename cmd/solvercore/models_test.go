package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/wire"
)

func TestSeveralModelsEachGetAResultAndASolution(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.write("fine.lp", feasibleLP)
	s.write("broken.lp", "Minimize\n x +\n")
	s.write("shop.txt", "2 2\n0 3 1 2\n1 4 0 1\n")
	s.write("broken.sol", "yesterday 1")
	stdout, _ := s.run(wire.ExitBadInput, "solve", ".", "--solution", ".", "--history", "history")
	if lines := strings.Split(stdout, "\n"); len(lines) != 5 || lines[3] != "3 models: 2 solved, 0 unchanged, 1 failed" {
		t.Errorf("printed %q", stdout)
	}
	for name, want := range map[string]string{"fine.sol": "optimal", "shop.schedule.csv": "start", "history/fine.lp": feasibleLP, "history/fine.sol": "optimal"} {
		if !strings.Contains(s.read(name), want) {
			t.Errorf("%s holds %q", name, s.read(name))
		}
	}
	if s.read("broken.sol") != "" {
		t.Error("a model with no answer kept yesterday's")
	}

	s.run(wire.ExitBadInput, "solve", "shop.txt", "fine.lp", "--solution", ".", "--history", "fine.lp/closed")
	if s.read("fine.sol") != "" || s.read("fine.sol.previous") == "" {
		t.Error("a command that got no answers left an earlier one in place")
	}

	for _, want := range []string{"solved", "unchanged"} {
		models := s.runJSON("solve", "shop.txt", "fine.lp")["models"].([]any)
		first := models[0].(map[string]any)
		if got := fmt.Sprint(len(models), first["name"], first["result"], first["objective"], first["state"]); got != "2fine.lpOptimal1"+want {
			t.Errorf("got %v", models)
		}
	}
	if stdout, _ := s.run(wire.ExitBadInput, "solve", "absent.lp", "fine.lp"); !strings.HasSuffix(stdout, "1 solved, 0 unchanged, 1 failed\n") {
		t.Errorf("beside a missing file, got %q", stdout)
	}
	if _, stderr := s.run(wire.ExitBadInput, "solve", "shop.txt", "fine.lp", "--solution", "both.sol"); !strings.Contains(stderr, "name a folder") {
		t.Errorf("one file for two models gave %q", stderr)
	}
}
