//go:build e2e

package e2e

import (
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// repository is a Git repository with the worked layout, behind a local server.
type repository struct {
	space
	folder, url string
}

func (s space) newRepository() repository {
	root := s.TempDir()
	git, err := exec.LookPath("git")
	must(s, err)
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	s.Cleanup(server.Close)
	r := repository{s, filepath.Join(root, "plans"), server.URL + "/plans/.git"}
	must(s, os.CopyFS(filepath.Join(r.folder, "config/gitops"), os.DirFS("config/gitops")))
	r.git("init", "--initial-branch=main")
	return r
}

func (r repository) git(args ...string) string {
	isolated := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "git", "-C", r.folder, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	return strings.TrimSpace(run(r, "env", append(isolated, args...)...))
}

// edit replaces text in a file below plans/.
func (r repository) edit(file, old, replacement string) {
	path := filepath.Join(r.folder, "config/gitops/plans", file)
	text, err := os.ReadFile(path)
	must(r, err)
	if !strings.Contains(string(text), old) {
		r.Fatalf("%s has no %q", file, old)
	}
	must(r, os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o644))
}

// commit returns the revision as Flux writes it.
func (r repository) commit() string {
	r.git("add", "--all")
	r.git("commit", "--message=Change the plans")
	return "main@sha1:" + r.git("rev-parse", "HEAD")
}

func (s space) startFlux(url string) {
	const storage = "127.0.0.1:9090"
	run(s, "kubectl", "create", "namespace", "flux-system")
	flags := map[string][]string{
		"source-controller":    {"--storage-path", s.TempDir(), "--storage-addr", storage, "--storage-adv-addr", storage},
		"kustomize-controller": {"--requeue-dependency=1s"},
	}
	for name := range flags {
		installDefinitions(s, neighbourFile(name, "config/crd/bases"))
	}
	for name, own := range flags {
		startNeighbour(s, name, append([]string{neighbourFile(name, "manager"), "--metrics-addr=0", "--health-addr=127.0.0.1:0"}, own...)...)
	}
	space{s.T, "flux-system"}.apply(fmt.Sprintf(`---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system}, spec: {url: %q, ref: {branch: main}, interval: 2s}}`, url))
	run(s, "kubectl", "apply", "--filename=config/gitops/flux/plans.yaml")
}

// solveHealth is what Flux says of the solve's Kustomization: the revision, Ready's status and its message.
func solveHealth(s space) string {
	const ready = `.status.conditions[?(@.type=="Ready")]`
	return run(s, "kubectl", "--namespace=flux-system", "get", "kustomization/plans-solve",
		"--output=jsonpath={.status.lastAttemptedRevision} {"+ready+".status} {"+ready+".message}")
}

// fluxAppliesCommitsAndWaits runs the worked layout's own Kustomizations, with a shorter training.
func fluxAppliesCommitsAndWaits(s space) {
	repo := s.newRepository()
	repo.edit("train/trainjob.yaml", "  budget: 10m", "    method: paper\n  budget: 20s")
	revision := repo.commit()
	s.startFlux(repo.url)
	plans := space{s.T, "plans"}
	train, solve := named[v1alpha1.TrainJob]("shop"), named[v1alpha1.SolveJob]("tonight")

	// Flux has to hold back its verdict for as long as the solve waits for the training.
	awaitSolved := func(revision string) (policy string) {
		eventually(s, "Flux to apply "+revision, func() bool {
			reason, _ := try("", "kubectl", "--namespace=plans", "get", reference(solve), `--output=jsonpath={.status.conditions[?(@.type=="Ready")].reason}`)
			return reason == "WaitingForPolicy"
		})
		if health := solveHealth(s); strings.HasPrefix(health, revision+" True") {
			s.Errorf("before the solve has started, Flux says %s", health)
		}
		eventually(s, "Flux to find the solve healthy", func() bool { return strings.HasPrefix(solveHealth(s), revision+" True") })
		plans.refresh(train)
		plans.refresh(solve)
		if solve.Status.State != v1alpha1.StateSucceeded || solve.Status.Policy == nil || *solve.Status.Policy != *train.Status.LastGood {
			s.Fatalf("Flux is content, and the solve is %s with the policy %+v", solve.Status.State, solve.Status.Policy)
		}
		return solve.Status.Policy.SHA256
	}
	first := awaitSolved(revision)

	repo.edit("train/trainjob.yaml", `runID: "1"`, "seed: 2\n  runID: \"2\"")
	repo.edit("solve/solvejob.yaml", "timeLimit: 20m", "timeLimit: 21m")
	if second := awaitSolved(repo.commit()); second == first || len(train.Status.History) != 2 {
		s.Errorf("the commit did not retrain: the history is %+v", train.Status.History)
	}

	repo.edit("solve/tonight.txt", "1 78", "1 soon")
	revision = repo.commit()
	eventually(s, "Flux to report the failed solve, long before its time-out", func() bool {
		health := solveHealth(s)
		return strings.HasPrefix(health, revision+" False") && strings.Contains(health, "SolveJob/plans/tonight")
	})
	s.Log(solveHealth(s))
}
