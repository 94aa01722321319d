package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/internal/fixture"
)

// asProgramEnv makes the test binary behave as solvercore, so that tests see real exit codes and signals.
const asProgramEnv = "ESPALIER_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgramEnv) != "" {
		main()
	}
	os.Exit(m.Run())
}

// session runs the program in one folder.
type session struct {
	t      *testing.T
	folder string
	env    []string
}

func newSession(t *testing.T) *session { return &session{t: t, folder: t.TempDir()} }

func (s *session) command(args ...string) *exec.Cmd {
	program, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.folder, append(append(os.Environ(), asProgramEnv+"=1"), s.env...)
	return cmd
}

func (s *session) run(exitCode int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errs bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitCode {
		s.t.Fatalf("%q: %v, want exit code %d\n%s%s", args, err, exitCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func (s *session) runJSON(args ...string) map[string]any {
	s.t.Helper()
	stdout, _ := s.run(wire.ExitDone, append(args, "--json")...)
	return decode(s.t, stdout)
}

func (s *session) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func decode(t *testing.T, text string) (document map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

var engineNames = []string{"scip", "jobshop"}

func TestAPublicShopIsProvedAndItsScheduleStartsAnotherSolve(t *testing.T) {
	shop := fixture.Path(t, "jobshop", "standard_layout", "ft06.txt")
	s := newSession(t)
	for i, file := range []string{"plan.csv", "plan.json"} {
		got := s.runJSON("solve", shop, "--engine", engineNames[i], "--solution", file)
		if got["result"] != "Optimal" || got["objective"] != 55.0 || got["gap"] != 0.0 || got["engine"] != engineNames[i] {
			t.Errorf("got %v", got)
		}
		if got := s.runJSON("solve", shop, "--engine", engineNames[1-i], "--warm-start", file, "--gap", "99%", "--time-limit", "60"); got["objective"] != 55.0 {
			t.Errorf("starting from %s gave %v", file, got)
		}
	}
}

func TestSIGTERMKeepsTheIncumbentAndTheBound(t *testing.T) {
	for _, engine := range engineNames {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			checkSIGTERM(t, engine)
		})
	}
}

func checkSIGTERM(t *testing.T, engine string) {
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "20x20", "--out", "shops")
	var stdout bytes.Buffer
	cmd := s.command("solve", "shops", "--engine", engine, "--threads", "1", "--solution", "plan.csv", "--json")
	cmd.Stdout = &stdout
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "gap") {
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wire.ExitInterrupted {
		t.Fatalf("ended with %v", err)
	}
	got := decode(t, stdout.String())
	plan, err := os.ReadFile(filepath.Join(s.folder, "plan.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := csv.NewReader(bytes.NewReader(plan)).ReadAll()
	makespan := 0.0
	for _, row := range rows[1:] {
		end, _ := strconv.ParseFloat(row[len(row)-1], 64)
		makespan = math.Max(makespan, end)
	}
	if got["result"] != "Interrupted" || got["objective"] != makespan || got["bound"] == nil {
		t.Errorf("got %v, and a schedule that ends at %v", got, makespan)
	}
}

func TestBadInputGetsOneMessage(t *testing.T) {
	s := newSession(t)
	s.write("empty.mps", "")
	s.write("cut.mps", "NAME x\nROWS\n N cost\nCOLUMNS\n")
	s.write("picture.lp", "\x89PNG\r\n\x1a\n\x00\x00")
	s.write("fine.lp", "Minimize\n x\nSubject To\n x >= 1\nEnd\n")
	for want, args := range map[string]string{
		"absent.mps: no such file":      "solve absent.mps",
		"empty.mps":                     "solve empty.mps",
		"cut.mps":                       "solve cut.mps",
		"picture.lp":                    "solve picture.lp",
		"--gap: a gap is a fraction":    "solve fine.lp --gap 5",
		"--memory-limit: write a size":  "solve fine.lp --memory-limit 512m",
		"--threads should be less than": "solve fine.lp --threads 1025",
		"--time-limit should be a time": "solve fine.lp --time-limit -1",
		"--method should be one of":     "train . --out p --method best",
		"--gap should be greater":       "solve fine.lp --gap -1",
		"--engine should be one of":     "solve fine.lp --engine cplex",
		"no/plan.sol cannot be":         "solve fine.lp --solution no/plan.sol",
		"unknown flag: --timelimit":     "solve fine.lp --timelimit 1s",
		`required flag(s) "out"`:        "generate jobshop",
		"jobshop, deliveries, setco":    "generate flowshop --out x",
	} {
		stdout, stderr := s.run(wire.ExitBadInput, strings.Fields(args)...)
		if stdout != "" || strings.Count(stderr, "solvercore: ") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s printed %q and %q, want %q", args, stdout, stderr, want)
		}
	}
}

func TestAMissingLibraryGetsOneMessage(t *testing.T) {
	s := newSession(t)
	s.write("fine.lp", "Minimize\n x\nSubject To\n x >= 1\nEnd\n")
	s.env = []string{"ESPALIER_LIBSCIP=" + filepath.Join(s.folder, "libscip.so"), "ESPALIER_LIBHIGHS=" + filepath.Join(s.folder, "libhighs.so")}
	if _, stderr := s.run(wire.ExitRetry, "solve", "fine.lp"); strings.Count(stderr, "solvercore: ") != 1 || !strings.Contains(stderr, "ESPALIER_LIBSCIP") {
		t.Errorf("printed %q", stderr)
	}
	s.write("shop.txt", "2 2\n0 3 1 2\n1 4 0 1\n")
	if got := s.runJSON("solve", "shop.txt"); got["objective"] != 6.0 || got["engine"] != "jobshop" {
		t.Errorf("a job shop needs no SCIP, but gave %v", got)
	}
}

func TestATrainingInItsOwnFolderResumesAfterAKill(t *testing.T) {
	needSCIP(t)
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "5x4", "--count", "12", "--out", ".")
	args := []string{"train", ".", "--out", "policy.safetensors", "--method", "paper", "--budget", "8s"}
	killed := s.command(args...)
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); len(must(filepath.Glob(filepath.Join(s.folder, "results/*/*/*/work-*/*-clock")))) == 0; {
		if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
			t.Fatal("the training stored no time")
		}
	}
	if err := errors.Join(killed.Process.Kill(), killed.Wait()); killed.ProcessState.Success() {
		t.Fatalf("the training was not killed: %v", err)
	}
	began := time.Now()
	if got := s.runJSON(args...); got["stage"] != "Done" || got["seconds"].(float64) < time.Since(began).Seconds() {
		t.Errorf("after %v, the second attempt gave %v, which lacks the first one's time", time.Since(began), got)
	}
}

