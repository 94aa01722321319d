package evaluate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// prelude gives the scripts a way to answer the request in $line.
const prelude = `#!/bin/sh
answer() { id=${line#*:}; echo "{\"id\": ${id%%,*}, $1}"; }
`

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func poolOf(t *testing.T, program Program) *Pool {
	t.Helper()
	pool, err := NewPool(program)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}

func script(t *testing.T, body string) Program {
	t.Helper()
	home := t.TempDir()
	writeFile(t, filepath.Join(home, "sim.sh"), prelude+body)
	return Program{Command: []string{"./sim.sh"}, Home: home, TimeLimit: time.Minute}
}

func evaluateAll(t *testing.T, pool *Pool, workers, count int) []Response {
	t.Helper()
	responses := make([]Response, count)
	err := Workers{pool, workers}.EvaluateAll(t.Context(), numbered(count), func(response Response) error {
		responses[response.ID] = response
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return responses
}

// numbered yields requests with the IDs below count.
func numbered(count int) <-chan Request {
	requests := make(chan Request, count)
	for id := range count {
		requests <- Request{ID: id}
	}
	close(requests)
	return requests
}

func TestEveryWayOfReadingWorks(t *testing.T) {
	for name, c := range map[string]struct {
		body      string
		processes int
	}{
		"stays":                 {`while read -r line; do answer "\"objective\": $$"; done`, 1},
		"stays and is slow":     {`while read -r line; do sleep 0.5; answer "\"objective\": $$"; done`, 1},
		"one line":              {`read -r line; answer "\"objective\": $$"`, 4},
		"one line, slow to end": {`read -r line; answer "\"objective\": $$"; sleep 0.2; exit 1`, 4},
		"whole input":           {`line=$(cat); answer "\"objective\": $$"`, 4},
		"no final newline":      {`read -r line; printf %s "$(answer "\"objective\": $$")"`, 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			processes := map[float64]bool{}
			for _, response := range evaluateAll(t, poolOf(t, script(t, c.body)), 1, 4) {
				if response.Failed() {
					t.Fatal(response.Error)
				}
				processes[response.Objective] = true
			}
			if len(processes) != c.processes {
				t.Errorf("%d processes, want %d", len(processes), c.processes)
			}
		})
	}
}

func TestFaultsAreFailuresNeverZeros(t *testing.T) {
	for body, want := range map[string]string{
		`read -r line; echo mesh broke >&2; exit 3`:             "(exit status 3); its last output: mesh broke",
		`read -r line; echo objective 1`:                        "(exit status 0); its last output: objective 1",
		`while read -r line; do :; done`:                        "without an answer",
		`read -r line; echo '{"id": 99, "objective": 1}'`:       "id 99",
		`read -r line; kill -9 $$`:                              "killed",
		`while read -r line; do answer '"error": "no"'; done`:   "no",
		`while read -r line; do answer '"objective": NaN';done`: "not a finite number",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			for _, response := range evaluateAll(t, poolOf(t, script(t, body)), 1, 2) {
				if !strings.Contains(response.Error, want) {
					t.Errorf("got %+v", response)
				}
			}
		})
	}
}

func TestACrashCostsOneEvaluation(t *testing.T) {
	pool := poolOf(t, script(t, `while read -r line; do case $line in *'"id":2'*) exit 1;; esac; answer '"objective": 1'; done`))
	for id, response := range evaluateAll(t, pool, 1, 5) {
		if response.Failed() != (id == 2) {
			t.Errorf("got %+v", response)
		}
	}
}

// A hung evaluation must not block a search (optuna/optuna#1484).
func TestTimeLimitEndsChildrenAndFreesTheWorker(t *testing.T) {
	program := script(t, `read -r line
case $line in *'"id":0'*)
  beat='while :; do echo >>"$BEATS"; sleep 0.02; done'
  sh -c "$beat" & setsid sh -c "$beat" & sleep 600
esac
answer '"objective": 1'`)
	beats := filepath.Join(t.TempDir(), "beats")
	program.Env, program.TimeLimit = []string{"BEATS=" + beats}, 2*time.Second
	responses := evaluateAll(t, poolOf(t, program), 1, 2)
	if !strings.Contains(responses[0].Error, "time limit") || responses[1].Failed() {
		t.Errorf("got %+v", responses)
	}
	before, _ := os.ReadFile(beats)
	time.Sleep(300 * time.Millisecond)
	if after, _ := os.ReadFile(beats); len(before) == 0 || len(after) != len(before) {
		t.Errorf("the children had beaten %d times at the limit, and %d later", len(before), len(after))
	}
}

func TestShutdownIsNotAFailure(t *testing.T) {
	for _, body := range []string{`sleep 600`, `read -r line; kill -TERM $$`} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		response, err := poolOf(t, script(t, body)).Evaluate(ctx, Request{})
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %+v, %v", body, response, err)
		}
	}
}

