// Command commands times each command and kind as a whole process, on a small input, a large one and one ten times that.
// The work itself is kept trivial, so that starting, reading and storing are what shows.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
)

var program = flag.String("solvercore", "bin/solvercore", "the program to time")

type task struct {
	name  string
	sizes [3]int
	// files gives the inputs of one size, and commands are run on them in turn. The last is timed.
	files    func(size int) map[string]string
	commands []string
}

// lines repeats a format, which may name the line's number, a value up to 97, its group of 20 and its place in that.
func lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, 1+i*7919%97, i/20, (i*7+i/20)%20)
	}
	return text.String()
}

func resource(kind, spec string) string {
	return fmt.Sprintf("apiVersion: espalier.dev/v1alpha1\nkind: %s\nmetadata: {name: timed}\nspec: {%s}\n", kind, spec)
}

func model(size int) map[string]string {
	text := "Minimize\n" + lines(size, " + %[2]d x%[1]d") + "Subject To\n" + lines(size, " x%[1]d + x%[3]d >= %[2]d") + "End\n"
	return map[string]string{"model.lp": text, "run.yaml": resource("SolveJob", "model: {uri: model.lp}")}
}

func plan(size int) map[string]string {
	return map[string]string{"plan.csv": "job,machine,duration\n" + lines(size, "j%[3]d,m%[4]d,%[2]d")}
}

func batch(size int) map[string]string {
	return map[string]string{"run.yaml": resource("SimulationBatch", fmt.Sprintf("evaluator: {builtin: psig20}, sample: {count: %d}", size))}
}

const evaluator = `import json, sys
for line in sys.stdin:
    r = json.loads(line)
    print(json.dumps({"id": r["id"], "objective": (r["inputs"]["x"] - r["inputs"]["mass"] / 97) ** 2}))
`

func designs(size int) map[string]string {
	return map[string]string{
		"evaluate.py": evaluator, "designs.csv": "x,mass\n" + lines(size, "%[1]d,%[2]d"),
		"run.yaml": resource("SimulationBatch", "evaluator: {command: [python3, evaluate.py]}, designs: {uri: designs.csv}"),
	}
}

func catalogue(size int) map[string]string {
	return map[string]string{
		"evaluate.py": evaluator, "parts.csv": "id,mass,bore\n" + lines(size, "p%[1]d,%[2]d,%[3]d"),
		"run.yaml": resource("OptimizeRun",
			"evaluator: {command: [python3, evaluate.py]}, catalog: {uri: parts.csv}, variables: [{name: x, min: 0, max: 1}], maxEvaluations: 50"),
	}
}

var tasks = []task{
	{"solve: columns of an LP file", [3]int{10, 10_000, 100_000}, model, []string{"solve model.lp"}},
	{"SolveJob: the same", [3]int{10, 10_000, 100_000}, model, []string{"run run.yaml"}},
	{"solve: operations in a table, to a first schedule", [3]int{40, 10_000, 100_000}, plan, []string{"solve plan.csv --gap 0.99"}},
	{"OptimizeRun: catalogue rows, 50 evaluations in Python", [3]int{10, 10_000, 100_000}, catalogue, []string{"run run.yaml"}},
	{"SimulationBatch: rows of designs, in Python", [3]int{10, 10_000, 100_000}, designs, []string{"run run.yaml"}},
	{"SimulationBatch: samples of psig20", [3]int{10, 10_000, 100_000}, batch, []string{"run run.yaml"}},
	{"report: of that batch", [3]int{10, 10_000, 100_000}, batch, []string{"run run.yaml", "report results --out page.html"}},
	{"generate: weeks of 21 stores", [3]int{1, 100, 1000}, nil, []string{"generate deliveries --count SIZE --out weeks"}},
}

func main() {
	flag.Parse()
	bench.Header("Command or kind", "Small", "Large", "Ten times that")
	for _, t := range tasks {
		cells := []any{t.name}
		for _, size := range t.sizes {
			figure, err := t.measure(context.Background(), size)
			if err != nil {
				log.Fatalf("%s, size %d: %v", t.name, size, err)
			}
			cells = append(cells, figure)
		}
		bench.Row(cells...)
	}
}

func (t task) measure(ctx context.Context, size int) (figure string, err error) {
	path, err := filepath.Abs(*program)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp("", "espalier-bench")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	if t.files != nil {
		for name, text := range t.files(size) {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				return "", err
			}
		}
	}
	for _, command := range t.commands {
		cmd := exec.CommandContext(ctx, path, strings.Fields(strings.ReplaceAll(command, "SIZE", fmt.Sprint(size)))...)
		cmd.Dir = folder
		began := time.Now()
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w: %s", err, output)
		}
		figure = fmt.Sprintf("%d: %.2f s, %d MiB", size, time.Since(began).Seconds(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
	}
	return figure, nil
}
