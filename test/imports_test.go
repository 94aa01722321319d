// Package test checks the repository as a whole.
package test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/espalier-ops/espalier/"
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range []struct{ packages, except, mayNotUse string }{
		{`^solvercore/`, `^solvercore/run\b`, `k8s\.io/|^(api|controllers|solvercore/run)\b`},
		{`^solvercore/run\b`, `^$`, `^controllers|k8s\.io/client-go`},
		{`^solvercore/(run|report)\b`, `^$`, `^solvercore/tethernet`},
		{`^solvercore/run/`, `^$`, `^solvercore/run(/(solve|train|study))?$`},
		// A solve links no trainer, and the trainer knows no part and no engine by name.
		{`^solvercore/(run/solve|report|policy|policy/parts)$`, `^$`, `^solvercore/(task|policy/(train|tune|methods))\b|/imitate$`},
		{`^solvercore/(task|policy(/(train|tune|trial|learn|past))?)$`, `^$`, `^solvercore/(policy/(parts|methods)|milp/(scip|highs|engines))\b`},
		{`^solvercore/milp\b`, `^$`, `^solvercore/(policy|task)\b`},
		// The driver and the algorithms over it know no engine, and an engine knows no other.
		{`^solvercore/milp\b`, `^solvercore/milp/(engines|scip|highs)\b`, `^solvercore/milp/(engines|scip|highs|internal/binding)$`},
		{`^solvercore/milp/(scip|highs)$`, `^$`, `^solvercore/milp/(engines|scip|highs|lns|decompose|conflict)$`},
		{`^(controllers|gpuagent|cmd/manager|cmd/gpu-agent)\b`, `^$`, `^solvercore/`},
		{`^solvercore/(space|pareto)\b`, `^$`, `^solvercore/(evaluate|optimize|batch)\b`},
		{`^solvercore/(evaluate|batch)\b`, `^$`, `^solvercore/optimize\b`},
		{`^api/`, `^$`, `^(controllers|solvercore)\b|client-go|controller-runtime`},
	} {
		applies, exempt, forbidden := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.except), regexp.MustCompile(rule.mayNotUse)
		for line := range strings.Lines(strings.ReplaceAll(string(output), module, "")) {
			paths := strings.Fields(line)
			for _, used := range paths[1:] {
				if applies.MatchString(paths[0]) && !exempt.MatchString(paths[0]) && forbidden.MatchString(used) {
					t.Errorf("%s depends on %s", paths[0], used)
				}
			}
		}
	}
}