func TestATrainedPolicyBranchesAndADamagedOneIsRefused(t *testing.T) {
	s := newSession(t)
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "6x6", "--count", "40", "--out", "shops")
	trained := s.runJSON("train", "shops", "--out", "policy.safetensors", "--method", "paper", "--network-levels", "2", "--budget", "15s")
	if trained["stage"] != "Done" || trained["samples"] == nil {
		t.Fatalf("got %v", trained)
	}
	s.run(wire.ExitDone, "generate", "jobshop", "--size", "7x5", "--seed", "9", "--out", "unseen")
	exact := s.runJSON("solve", "unseen", "--policy", "policy.safetensors")
	guided := s.runJSON("solve", "unseen", "--policy", "policy.safetensors", "--engine", "scip", "--threads", "1")
	if decisions, _ := guided["policyDecisions"].(float64); decisions < 1 || decisions > 4 || guided["objective"] != exact["objective"] {
		t.Errorf("SCIP gave %v, and the job-shop engine %v", guided, exact)
	}
	if !strings.Contains(fmt.Sprint(exact["notes"]), "policy went unused") {
		t.Errorf("notes: %v", exact["notes"])
	}

	file, err := os.ReadFile(filepath.Join(s.folder, "policy.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	file[len(file)-100] ^= 1
	s.write("damaged.safetensors", string(file))
	if _, stderr := s.run(wire.ExitBadInput, "solve", "unseen", "--policy", "damaged.safetensors"); !strings.Contains(stderr, "damaged.safetensors") {
		t.Errorf("printed %q", stderr)
	}
}
