package controllers

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
	"github.com/espalier-ops/espalier/controllers/lifecycle"
)

func (w *world) wantPolicy(solve *v1alpha1.SolveJob, job *batchv1.Job, reason, weights string) {
	w.Helper()
	want(w, "the reason for the policy", meta.FindStatusCondition(solve.Status.Conditions, lifecycle.ConditionPolicyPinned).Reason, reason)
	if policy := w.task(job).Policy; weights == "" {
		want(w, "the policy", policy, nil)
	} else {
		want(w, "the policy", *policy, *fake.Learned(weights).Artifacts.Policy())
		want(w, "the policy in the status", *solve.Status.Policy, *policy)
	}
}

func TestSolveWaitsForItsPolicyAndKeepsIt(t *testing.T) {
	w := newWorld(t)
	const ref = "policyRef: {name: plans}, "
	solve := w.solve(ref)
	w.await(solve, pending, diagnose.WaitingForPolicy, `TrainJob "plans" does not exist`)
	train := w.train("")
	firstTraining := w.job(train)
	w.await(solve, pending, diagnose.WaitingForPolicy, "has not finished")
	w.finish(firstTraining, fake.Learned("first"))
	first := w.job(solve)
	w.wantPolicy(solve, first, lifecycle.CurrentPolicy, "first")

	w.train("seed: 2")
	retraining := w.job(train, firstTraining)
	want(t, "the policy to beat", w.task(retraining).Policy.SHA256, fake.Sum("first"))
	w.finish(retraining, fake.Learned("second"))
	w.await(train, succeeded, "Trained")
	w.delete(train)

	w.solve(ref + "threads: 2")
	second := w.job(solve, first)
	w.wantPolicy(solve, second, lifecycle.CurrentPolicy, "first")
	w.finish(second, fake.Optimal())
	w.await(solve, succeeded, "Optimal")
	w.finish(w.job(w.train("seed: 3")), fake.Learned("third"))
	w.await(train, succeeded, "Trained")
	w.wantJobsCreated(5) // three trainings, and the solve's two attempts
}
