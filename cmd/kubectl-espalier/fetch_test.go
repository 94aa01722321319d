package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
)

// fakeCluster answers each kubectl command by its last argument.
type fakeCluster struct {
	cluster
	answers map[string]string
	mutex   sync.Mutex
	verbs   []string
	said    strings.Builder
}

func newFakeCluster(answers map[string]string) *fakeCluster {
	f := &fakeCluster{answers: answers}
	f.notices = &f.said
	f.kubectl = func(_ context.Context, in io.Reader, out io.Writer, args ...string) error {
		f.mutex.Lock()
		f.verbs = append(f.verbs, args[0])
		f.mutex.Unlock()
		if args[0] == "create" {
			_, err := io.Copy(out, in)
			return err
		}
		subject := args[len(args)-1]
		if i := slices.Index(args, "find"); i >= 0 {
			subject = args[i+1]
		}
		answer, known := f.answers[subject]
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

// run returns the exit code, and what went to the standard output.
func (f *fakeCluster) run(ctx context.Context, args ...string) (int, string) {
	var out strings.Builder
	root := newRoot(&f.cluster)
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&f.said)
	code := cli.Execute(ctx, root)
	return code, out.String()
}

// wantFetch expects the file, or else the error, to hold the words.
func (f *fakeCluster) wantFetch(t *testing.T, kindAndName, file, want string, flags ...string) {
	t.Helper()
	dir := t.TempDir()
	code, _ := f.run(t.Context(), append([]string{"fetch", kindAndName, dir}, flags...)...)
	data, err := os.ReadFile(filepath.Join(dir, file))
	if code == 0 && string(data) != want || code != 0 && (!strings.Contains(f.said.String(), want) || err == nil) {
		t.Errorf("got %q, the code %d and %q; want %q", data, code, f.said.String(), want)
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

func TestFetchFollowsAFoldersTable(t *testing.T) {
	for name, test := range map[string]struct{ folder, stored, want string }{
		"whole":    {"models/7", "x 1", "x 1"},
		"damaged":  {"models/7", "x 0", "does not match"},
		"escaping": {"../other", "x 1", "outside the result"},
	} {
		t.Run(name, func(t *testing.T) {
			table := `{"models":[{"name":"bad.lp"},{"name":"north/monday.lp","folder":"` + test.folder + `",` + files("x 1") + `}]}`
			newFakeCluster(map[string]string{
				"solvejob.espalier.dev/week":        solveJob(`"folder":"pvc://data/week","artifacts":{"uri":"pvc://data/week/1","files":[{"name":"models.json"}]}`),
				"/claim/week/1/models.json":         table,
				"/claim/week/models/7/solution.sol": test.stored,
			}).wantFetch(t, "solvejob/week", "models/north/monday.lp/solution.sol", test.want)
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

func TestFetchReachesEarlierResults(t *testing.T) {
	const scheduled = `"spec":{"schedule":"@daily"},`
	good := func(runHash string) string {
		return `"state":"Failed","folder":"pvc://data/week","lastGood":{"runHash":"` + runHash + `","uri":"pvc://data/week/now/20270102-030000-b",` + files("tuesday") + `}`
	}
	for name, test := range map[string]struct{ spec, status, run, want string }{
		"a failed night":       {scheduled, good("now"), "", "tuesday"},
		"an edited schedule":   {scheduled, good("before"), "", "Add --run last-good"},
		"an edited solve":      {"", good("before"), "", "Add --run last-good"},
		"the last good one":    {"", good("before"), "last-good", "tuesday"},
		"none yet":             {"", `"state":"Failed"`, "last-good", "no good result"},
		"by its day":           {"", good("now"), "20270101", "monday"},
		"by its run hash":      {"", good("now"), "before", "monday"},
		"one that is not kept": {"", good("now"), "2026", "results lists them"},
		"in a ConfigMap":       {"", `"state":"Failed"`, "week-a", "monday"},
	} {
		t.Run(name, func(t *testing.T) {
			const monday, tuesday = "/claim/week/before/20270101-030000-a", "/claim/week/now/20270102-030000-b"
			f := newFakeCluster(map[string]string{
				"solvejob.espalier.dev/week": "{" + test.spec + solveJob(test.status)[1:],
				"/claim/week":                "/claim/week/latest.json\n" + monday + "/result.json\n" + tuesday + "/result.json\n",
				monday:                       monday + "/solution.sol\n",
				monday + "/solution.sol":     "monday",
				tuesday + "/solution.sol":    "tuesday",
				"configmaps":                 "week-a 2027-01-01T03:00:00Z before\nweek-b 2027-01-02T03:00:00Z now\n",
				"configmap/week-a":           configMap("solution.sol", "monday"),
			})
			f.wantFetch(t, "solvejob/week", "solution.sol", test.want, "--run="+test.run)
		})
	}
}

func TestViewServesOnlyTheResultAndOnlyOnLoopback(t *testing.T) {
	const page = "<!doctype html><title>week</title>"
	res := &result{
		folder: inMemory(map[string][]byte{reportFile: []byte(page), "unlisted": nil, "damaged": nil}),
		files:  []v1alpha1.Artifact{{Name: reportFile, SHA256: sum(page)}, {Name: "damaged", SHA256: sum("whole")}},
	}
	ctx, stop := context.WithCancel(t.Context())
	err := res.serve(ctx, 0, func(address string) {
		defer stop()
		if !strings.HasPrefix(address, "http://127.0.0.1:") {
			t.Errorf("the address is %s", address)
			return
		}
		folder := strings.TrimSuffix(address, reportFile)
		host := folder[:strings.LastIndex(folder[:len(folder)-1], "/")+1]
		for url, want := range map[string]int{address: 200, folder + "unlisted": 404, folder + "damaged": 502, host + reportFile: 404} {
			response, err := http.Get(url)
			if err != nil {
				t.Error(err)
				return
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			confined := strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'")
			if response.StatusCode != want || want == 200 && (string(body) != page || !confined) {
				t.Errorf("%s gave %s, %q, %v", url, response.Status, body, response.Header)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
