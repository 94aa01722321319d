//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

func (s space) localFile(name, text string) string {
	file := filepath.Join(s.TempDir(), name)
	must(s, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// solveWithPlugin solves a local file, and returns the solution, what was printed, and the command's error.
func (s space) solveWithPlugin(model, spec string, flags ...string) (solution, said string, err error) {
	answer := filepath.Join(s.TempDir(), "answer.sol")
	spec = fmt.Sprintf("{pod: {resources: {requests: {cpu: 50m}}}, %s}", spec)
	said, err = s.plugin(append([]string{"solve", s.localFile("plan.lp", model), "--solution", answer, "--spec", spec}, flags...)...)
	written, _ := os.ReadFile(answer) // the caller checks what it holds
	return string(written), said, err
}

// pluginSolvesInAConfigMap also shows that the image's HiGHS works.
func pluginSolvesInAConfigMap(s space) {
	solution, said, err := s.solveWithPlugin(knapsackFile, "", "--engine=highs", "--json", "--rm")
	must(s, err)
	var report v1alpha1.SolveReport
	must(s, json.Unmarshal([]byte(said[strings.LastIndex(said, "\n{"):]), &report))
	if report.Engine != v1alpha1.EngineHiGHS || report.Result != "Optimal" || *report.Objective != 21 || !strings.Contains(solution, "21") {
		s.Errorf("the plugin printed %s and wrote %q", said, solution)
	}
	eventually(s, "--rm to leave nothing", func() bool {
		return !strings.Contains(s.kubectl("get", "espalier,configmaps,jobs", "--output=name"), "/plan-")
	})
}

func pluginSolvesALargeFileThroughS3(s space) {
	needOwnCluster(s)
	var model strings.Builder
	for model.Len() < 3<<20 { // comments that do not compress to the size of a ConfigMap
		model.WriteString(`\ ` + rand.Text() + rand.Text() + "\n")
	}
	solution, said, err := s.solveWithPlugin(model.String()+knapsackFile, inS3())
	must(s, err)
	if !strings.Contains(said, "Optimal: objective 21") || !strings.Contains(solution, "21") {
		s.Errorf("the plugin printed %s and wrote %q", said, solution)
	}
}

func pythonSolvesOnTheCluster(s space) {
	if exec.Command("python3", "-c", "import sys; assert sys.version_info >= (3, 11)").Run() != nil {
		s.Skip("this test needs Python 3.11")
	}
	const script = `import sys, espalier
result = espalier.solve(sys.argv[1], cluster=sys.argv[2], time_limit=60, spec="{pod: {resources: {requests: {cpu: 50m}}}}", progress=False)
print(result.status, f"{result.objective:g}", *(name for name, value in result.values.items() if value))`
	programs, err := filepath.Abs("bin")
	must(s, err)
	printed := run(s, "env", "PYTHONPATH=python", "PATH="+programs+":"+os.Getenv("PATH"),
		"python3", "-B", "-c", script, s.localFile("plan.lp", knapsackFile), s.namespace)
	if printed != "Optimal 21 b c d\n" {
		s.Errorf("Python printed %q", printed)
	}
}

func pluginGivesTheExitCodeOfBadInput(s space) {
	_, said, err := s.solveWithPlugin(strings.Replace(knapsackFile, "<=", "", 1), "")
	if exitCode(err) != wire.ExitBadInput || !strings.Contains(said, "plan.lp:") {
		s.Errorf("the plugin ended with %v", err)
	}
	failed := strings.TrimSpace(s.kubectl("get", "solvejobs", "--output=name"))
	if _, err := s.plugin("wait", failed); exitCode(err) != wire.ExitBadInput {
		s.Errorf("wait ended with %v", err)
	}
}
