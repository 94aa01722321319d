//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// hardShop has a schedule at once, and no proof while a test lasts.
const hardShop = `model: {generate: {family: jobshop, size: 25x25, seed: 1}}, threads: 1, pod: {resources: {limits: {cpu: 200m}}}`

// bestSoFar fetches an unfinished solve's schedule, and returns its makespan. It is 0 if there is none yet.
func (s space) bestSoFar(job *v1alpha1.SolveJob) float64 {
	folder := s.TempDir()
	if said, err := s.plugin("fetch", reference(job), folder); err != nil || !strings.Contains(said, "best solution so far") {
		return 0
	}
	text, err := os.ReadFile(filepath.Join(folder, "schedule.json"))
	must(s, err)
	var schedule struct{ Makespan float64 }
	must(s, json.Unmarshal(text, &schedule))
	return schedule.Makespan
}

// incumbentSurvivesEdits raises a running solve's time limit, suspends it, and ends it with too little time to find anything.
func incumbentSurvivesEdits(s space, store ...string) {
	job := start[v1alpha1.SolveJob](s, "hard", append(store, hardShop, `timeLimit: 20m`)...)
	var first float64
	s.await(job, "to give its best schedule so far", func() bool { first = s.bestSoFar(job); return first > 0 })

	firstJob := job.Status.Attempt.Job
	s.patchSpec(job, "timeLimit: 30m")
	s.await(job, "to go on in another Job", func() bool {
		return job.Status.Attempt.Job != firstJob && job.Status.State == v1alpha1.StateRunning && job.Status.Objective != nil
	})
	if *job.Status.Objective > first {
		s.Errorf("more time took the makespan from %v to %v", first, *job.Status.Objective)
	}

	s.patchSpec(job, "suspend: true")
	s.awaitState(job, v1alpha1.StateSuspended)
	suspended := s.bestSoFar(job)
	if suspended == 0 || suspended > first {
		s.Fatalf("the suspended solve gave the makespan %v, after %v", suspended, first)
	}

	s.patchSpec(job, "suspend: false, timeLimit: 1ms")
	s.awaitSuccess(job)
	if job.Status.Result != "TimeLimit" || *job.Status.Objective > suspended {
		s.Errorf("after a makespan of %v, the solve ended with %s", suspended, ready(job).Message)
	}
}

func incumbentSurvivesWithNoStore(s space) { incumbentSurvivesEdits(s) }

func incumbentSurvivesInS3(s space) {
	needOwnCluster(s)
	incumbentSurvivesEdits(s, inS3())
}
