package lifecycle

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/internal/fake"
)

func learns(weights string) event { return finishes(fake.Learned(weights)) }

// trainJob gives the policyRef a TrainJob with that story.
func trainJob(events ...event) event {
	return func(s *sim) { s.train = play(s.T, train, "", events...).r.(*v1alpha1.TrainJob) }
}

// pinned checks the condition's reason, and the policy.
func pinned(reason, weights string) event {
	want := reason
	if weights != "" {
		want += " " + fake.Sum(weights)
	}
	return is("the policy", func(s *sim) string {
		status := s.r.RunStatus()
		got := meta.FindStatusCondition(status.Conditions, ConditionPolicyPinned).Reason
		if status.Policy != nil {
			got += " " + status.Policy.SHA256
		}
		return got
	}, want)
}

func TestPinningAPolicy(t *testing.T) {
	const ref, started = "policyRef: {name: plans}, ", "Pending Starting 1"
	chosen := func(weights string) string { return "policyRef: {name: plans, sha256: " + fake.Sum(weights) + "}" }
	once := trainJob(learns("first"))
	twice := trainJob(learns("first"), edit("seed: 1"), learns("second"))
	retraining := trainJob(learns("first"), edit("seed: 1"))
	withoutPolicy := fake.Optimal()
	withoutPolicy.PolicyMissing = true
	claimDeleted := func(s *sim) { s.seen.PolicyDeleted = true }
	tell(t, map[string]story{
		"no TrainJob":               {solve, ref, []event{after(59 * time.Minute)}, `Pending WaitingForPolicy 0: TrainJob "plans" does not exist`},
		"none ever comes":           {solve, ref + "policyWait: 10m", []event{after(10 * time.Minute), pinned(NoPolicy, "")}, started},
		"a first training":          {solve, ref, []event{trainJob()}, "Pending WaitingForPolicy 0: has not finished"},
		"it fails":                  {solve, ref, []event{trainJob(refused), pinned(NoPolicy, "")}, started},
		"it succeeds":               {solve, ref, []event{twice, pinned(CurrentPolicy, "second")}, started},
		"a slow retraining":         {solve, ref, []event{retraining, expect("Pending WaitingForPolicy 0"), after(time.Hour), pinned(LastGoodPolicy, "first")}, started},
		"a failed retraining":       {solve, ref, []event{trainJob(learns("first"), edit("seed: 1"), refused), pinned(LastGoodPolicy, "first")}, started},
		"a scheduled check":         {solve, ref, []event{trainJob(learns("first"), edit("schedule: '@daily'"), after(24*time.Hour)), pinned(CurrentPolicy, "first")}, started},
		"an older policy":           {solve, chosen("first"), []event{twice, pinned(ChosenPolicy, "first")}, started},
		"an unknown policy":         {solve, chosen("third"), []event{twice}, "Failed PolicyNotFound 0: history"},
		"kept by a new attempt":     {solve, ref, []event{once, twice, edit(ref + "threads: 2"), pinned(CurrentPolicy, "first")}, "Pending Starting 2"},
		"chosen anew by a run":      {solve, ref, []event{once, twice, edit(ref + "seed: 2"), pinned(CurrentPolicy, "second")}, "Pending Starting 2"},
		"retraining reruns nothing": {solve, ref, []event{once, solved, twice}, "Succeeded Optimal 1"},
		"deleted from its store":    {solve, ref, []event{once, finishes(withoutPolicy), pinned(NoPolicy, "")}, "Succeeded Optimal 1"},
		"its claim is deleted": {solve, ref, []event{
			once, pod(fake.Unscheduled("Unschedulable", "no such claim")), claimDeleted, podsGone, pinned(NoPolicy, ""),
		}, "Pending Starting 2"},
	})
}

func TestAPolicyFromAnotherNamespace(t *testing.T) {
	const ref = "policyRef: {name: week, namespace: research}"
	owner := func(shareWith string, artifacts v1alpha1.Artifacts) event {
		summary := fake.Learned("a")
		return together(trainJob(edit("shareWith: "+shareWith), finishes(summary)), func(s *sim) {
			s.train.Namespace = "research"
			artifacts.Files = summary.Artifacts.Files
			s.train.Status.History[0].StoredPolicy = *artifacts.Policy()
		})
	}
	inStore := v1alpha1.Artifacts{URI: "s3://shared"}
	from := is("the ConfigMap's namespace", func(s *sim) string { return s.r.RunStatus().Policy.Namespace }, "research")
	const refusal = `Pending WaitingForPolicy 0: "research/week" does not exist, or its shareWith`
	tell(t, map[string]story{
		"no such TrainJob":   {solve, ref, nil, refusal},
		"not shared":         {solve, ref, []event{owner("[]", inStore)}, refusal},
		"shared with others": {solve, ref, []event{owner("[design]", inStore), expect(refusal), after(time.Hour), pinned(NoPolicy, "")}, "Pending Starting 1"},
		"shared":             {solve, ref, []event{owner("[design, plans]", inStore), pinned(CurrentPolicy, "a")}, "Pending Starting 1"},
		"in a ConfigMap":     {solve, ref, []event{owner("['*']", v1alpha1.Artifacts{ConfigMap: "a"}), from}, "Pending Starting 1"},
		"on a claim":         {solve, ref, []event{owner("['*']", v1alpha1.Artifacts{URI: "pvc://data"}), pinned(NoPolicy, "")}, "Pending Starting 1"},
	})
}
