package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// fakeCluster answers each kubectl command by its last argument.
type fakeCluster struct {
	cluster
	answers map[string]string
	verbs   []string
	said    strings.Builder
}

func newFakeCluster(answers map[string]string) *fakeCluster {
	f := &fakeCluster{answers: answers}
	f.notices = &f.said
	f.kubectl = func(_ context.Context, _ io.Reader, out io.Writer, args ...string) error {
		f.verbs = append(f.verbs, args[0])
		answer, known := f.answers[args[len(args)-1]]
		if !known && args[0] == "exec" {
			return errors.New("cat: No such file or directory")
		}
		_, err := io.WriteString(out, answer)
		return err
	}
	return f
}

func solveJob(status string) string {
	return `{"kind":"SolveJob","metadata":{"name":"week"},"status":{"runHash":"now",` + status + `}}`
}

func configMap(name, text string) string {
	encoded, _ := json.Marshal(corev1.ConfigMap{BinaryData: map[string][]byte{name: []byte(text)}})
	return string(encoded)
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func files(solution string) string {
	return `"files":[{"name":"solution.sol","sha256":"` + sum(solution) + `"}]`
}

// wantFetch expects the file, or else an error, to hold the words.
func (f *fakeCluster) wantFetch(t *testing.T, kindAndName, file, want string) {
	t.Helper()
	dir := t.TempDir()
	err := f.fetch(t.Context(), kindAndName, dir, io.Discard)
	data, readErr := os.ReadFile(filepath.Join(dir, file))
	if err == nil && string(data) != want || err != nil && (!strings.Contains(err.Error(), want) || readErr == nil) {
		t.Errorf("got %q and %v, want %q", data, err, want)
	}
}

func TestFetch(t *testing.T) {
	const solution = "x 1\n"
	inConfigMap := `"artifacts":{"configMap":"result",` + files(solution) + `}`
	onClaim := `"artifacts":{"uri":"pvc://data/out/week",` + files(solution) + `}`
	for name, test := range map[string]struct{ status, stored, verbs, want string }{
		"ConfigMap":     {inConfigMap, solution, "get get", solution},
		"claim":         {onClaim, solution, "get create wait exec delete", solution},
		"damaged":       {onClaim, "x 0\n", "get create wait exec delete", "does not match"},
		"deleted":       {strings.Replace(inConfigMap, "result", "gone", 1), "", "get get", "ConfigMap gone"},
		"unfinished":    {`"state":"Running"`, "", "get", "its state is Running"},
		"local path":    {`"artifacts":{"uri":"/results",` + files(solution) + `}`, "", "get", "not the address of a store"},
		"escaping name": {strings.Replace(inConfigMap, "solution", "../solution", 1), solution, "get get", "plain file name"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeCluster(map[string]string{
				"solvejob.espalier.dev/week":   solveJob(test.status),
				"configmap/result":             configMap("solution.sol", test.stored),
				"/claim/out/week/solution.sol": test.stored,
			})
			f.wantFetch(t, "solvejob/week", "solution.sol", test.want)
			if got := strings.Join(f.verbs, " "); got != test.verbs {
				t.Errorf("kubectl ran %q, want %q", got, test.verbs)
			}
		})
	}
}

func TestFetchFallsBackToThePolicyInService(t *testing.T) {
	newFakeCluster(map[string]string{
		"trainjob.espalier.dev/weekly":  `{"kind":"TrainJob","status":{"state":"Failed","lastGood":{"uri":"pvc://data/out/policy.safetensors","sha256":"` + sum("weights") + `"}}}`,
		"/claim/out/policy.safetensors": "weights",
	}).wantFetch(t, "trainjob/weekly", "policy.safetensors", "weights")
}

func TestFetchGivesAnUnfinishedSolvesBestSolution(t *testing.T) {
	incumbent := func(runHash, report, solution string) string {
		data, err := wire.Incumbent{RunHash: runHash, Report: json.RawMessage(report), Files: map[string][]byte{"solution.sol": []byte(solution)}}.Encode()
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	const figures = `{"objective":12,"bound":10}`
	var log bytes.Buffer
	live := incumbent("now", figures, "live")
	if err := errors.Join(wire.WriteChunks(&log, wire.IncumbentFile, []byte(live)), wire.WriteLine(&log, wire.Line{Incumbent: &v1alpha1.Artifact{SHA256: sum(live)}})); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ status, stored, want string }{
		"suspended":           {`"state":"Suspended","folder":"pvc://data/week"`, incumbent("now", figures, "best"), "best"},
		"too late, no store":  {`"state":"Failed","incumbentConfigMap":"kept"`, incumbent("now", figures, "best"), "best"},
		"at work, no store":   {`"state":"Running","incumbentConfigMap":"kept","attempt":{"job":"one"}`, incumbent("now", figures, "older"), "live"},
		"none yet":            {`"state":"Suspended","folder":"pvc://data/other"`, "", "has no result"},
		"none yet, no store":  {`"state":"Suspended","incumbentConfigMap":"other"`, "", "has no result"},
		"only a bound":        {`"state":"Suspended","folder":"pvc://data/week"`, incumbent("now", `{"bound":10}`, ""), "has no result"},
		"another run's":       {`"state":"Suspended","folder":"pvc://data/week"`, incumbent("before", figures, "old"), "has no result"},
		"last night's answer": {`"state":"Pending","folder":"pvc://data/week"`, incumbent("now", `{"result":"Optimal","objective":1}`, "old"), "has no result"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeCluster(map[string]string{
				"solvejob.espalier.dev/week":        solveJob(test.status),
				"configmap/kept":                    configMap(wire.IncumbentFile, test.stored),
				"/claim/week/" + wire.IncumbentFile: test.stored,
				"job/one":                           log.String(),
			})
			f.wantFetch(t, "solvejob/week", "solution.sol", test.want)
			if said := f.said.String(); test.want != "has no result" && !strings.Contains(said, "so far, with the objective 12 and the bound 10") {
				t.Errorf("it said %q", said)
			}
		})
	}
}
