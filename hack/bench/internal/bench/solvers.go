package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// Task is a file to solve, to a gap as SCIP measures it and within a time limit.
type Task struct {
	Path     string
	Maximize bool
	Gap      float64
	Limit    time.Duration
}

// Solve is one whole process's time and answer.
type Solve struct {
	Wall, CPU time.Duration
	Finished  bool // with a proof, or at the gap
	// Objective, Bound and Nodes are as the solver gave them. A value that it lacked is infinite.
	milp.Progress
}

// Solver runs a program on a task.
type Solver func(context.Context, Task) (Solve, error)

func (s *Solve) run(cmd *exec.Cmd) (output []byte, err error) {
	began := time.Now()
	output, err = cmd.Output()
	s.Wall = time.Since(began)
	if cmd.ProcessState != nil {
		s.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		err = fmt.Errorf("%s: %w: %s", cmd.Path, err, exit.Stderr)
	}
	return output, err
}

// Solvercore solves with `program solve` and further arguments.
func Solvercore(program string, args ...string) Solver {
	return func(ctx context.Context, task Task) (s Solve, err error) {
		results, err := os.MkdirTemp("", "espalier-results") // an empty one, or a stored result would answer
		if err != nil {
			return s, err
		}
		defer os.RemoveAll(results)
		common := []string{"solve", task.Path, "--json", "--gap", fmt.Sprint(min(task.Gap, WidestGap)), "--time-limit", task.Limit.String(), "--output", results}
		output, err := s.run(exec.CommandContext(ctx, program, append(common, args...)...))
		answer := struct {
			Result milp.Status
			milp.Progress
		}{Progress: milp.Progress{Objective: milp.Inf, Bound: milp.Inf}}
		// A time limit with no solution is an exit code, but still an answer.
		if unreadable := json.Unmarshal(output, &answer); unreadable != nil || err != nil && answer.Result != milp.TimeLimit {
			return s, errors.Join(err, unreadable)
		}
		s.Finished, s.Progress = answer.Result.Finished(), answer.Progress
		if task.Gap > WidestGap && !math.IsInf(s.Objective, 0) {
			err = s.endAt(task.Gap, results)
			return s, err
		}
		return s, nil
	}
}

var scipAnswer = regexp.MustCompile(`(?s)SCIP Status +:[^[]*\[(?P<status>[^]]*)].*Solving Nodes +: (?:\d+ \(total of )?(?P<nodes>\d+).*Primal Bound +: (?P<objective>\S+).*Dual Bound +: (?P<bound>\S+)`)

// SCIP solves with the scip program, after commands such as "set separating emphasis off".
func SCIP(commands ...string) Solver {
	return func(ctx context.Context, task Task) (s Solve, err error) {
		script := fmt.Sprintf("set display verblevel 3 set limits gap %v set limits time %v %s read %q optimize quit",
			task.Gap, task.Limit.Seconds(), strings.Join(commands, " "), task.Path)
		cmd, err := Peer(ctx, "engines", "scip", "-c", script)
		if err != nil {
			return s, err
		}
		err = s.read(cmd, scipAnswer, "optimal solution found", "gap limit reached")
		return s, err
	}
}

var highsAnswer = regexp.MustCompile(`(?s)Solving report.*?Status +(?P<status>[^\n]*)\n.*Primal bound +(?P<objective>\S+).*Dual bound +(?P<bound>\S+).*Nodes +(?P<nodes>\d+)`)

// HiGHS solves with the highs program on one thread.
func HiGHS(ctx context.Context, task Task) (Solve, error) { return highs(ctx, task, "threads = 1") }

// ParallelHiGHS solves with the highs program's parallel tree search.
func ParallelHiGHS(threads int) Solver {
	return func(ctx context.Context, task Task) (Solve, error) {
		return highs(ctx, task, fmt.Sprintf("threads = %d\nparallel = on", threads))
	}
}

func highs(ctx context.Context, task Task, settings string) (s Solve, err error) {
	// HiGHS divides by the objective and SCIP by the smaller of objective and bound. This assumes that both are positive.
	gap := task.Gap
	if !task.Maximize {
		gap /= 1 + gap
	}
	folder, err := os.MkdirTemp("", "espalier-highs")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(folder)
	options := filepath.Join(folder, "options")
	if err := os.WriteFile(options, fmt.Appendf(nil, "%s\nmip_rel_gap = %v\ntime_limit = %v\n", settings, gap, task.Limit.Seconds()), 0o600); err != nil {
		return s, err
	}
	cmd, err := Peer(ctx, "engines", "highs", "--options_file", options, task.Path)
	if err != nil {
		return s, err
	}
	cmd.Dir = folder // it writes a log
	err = s.read(cmd, highsAnswer, "Optimal")
	return s, err
}

// read runs a peer and takes its answer from what it prints, whatever its exit code.
func (s *Solve) read(cmd *exec.Cmd, answer *regexp.Regexp, finished ...string) error {
	output, err := s.run(cmd)
	match := answer.FindStringSubmatch(string(output))
	if match == nil {
		return errors.Join(err, fmt.Errorf("%s printed no answer:\n%s", cmd.Path, output))
	}
	for _, status := range finished {
		s.Finished = s.Finished || strings.TrimSpace(match[answer.SubexpIndex("status")]) == status
	}
	s.Nodes, _ = strconv.ParseInt(match[answer.SubexpIndex("nodes")], 10, 64) // the pattern allows only digits
	for name, value := range map[string]*float64{"objective": &s.Objective, "bound": &s.Bound} {
		if *value, err = strconv.ParseFloat(match[answer.SubexpIndex(name)], 64); err != nil {
			return err
		} else if math.Abs(*value) >= milp.Huge {
			*value = math.Copysign(milp.Inf, *value)
		}
	}
	return nil
}

// WriteMPS writes the file that every side of a comparison reads.
func WriteMPS(path string, model *milp.Model) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(model.WriteMPS(file), file.Close())
}
