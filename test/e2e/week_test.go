//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
)

// plant is the manual's example at work, in a part of the bucket that is its own.
type plant struct {
	space
	solve *v1alpha1.SolveJob
	train *v1alpha1.TrainJob
}

// applyPlant shortens the example's times, and changes nothing else but its folder.
func (s space) applyPlant() plant {
	text, err := os.ReadFile("examples/plant/plant.yaml")
	must(s, err)
	manifest := string(text)
	for old, short := range map[string]string{
		"s3://plans/": "s3://plans/" + s.namespace + "/", "@every 10m": "@every 4s", "CRON_TZ=Europe/Oslo 0 3 * * 1": "@every 8s",
		"budget: 2h": "budget: 8s", "keepResults: 30": "keepResults: 2",
	} {
		if !strings.Contains(manifest, old) {
			s.Fatalf("the example has no %q", old)
		}
		manifest = strings.ReplaceAll(manifest, old, short)
	}
	s.apply(manifest)
	return plant{s, named[v1alpha1.SolveJob]("deliveries"), named[v1alpha1.TrainJob]("deliveries")}
}

func (p plant) receive(day int, text string) {
	writeS3(p, fmt.Sprintf("%s/incoming/day-%02d.mps", p.namespace, day), text)
}

// until refreshes a scheduled resource, whose runs end and begin again, until something holds.
func (p plant) until(resource v1alpha1.Resource, what string, holds func() bool) {
	p.Helper()
	eventually(p, reference(resource)+" "+what, func() bool { p.refresh(resource); return holds() })
}

// awaitCheck returns the counts of a finished check that answered so many models, and failed on so many.
func (p plant) awaitCheck(answered, failed int32) *v1alpha1.ModelCounts {
	p.Helper()
	p.until(p.solve, fmt.Sprintf("to answer %d models and fail on %d", answered, failed), func() bool {
		models := p.solve.Status.Models
		return p.solve.Status.State.Finished() && models != nil && models.Solved+models.Unchanged == answered && models.Failed == failed
	})
	return p.solve.Status.Models
}

// key is where an address lies in the bucket.
func key(uri string) string { return strings.TrimPrefix(uri, "s3://"+bucket+"/") }

// compressedWeek lets files arrive, one late and one bad. The policy is trained and retrained, and old results go.
func compressedWeek(s space) {
	needOwnCluster(s)
	const firstModels = 9
	p := s.applyPlant()
	p.until(p.solve, "to wait for its late files", func() bool { return ready(p.solve).Reason == "WaitingForInput" })
	for day := range firstModels {
		p.receive(day, s.setCover("40x40", day))
	}
	p.awaitCheck(firstModels, 0)
	first := p.solve.Status.LastGood.DeepCopy()

	p.receive(firstModels, "NAME cut short\nROWS\n N cost\n G")
	if models := p.awaitCheck(firstModels, 1); models.Solved != 0 || !strings.Contains(models.Failures[0].Name, "day-09") {
		s.Errorf("with one bad file, the counts are %+v", models)
	}
	s.Log("\n" + s.kubectl("get", "espalier", "--output=wide"))
	p.checkLatest()

	p.until(p.train, "to learn from the history", func() bool { return p.train.Status.State == v1alpha1.StateSucceeded })
	learnedFrom := p.train.Status.InputDigest
	p.until(p.solve, "to take the policy", func() bool { return p.solve.Status.Policy != nil })
	p.receive(firstModels, s.setCover("40x40", firstModels))
	if models := p.awaitCheck(firstModels+1, 0); models.Solved != 1 || p.solve.Status.LastGood.Policy == "" {
		s.Errorf("with the file mended, the counts are %+v and the last good result is %+v", models, p.solve.Status.LastGood)
	}

	p.receive(firstModels+1, s.setCover("40x40", firstModels+1))
	p.awaitCheck(firstModels+2, 0)
	p.until(p.train, "to retrain", func() bool {
		return p.train.Status.State == v1alpha1.StateSucceeded && p.train.Status.InputDigest != learnedFrom
	})
	p.checkLatest()
	if _, err := s.tryReadS3(path.Join(key(first.URI), "result.json")); err == nil {
		s.Errorf("the first result is still in %s", first.URI)
	}
	kept, err := s.plugin("results", reference(p.solve))
	must(s, err)
	if rows := strings.Count(kept, "\n") - 1; rows != 2 {
		s.Errorf("keepResults is 2, and these are kept:\n%s", kept)
	}
	p.checkEverySolutionIsFetched(firstModels + 2)
	p.checkIndex()
	s.Log("\n" + s.kubectl("get", "espalier", "--output=wide") + kept)
}

// checkLatest compares the store's word on the last good result with the status's.
func (p plant) checkLatest() {
	p.Helper()
	var latest wire.Latest
	must(p, json.Unmarshal(p.readS3(path.Join(key(p.solve.Status.Folder), wire.LatestFile)), &latest))
	if good := p.solve.Status.LastGood.URI; !strings.HasSuffix(strings.TrimSuffix(good, "/"), "/"+latest.Folder) {
		p.Errorf("%s names %s, and the status %s", wire.LatestFile, latest.Folder, good)
	}
}

// checkEverySolutionIsFetched includes the models whose own runs have been pruned.
func (p plant) checkEverySolutionIsFetched(models int) {
	folder := p.fetch(p.solve, "--run=last-good")
	solutions, err := filepath.Glob(filepath.Join(folder, "models", "*", "solution.sol"))
	if err != nil || len(solutions) != models {
		p.Errorf("of %d solutions, these were fetched: %q, %v", models, solutions, err)
	}
}

// checkIndex makes the page of all that is in the store, while both jobs go on.
func (p plant) checkIndex() {
	file := filepath.Join(p.TempDir(), "index.html")
	_, err := tryWithStore("bin/solvercore", "report", s3URI(p.namespace+"/solved"), "--out", file)
	must(p, err)
	page, err := os.ReadFile(file)
	must(p, err)
	for _, want := range []string{"Solve: " + p.namespace + "/deliveries", ">Training<", "day-10"} {
		if !strings.Contains(string(page), want) {
			p.Errorf("the index lacks %q", want)
		}
	}
}