func TestWorkersHavePrivateFoldersAndNoCredentials(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	program := script(t, `while read -r line; do
  echo "$line" >out.dat; sleep 0.05; line=$(cat out.dat)
  answer "\"objective\": $(cat "${1#*=}")$(cat lib/deep/b)$GIVEN$AWS_SECRET_ACCESS_KEY"
done`)
	writeFile(t, filepath.Join(program.Home, "data/a"), "1")
	writeFile(t, filepath.Join(program.Home, "elsewhere/deep/b"), "2")
	program.Command = []string{"sh", "sim.sh", "--table=data/a"}
	program.Files = map[string]string{"lib": filepath.Join(program.Home, "elsewhere")}
	program.Env = []string{"GIVEN=3"}
	pool := poolOf(t, program)
	for _, response := range evaluateAll(t, pool, 3, 9) {
		if response.Objective != 123 {
			t.Errorf("got %+v", response)
		}
	}
	if _, err := os.Stat(filepath.Join(program.Home, "out.dat")); err == nil {
		t.Error("the program wrote in the user's folder")
	}
	if poolOf(t, program).Digest() != pool.Digest() {
		t.Error("the digest changed with no edit")
	}
	writeFile(t, filepath.Join(program.Home, "data/a"), "4")
	if poolOf(t, program).Digest() == pool.Digest() {
		t.Error("the digest ignores a file that the command names")
	}
}

func TestAMissingProgramIsBadInput(t *testing.T) {
	if _, err := NewPool(Program{Command: []string{"no-such-simulator"}}); !input.IsError(err) {
		t.Errorf("got %v", err)
	}
}

func TestALinkedProgramRunsInPlace(t *testing.T) {
	program := script(t, `read -r line; answer "\"objective\": $(cat "${0%/*}/setting")"`)
	writeFile(t, filepath.Join(program.Home, "venv/setting"), "7")
	target := filepath.Join(program.Home, "sim.sh")
	if err := errors.Join(os.Chmod(target, 0o700), os.Symlink(target, filepath.Join(program.Home, "venv/sim"))); err != nil {
		t.Fatal(err)
	}
	program.Command = []string{"venv/sim"}
	if response := evaluateAll(t, poolOf(t, program), 1, 1)[0]; response.Objective != 7 {
		t.Errorf("got %+v", response)
	}
}

// The program reads as the shipped example does, and so would take the probe's space for a request.
func TestALineThatFallsShortOfAnAnswerIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		`{"id": 0, "cost": 3}`:              `the answer has no objective; its keys are ["cost" "id"]`,
		`{"id": 0, "metrics": {"mass": 3}}`: "name it in spec.objectives",
		`{"objective": 3}`:                  "the answer has no id",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			pool := poolOf(t, script(t, `while IFS= read -r line; do echo '`+line+`'; done; [ -z "$line" ] || { echo Traceback >&2; exit 1; }`))
			for _, response := range evaluateAll(t, pool, 1, 2) {
				if !strings.Contains(response.Error, want) || strings.Contains(response.Error, "Traceback") {
					t.Errorf("got %+v", response)
				}
			}
		})
	}
}

func TestAMisspeltKeyStopsTheRun(t *testing.T) {
	for _, fields := range []string{`"objective": 1, "Constraints": [2]`, `"Objective": 1`} {
		_, err := poolOf(t, script(t, `read -r line; answer '`+fields+`'`)).Evaluate(t.Context(), Request{})
		if !input.IsError(err) || !strings.Contains(err.Error(), "unknown key") {
			t.Errorf("%s gave %v", fields, err)
		}
	}
}

func TestARebuiltSimulatorChangesTheDigestHoweverItIsReached(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools+":/usr/bin:/bin")
	build := func(objective string) {
		writeFile(t, filepath.Join(tools, "next"), prelude+`read -r line; answer '"objective": `+objective+`'`)
		if err := errors.Join(os.Chmod(filepath.Join(tools, "next"), 0o700), os.Rename(filepath.Join(tools, "next"), filepath.Join(tools, "flowsim"))); err != nil {
			t.Fatal(err)
		}
	}
	program := script(t, `exec flowsim deck.txt`)
	writeFile(t, filepath.Join(program.Home, "deck.txt"), "a deck")
	writeFile(t, filepath.Join(program.Home, "absolute.sh"), filepath.Join(tools, "flowsim"))
	for _, command := range [][]string{
		{"flowsim"}, {"flowsim", "deck.txt"}, {"env", "flowsim", "deck.txt"}, {"sh", "-c", "flowsim deck.txt"}, {"sh", "sim.sh"}, {"sh", "absolute.sh"},
	} {
		build("1")
		program.Command = command
		pool := poolOf(t, program)
		if response := evaluateAll(t, pool, 1, 1)[0]; response.Objective != 1 || poolOf(t, program).Digest() != pool.Digest() {
			t.Errorf("%q gave %+v, or its digest changed with no edit", command, response)
		}
		build("22")
		if poolOf(t, program).Digest() == pool.Digest() {
			t.Errorf("%q: the digest ignores the simulator", command)
		}
		if response, err := pool.Evaluate(t.Context(), Request{}); err == nil {
			t.Errorf("%q: a run that began with the old build got %+v from the new one", command, response)
		}
	}
}
