package controllers

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

func (w *world) wantPolicy(solve *v1alpha1.SolveJob, job *batchv1.Job, reason, weights string) {
	w.Helper()
	want(w, "the reason for the policy", meta.FindStatusCondition(solve.Status.Conditions, conditionPolicyPinned).Reason, reason)
	if policy := w.task(job).Policy; weights == "" {
		want(w, "the policy", policy, nil)
	} else {
		want(w, "the policy", *policy, *learned(weights).Artifacts.Policy())
		want(w, "the policy in the status", *solve.Status.Policy, *policy)
	}
}

func TestSolveWaitsForItsPolicyAndKeepsIt(t *testing.T) {
	w := newWorld(t)
	const ref = "policyRef: {name: plans}, "
	solve := w.solve(ref)
	w.await(solve, pending, reasonWaitingForPolicy, `TrainJob "plans" does not exist`)
	train := w.train("")
	firstTraining := w.job(train)
	w.await(solve, pending, reasonWaitingForPolicy, "has not finished")
	w.finish(firstTraining, learned("first"))
	first := w.job(solve)
	w.wantPolicy(solve, first, reasonCurrentPolicy, "first")

	w.train("seed: 2")
	retraining := w.job(train, firstTraining)
	want(t, "the policy to beat", w.task(retraining).Policy.SHA256, sum("first"))
	w.finish(retraining, learned("second"))
	w.await(train, succeeded, "Trained")
	w.delete(train)

	w.solve(ref + "threads: 2")
	second := w.job(solve, first)
	w.wantPolicy(solve, second, reasonCurrentPolicy, "first")
	w.finish(second, optimal())
	w.await(solve, succeeded, "Optimal")
	w.finish(w.job(w.train("seed: 3")), learned("third"))
	w.await(train, succeeded, "Trained")
	w.wantJobsCreated(5) // three trainings, and the solve's two attempts
}

func TestPolicyFallbacks(t *testing.T) {
	w := newWorld(t)
	solve := w.solve("policyRef: {name: plans}, policyWait: 10m")
	w.await(solve, pending, reasonWaitingForPolicy, "10m")
	w.skip(11*time.Minute, solve)
	job := w.job(solve)
	w.wantPolicy(solve, job, reasonNoPolicy, "")
	w.awaitEvent(solve, corev1.EventTypeWarning, reasonNoPolicy)

	train := w.train("")
	var training []*batchv1.Job
	for seed, weights := range []string{"first", "second"} {
		w.train(fmt.Sprint("seed: ", seed))
		training = append(training, w.job(train, training...))
		w.finish(training[seed], learned(weights))
		w.await(train, succeeded, "Trained")
	}
	w.train("seed: 9")
	doomed := w.job(train, training...)
	w.solve("policyRef: {name: plans}, runID: b")
	w.await(solve, pending, reasonWaitingForPolicy, "has not finished")
	w.finish(doomed, badInput())
	job = w.job(solve, job)
	w.wantPolicy(solve, job, reasonLastGoodPolicy, "second")
	w.await(train, failed, "BadInput")
	want(t, "the policy in service", train.Status.LastGood.SHA256, sum("second"))

	w.solve("policyRef: {name: plans, sha256: " + sum("first") + "}")
	job = w.job(solve, job)
	w.wantPolicy(solve, job, reasonChosenPolicy, "first")
	w.solve("policyRef: {name: plans, sha256: " + sum("never trained") + "}")
	w.await(solve, failed, reasonPolicyNotFound, "history")
}

func TestScheduleChecksTheData(t *testing.T) {
	w := newWorld(t)
	train := w.train("")
	first := w.job(train)
	w.finish(first, learned("first"))
	w.await(train, succeeded, "Trained")
	hash, since := train.Status.RunHash, train.Status.History[0].Since

	w.train("schedule: '@every 24h'")
	w.await(train, succeeded, "Trained")
	want(t, "the wait for the next check", train.Status.NextCheckTime.Sub(train.Status.CompletionTime.Time), 24*time.Hour)
	w.skip(100*time.Hour, train) // four missed checks are one
	check := w.job(train, first)
	want(t, "the hash", w.task(check).RunHash, hash)

	solve := w.solve("policyRef: {name: plans}")
	w.wantPolicy(solve, w.job(solve), reasonCurrentPolicy, "first")
	w.finish(check, learned("first"))
	w.await(train, succeeded, "Trained")
	want(t, "the history's length", len(train.Status.History), 1)
	want(t, "the time in service", train.Status.History[0].Since, since)

	w.skip(25*time.Hour, train)
	w.finish(w.job(train, check), learned("second"))
	w.await(train, succeeded, "Trained")
	want(t, "the older policy", train.Status.History[1].SHA256, sum("first"))

	w.train("schedule: '@every 24h', suspend: true")
	w.skip(25*time.Hour, train)
	w.await(train, succeeded, "Trained")
	w.train("schedule: '61 * * * *'")
	w.awaitEvent(train, corev1.EventTypeWarning, reasonInvalidSchedule)
	w.wantJobsCreated(4)
}

func TestNextCheck(t *testing.T) {
	friday := time.Date(2027, 1, 1, 12, 0, 0, 0, time.FixedZone("elsewhere", 5*3600))
	for line, wanted := range map[string]string{
		"0 3 * * 1":                     "2027-01-04T03:00:00Z",
		"CRON_TZ=Europe/Oslo 0 3 * * 1": "2027-01-04T02:00:00Z",
		"@daily":                        "2027-01-02T00:00:00Z",
		"0 0 30 2 *":                    "",
		"CRON_TZ=Nowhere/Else @daily":   "",
	} {
		next, err := nextCheck(line, friday)
		if got := next.UTC().Format(time.RFC3339); (err != nil) != (wanted == "") || err == nil && got != wanted {
			t.Errorf("%s: got %s, %v; want %q", line, got, err, wanted)
		}
	}
}
